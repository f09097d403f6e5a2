import { isDeepStrictEqual } from 'node:util'
import type { Change } from '../../engine/resource/resource-type.ts'
import type { Schema } from '../../engine/resource/schema.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import { unmarked } from '../common/marker.ts'
import { satisfies } from './comparison.ts'
import { emptyValue, fieldOf } from './request-body.ts'
import { textsOf } from '../common/response.ts'
import type { RestObject } from './rest-object.ts'
import { readData, saveData } from '../common/resource-data.ts'

/**
 * Data key: the value that the cloud had chosen for each field before an update first set it. It is restored when the
 * property is removed again, so that a rollback restores a gateway, a pool or an address that no template ever named.
 */
const PREVIOUS_VALUES = 'displaced'
/** The name in the creating request, once an update has changed it. */
export const FIRST_NAME = 'first name'

/**
 * Sends the fields that a change touches and no others, since policy forbids some even when they are unchanged.
 * Gives the object as it was before.
 */
export async function updateFields<S extends Schema>(object: RestObject<S>, change: Change<S>): Promise<JsonObject> {
  const found = await object.require()
  const live = unmarked(found)
  const [previous, wanted] = [object.wanted(change.before), object.wanted()]
  const maps = await mergedMaps(object, change, { previous, wanted, live })
  const changed = { ...pick(wanted, (field) => mustSend(object, change, field, { previous, wanted, live })), ...maps }
  const set = object.type.updateBody?.(changed, live, previous) ?? changed
  const stored = objectIn(readData(object.context, PREVIOUS_VALUES))
  const previousValues = {
    ...pick(live, (field) => field in set && !(field in previous) && !(field in maps)),
    ...stored,
  }
  if (!isDeepStrictEqual(previousValues, stored)) await saveData(object.context, PREVIOUS_VALUES, previousValues)

  if ('name' in set && !object.context.foreign && readData(object.context, FIRST_NAME) === undefined)
    await saveData(object.context, FIRST_NAME, previous.name)

  const restored = pick(previousValues, (field) => !(field in wanted))
  const touched = [...Object.keys(previous), ...Object.keys(restored), ...fieldsOf(object, change)]
  const cleared = await clearedFields(object, new Set(touched.filter((field) => !(field in wanted))), live)
  const restoring = Object.keys(restored).length > 0
  try {
    await send(object, set, { ...cleared, ...restored }, live)
  } catch (error) {
    // What was displaced may since have been deleted, or taken by someone else.
    if (!restoring || !hasStatus(error, 400, 404, 409)) throw error
    await send(object, set, cleared, live)
  }
  if (restoring)
    await saveData(
      object.context,
      PREVIOUS_VALUES,
      pick(previousValues, (field) => field in wanted),
    )
  // From now on, a key that the template has dropped may be someone else's.
  for (const field of Object.keys(maps)) await saveData(object.context, attemptedKeys(field), undefined)
  return found
}

/** Data key: the keys of a shared map that an unfinished update may have set. */
function attemptedKeys(field: string): string {
  return `keys of ${field}`
}

/** Each of the type's shared maps that the change touches, with the keys that no template stated. */
async function mergedMaps<S extends Schema>(
  object: RestObject<S>,
  change: Change<S>,
  { previous, wanted, live }: Record<'previous' | 'wanted' | 'live', JsonObject>,
): Promise<JsonObject> {
  const merged: Record<string, Json> = {}
  for (const field of object.type.sharedMaps ?? []) {
    // An interrupted update may have set keys that neither template has.
    const [name, stated] = [attemptedKeys(field), objectIn(wanted[field])]
    const own = new Set([
      ...Object.keys({ ...objectIn(previous[field]), ...stated }),
      ...textsOf(readData(object.context, name)),
    ])
    if (own.size === 0 || !change.changed.has(object.propertyOf(field))) continue
    await saveData(object.context, name, [...own])
    merged[field] = {
      ...pick(objectIn(live[field]), (key) => !own.has(key)),
      ...pick(stated, (key) => stated[key] !== null),
    }
  }
  return merged
}

function pick(object: JsonObject, test: (field: string) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([field]) => test(field)))
}

function mustSend<S extends Schema>(
  object: RestObject<S>,
  change: Change<S>,
  field: string,
  { previous, wanted, live }: Record<'previous' | 'wanted' | 'live', JsonObject>,
): boolean {
  if (isDeepStrictEqual(wanted[field], live[field])) return false
  if (!isDeepStrictEqual(wanted[field], previous[field])) return true
  const property = object.propertyOf(field)
  if (!change.changed.has(property)) return false
  // An interrupted update may have set keys inside the field that the comparison does not look at.
  const nested = property !== 'value_specs' && typeof wanted[field] === 'object'
  return (nested && object.type.properties[property]?.spec.updatable) || !satisfies(field, wanted[field], live[field])
}

function fieldsOf<S extends Schema>(object: RestObject<S>, change: Change<S>): string[] {
  return Object.entries(object.type.properties).flatMap(([name, { spec }]) =>
    change.changed.has(name) && spec.updatable ? (fieldOf(name, spec) ?? []) : [],
  )
}

/** A key taken out of `value_specs` stays as it is, as in Heat: nothing says what its default was. */
async function clearedFields<S extends Schema>(
  object: RestObject<S>,
  fields: ReadonlySet<string>,
  live: JsonObject,
): Promise<JsonObject> {
  const cleared: Record<string, Json | undefined> = fields.has('description') ? { description: '' } : {}
  for (const [name, { spec }] of Object.entries(object.type.properties)) {
    const field = fieldOf(name, spec)
    if (field === undefined || !fields.has(field)) continue
    const special = object.type.cleared?.[field]
    cleared[field] = special ? await special(object.context, live) : emptyValue(spec)
  }
  return cleared
}

async function send<S extends Schema>(
  object: RestObject<S>,
  set: JsonObject,
  reset: JsonObject,
  live: JsonObject,
): Promise<void> {
  const differs = (field: string): boolean =>
    reset[field] !== undefined && !isDeepStrictEqual(reset[field], live[field])
  const changes = { ...pick(reset, (field) => field in live && differs(field)), ...set }
  if (Object.keys(changes).length === 0) return
  const fields = { ...object.type.alwaysSend?.(object.wanted(), live), ...changes }
  await object.put({ ...fields, ...object.marking?.keep(fields, object.context.marker) })
}
