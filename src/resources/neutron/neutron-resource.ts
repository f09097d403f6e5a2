import { Failure } from '../../engine/failure.ts'
import type { Change, Context, Health, ResourceType } from '../../engine/resource-type.ts'
import type { Schema } from '../../engine/schema.ts'
import { fromPlain, type JsonObject } from '../../hot/plain.ts'
import { type Dict, isDict } from '../../hot/value.ts'
import { objectIn } from '../../openstack/fields.ts'
import type { Cloud } from '../cloud.ts'
import { objectType } from '../define.ts'
import { carriesMarker, fitsBesideMarker, markText, unmarked } from '../marker.ts'
import { amend } from './amendment.ts'
import { differingFields } from './comparison.ts'
import type { Declaration, SeparateProperty } from './declaration.ts'
import { remove } from './removal.ts'
import { idOf, textOf } from './response.ts'
import { RestObject } from './rest-object.ts'

/** Derives a type's whole life from its schema. */
export function neutronResource<S extends Schema>(name: string, type: Declaration<S>): ResourceType<Cloud> {
  const at = (context: Context<Cloud, S>): RestObject<S> => new RestObject(type, context)
  return objectType<S>({
    name,
    ...(type.twins && { prepare: (context) => prepare(at(context)) }),
    create: (context) => create(at(context)),
    find: (context) => find(at(context)),
    finish: (context) => finish(at(context)),
    update: (context, change) => update(at(context), change),
    delete: (context) => destroy(at(context)),
    read: async (context) => shown(await at(context).read()),
    inspect: (context) => inspect(at(context)),
    ...type,
  })
}

/** An object as templates see it. */
export function shown(live: JsonObject | undefined): Dict | undefined {
  const value = live && fromPlain(unmarked(live))
  return isDict(value) ? value : undefined
}

function leavesRoom<S extends Schema>(object: RestObject<S>): boolean {
  return fitsBesideMarker(textOf(object.wanted().description), object.context.marker)
}

/** Undefined for an object that carries the marker. */
async function twins<S extends Schema>(object: RestObject<S>): Promise<string[] | undefined> {
  return leavesRoom(object) ? undefined : object.type.twins?.(object.context)
}

async function prepare<S extends Schema>(object: RestObject<S>): Promise<Record<string, never>> {
  const [id] = (await twins(object)) ?? []
  if (id === undefined) return {}
  throw new Failure('InUse', `The same ${object.type.item.replaceAll('_', ' ')} exists already: ${id}.`, {
    hint: 'Delete it, or adopt it.',
    blockedBy: [{ type: object.type.item, id }],
  })
}

/** The marker goes in the description, since Neutron ignores tags on POST. */
async function create<S extends Schema>(object: RestObject<S>): Promise<string> {
  const { collection, item } = object.type
  const wanted = object.wanted()
  const marked = { ...wanted, description: markText(textOf(wanted.description), object.context.marker) }
  const body = { [item]: object.type.twins && !leavesRoom(object) ? wanted : marked }
  const id = idOf(objectIn((await object.api.post([collection], body))[item]))
  if (id === '') throw new Failure('Transport', `The answer to creating a ${item} has no id.`, { uncertain: true })
  return id
}

/** Neutron filters by whole descriptions only, so one that may hold the user's text is searched for here. */
async function find<S extends Schema>(object: RestObject<S>): Promise<string[]> {
  const byKey = await twins(object)
  if (byKey) return byKey
  const { collection, item, properties } = object.type
  const { marker } = object.context
  const bare = !('description' in properties) && object.wanted().description === undefined
  const query = { fields: ['id', 'description'], description: bare ? markText('', marker) : undefined }
  const found = await object.api.list([collection], `${item.replace(/y$/, 'ie')}s`, { query })
  return found.filter((each) => carriesMarker(each.description, marker)).map(idOf)
}

async function finish<S extends Schema>(object: RestObject<S>): Promise<void> {
  if (!leavesRoom(object) && !object.type.twins) await object.put({ description: object.wanted().description })
  const separate = statedSeparately(object)
  if (!object.type.builds && separate.length === 0) return
  const live = await object.built()
  for (const [, property] of separate) await property.apply(object.context, live, object.type.collection)
}

function statedSeparately<S extends Schema>({ type, context }: RestObject<S>): [string, SeparateProperty<S>][] {
  return Object.entries(type.separately ?? {}).filter(([name]) => context.properties[name] !== undefined)
}

async function update<S extends Schema>(object: RestObject<S>, change: Change<S>): Promise<void> {
  const live = await amend(object, change)
  for (const [name, property] of Object.entries(object.type.separately ?? {})) {
    if (change.changed.has(name)) await property.apply(object.context, live, object.type.collection)
  }
  if (object.type.builds) await object.built()
}

function destroy<S extends Schema>({ type, context, api, path, label }: RestObject<S>): Promise<void> {
  return remove(context, {
    what: label,
    request: () => api.delete(path),
    bystanders: async () => (await type.bystanders?.(context)) ?? [],
    users: async () => (await type.users?.(context)) ?? [],
  })
}

/** Only what the template states can drift: Nova, and other resources, rightly set the rest. */
async function inspect<S extends Schema>(object: RestObject<S>): Promise<Health> {
  const live = await object.read()
  if (!live) return { kind: 'missing' }
  const reason = object.fault(live)
  if (reason !== undefined) return { kind: 'unhealthy', reason }
  const normalise = (fields: JsonObject): JsonObject => object.type.normalise?.(fields) ?? fields
  const changed = differingFields(normalise(object.wanted()), normalise(unmarked(live))).map((field) =>
    object.propertyOf(field),
  )
  for (const [name, property] of statedSeparately(object)) {
    if (!(await property.holds(object.context, live))) changed.push(name)
  }
  return changed.length > 0 ? { kind: 'changed', properties: [...new Set(changed)] } : { kind: 'ok' }
}
