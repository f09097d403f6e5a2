import { marksSamePath } from '../../engine/model/marker.ts'
import type { Schema } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { hasKey, markerIn } from '../common/marker.ts'
import { isSameName, onlyCandidate } from '../common/recovery.ts'
import { FIRST_NAME } from './update.ts'
import { differingFields } from './comparison.ts'
import { isListable, markedAmong } from './marker-hooks.ts'
import type { Marking } from './marking.ts'
import { readData } from '../common/resource-data.ts'
import { textOf } from '../common/response.ts'
import type { RestObject } from './rest-object.ts'

/** Undefined for an object that is known by its natural key. */
export function markingInRequest<S extends Schema>(object: RestObject<S>): Marking | undefined {
  const { type, marking, context } = object
  return type.findByNaturalKey && marking?.restoreAfterCreate?.(object.wanted(), context.marker) ? undefined : marking
}

/** Some services trim a name, or store it in lower case. */
function folded(name: string): string {
  return name.trim().toLowerCase()
}

function namesOf<S extends Schema>({ type }: RestObject<S>, item: JsonObject): readonly string[] {
  return type.namesOf?.(item) ?? [textOf(item.name)]
}

/** A late request's object has the name that the resource had at first. A user's copy has one of its own. */
function isCopyByHand<S extends Schema>(object: RestObject<S>, item: JsonObject): boolean {
  const { context } = object
  if (context.id === '' || context.id === object.idOf(item) || markerIn(item.name)) return false
  const first = textOf(readData(context, FIRST_NAME) ?? object.wanted().name)
  return (
    first !== '' && item.name !== undefined && !namesOf(object, item).some((name) => folded(name) === folded(first))
  )
}

/** The objects that this resource's creating requests made. */
export async function find<S extends Schema>(object: RestObject<S>): Promise<string[]> {
  const { type, context } = object
  const marking = markingInRequest(object)
  if (!marking) return (await type.findByNaturalKey?.(context)) ?? []
  const wanted = object.wanted()
  const first = { ...wanted, name: readData(context, FIRST_NAME) ?? wanted.name }
  const found = await object.list(marking.query?.(first, context.key, context.cloud.projectId))
  return found
    .filter((each) => hasKey(marking.markerOf(each), context.key) && !type.isDeleting?.(each))
    .filter((each) => !marking.isCopy?.(each) && !isCopyByHand(object, each))
    .map((each) => object.idOf(each))
}

/** The object that a lost state had for this resource: by its marker or, where it could keep none, by what it is. */
export async function recover<S extends Schema>(object: RestObject<S>): Promise<string | undefined> {
  const { type, context, marking, noun } = object
  if (type.findByNaturalKey) return onlyCandidate(noun, await type.findByNaturalKey(context))
  const wanted = object.wanted()
  const keepsMarker = marking?.replaceMarker !== undefined && !marking.restoreAfterCreate?.(wanted, context.marker)
  const isListed = isListable(type) && projectOf(wanted, context.cloud.projectId) === context.cloud.projectId
  if (keepsMarker && isListed) return undefined
  const items = await object.list()
  const marked = markedAmong(object, items).find(({ marker }) => marksSamePath(marker, context.marker))
  if (marked || keepsMarker) return marked?.id
  const alike = items.filter((item) => !type.isDeleting?.(item) && !marking?.markerOf(item) && isAlike(object, item))
  return onlyCandidate(
    noun,
    alike.map((item) => object.idOf(item)),
  )
}

/** An administrator may make an object for another project. */
export function projectOf(wanted: JsonObject, own: string): string {
  return textOf(wanted.tenant_id) || textOf(wanted.project_id) || own
}

/** Fields that can change in place may have done so in the template since. */
function isAlike<S extends Schema>(object: RestObject<S>, item: JsonObject): boolean {
  const { type, context } = object
  const { name = 'name' in type.properties ? context.physicalName : undefined, ...given } = object.wanted()
  const [wanted, live] = [object.normalised(given), object.normalised(type.view?.(item) ?? item)]
  const isNamed = (found: string): boolean =>
    isSameName(context, textOf(name), found) || folded(found) === folded(textOf(name))
  const identifies = (field: string): boolean =>
    field === 'description' || (field !== 'name' && !type.properties[object.propertyOf(field)]?.spec.updatable)
  const project = textOf(item.project_id)
  return (
    (project === '' || project === projectOf(given, context.cloud.projectId)) &&
    (name === undefined || namesOf(object, item).some(isNamed)) &&
    !differingFields(wanted, live).some(identifies)
  )
}
