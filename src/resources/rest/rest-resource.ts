import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Change, Health, ResourceType } from '../../engine/resource/resource-type.ts'
import type { Schema } from '../../engine/resource/schema.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { healthFrom } from '../common/health.ts'
import { unmarked } from '../common/marker.ts'
import { updateFields } from './update.ts'
import { differencesByProperty } from './comparison.ts'
import type { RestDeclaration, SeparateProperty } from './declaration.ts'
import { restMarkers } from './marker-hooks.ts'
import { deleteWhenUnused } from './delete.ts'
import { RestObject } from './rest-object.ts'
import { find, markingInRequest, recover } from './search.ts'
import { templateView } from '../common/shown.ts'

/** The ids of new objects that need no read. It is kept by connection, so a job that takes over from another reads them. */
const settledOnCreate = new WeakMap<Cloud, Set<string>>()

/** Derives a type's whole life from its schema. */
export function restResource<S extends Schema>(name: string, type: RestDeclaration<S>): ResourceType<Cloud> {
  const at = (context: ResourceContext<Cloud, S>): RestObject<S> => new RestObject(type, context)
  return objectType<S>({
    name,
    ...((type.findByNaturalKey || type.requires) && { prepare: (context) => prepare(at(context)) }),
    create: (context) => create(at(context)),
    find: (context) => find(at(context)),
    markers: restMarkers(type),
    recover: (context) => recover(at(context)),
    completeCreate: (context) => completeCreate(at(context)),
    update: (context, change) => update(at(context), change),
    delete: (context) => deleteObject(at(context)),
    read: async (context) => templateView(await at(context).read()),
    check: (context) => check(at(context)),
    ...type,
  })
}

async function prepare<S extends Schema>(object: RestObject<S>): Promise<Record<string, never>> {
  await object.type.requires?.(object.context)
  const [id] = markingInRequest(object) ? [] : await find(object)
  if (id === undefined) return {}
  throw new Failure('InUse', `The same ${object.noun} exists already: ${id}.`, {
    hint: 'Delete it, or adopt it.',
    blockedBy: [{ type: object.type.item, id }],
  })
}

export async function create<S extends Schema>(object: RestObject<S>): Promise<string> {
  const wanted = object.wanted()
  const fields = { ...wanted, ...(await object.type.extraCreateFields?.(object.context, wanted)) }
  const created = await object.post({ ...fields, ...markingInRequest(object)?.mark(fields, object.context.marker) })
  const id = object.idOf(created)
  if (object.type.statusOnCreate && !object.isBusy(created) && object.statusProblem(created) === undefined) {
    const { cloud } = object.context
    settledOnCreate.set(cloud, (settledOnCreate.get(cloud) ?? new Set<string>()).add(id))
  }
  if (id !== '') return id
  throw new Failure('Transport', `The answer to creating a ${object.noun} has no id.`, { uncertain: true })
}

function builds<S extends Schema>({ type }: RestObject<S>): boolean {
  return Boolean(type.statuses?.busy.length)
}

async function completeCreate<S extends Schema>(object: RestObject<S>): Promise<void> {
  const isSettled = settledOnCreate.get(object.context.cloud)?.delete(object.context.id) === true
  const restoreAfterCreate = markingInRequest(object)?.restoreAfterCreate?.(object.wanted(), object.context.marker)
  if (restoreAfterCreate) {
    // This request takes the marker away, and after a crash only a stored id leads to the object.
    await object.context.save({})
    await object.put(restoreAfterCreate)
  }
  const separate = statedSeparately(object).filter(([, property]) => !property.sentOnCreate)
  if ((isSettled || !builds(object)) && separate.length === 0) return
  const live = await object.waitUntilReady()
  for (const [, property] of separate) await property.apply(object.context, live, object.collection)
}

function statedSeparately<S extends Schema>({ type, context }: RestObject<S>): [string, SeparateProperty<S>][] {
  return Object.entries(type.separately ?? {}).filter(([name]) => context.properties[name] !== undefined)
}

export async function update<S extends Schema>(object: RestObject<S>, change: Change<S>): Promise<void> {
  const { type, context, collection } = object
  const changed = Object.entries(type.separately ?? {}).flatMap(([name, each]) =>
    change.changed.has(name) ? [each] : [],
  )
  const { first = [], last = [] } = Object.groupBy(changed, (each) =>
    each.goesFirst?.(change.after) ? 'first' : 'last',
  )
  for (const property of first) await property.apply(context, await object.require(), collection, change.before)
  const live = await updateFields(object, change)
  for (const property of last) await property.apply(context, live, collection, change.before)
  if (builds(object)) await object.waitUntilReady()
}

export async function deleteObject<S extends Schema>(object: RestObject<S>): Promise<void> {
  const { type, context, label } = object
  if (type.isDeleting) {
    const live = await object.read()
    if (!live) return
    if (type.isDeleting(live)) return waitUntilGone(object)
  }
  await deleteWhenUnused(context, {
    what: label,
    async request() {
      await type.beforeDelete?.(context)
      await object.delete()
    },
    inUseStatuses: type.inUseStatuses,
    cascadeBlockers: async () => (await type.cascadeBlockers?.(context)) ?? [],
    blockers: type.blockers?.bind(type, context),
  })
  if (type.isDeleting) await waitUntilGone(object)
}

/** Some services mark an object as being deleted only once a worker has taken the request up. */
const DELETE_START_MILLIS = 120_000

/** Waits for a delete that goes on in the background, and fails if the cloud gives it up. */
export async function waitUntilGone<S extends Schema>(object: RestObject<S>): Promise<void> {
  const { type, context, label } = object
  const checkProgress = object.progressCheck()
  let lastBusy = context.clock.now()
  await poll(context, `${label} to be deleted`, async () => {
    const live = await object.read()
    if (!live) return true
    await object.throwIfFailed(live)
    if (type.isDeleting?.(live) !== false || object.isBusy(live)) lastBusy = context.clock.now()
    if (context.clock.now() - lastBusy < DELETE_START_MILLIS) return checkProgress()
    throw new Failure('Rejected', `The cloud accepted the delete of ${label}, and is not carrying it out.`, {
      hint: 'The API gives no reason; the operator of the cloud can find it in the logs.',
    })
  })
}

/** Only what the template states can drift: Nova, and other resources, rightly set the rest. */
async function check<S extends Schema>(object: RestObject<S>): Promise<Health> {
  const live = await object.read()
  if (!live || object.type.isDeleting?.(live)) return { kind: 'missing' }
  const reason = object.statusProblem(live)
  if (reason !== undefined) return { kind: 'unhealthy', reason }
  const { context } = object
  const shown = object.normalised(unmarked(live))
  const differences = differencesByProperty(object.normalised(object.wanted()), shown, (field) =>
    object.propertyOf(field),
  )
  for (const [name, property] of statedSeparately(object)) {
    if (!(await property.isApplied(context, live)))
      differences[name] ??= { actual: await property.actual(context, live) }
  }
  return healthFrom(differences)
}
