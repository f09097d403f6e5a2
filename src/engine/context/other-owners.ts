import type { Takeover } from '../machine/operation.ts'
import { Failure } from '../model/failure.ts'
import { isRetentionNote, NO_MARKER, parseMarker } from '../model/marker.ts'
import type { ObjectOwner } from '../model/object-owners.ts'
import type { CloudContext } from './resource-context.ts'

const UUID = /[\da-f]{8}-?(?:[\da-f]{4}-?){3}[\da-f]{12}/i

/** For each of these objects, the other stacks of the cluster that own it. */
export async function otherOwnersOf<T extends Takeover>(
  context: CloudContext,
  objects: readonly T[],
  queueing = false,
): Promise<[T, ObjectOwner[]][]> {
  const { catalogue, findOwners, state } = context
  const { cloud } = state.record
  const ids = new Set(objects.map(({ id }) => id))
  const digests = new Set(objects.flatMap(({ marker = '' }) => parseMarker(marker).stack ?? []))
  const owners = cloud && ids.size > 0 ? await findOwners?.({ cloud, ids, digests, queueing }) : undefined
  const byId = Map.groupBy(owners ?? [], ({ id }) => id)
  const isLink = (name = ''): boolean => {
    const type = catalogue.types.get(name)
    return type?.kind === 'object' && type.link === true
  }
  // An attachment has its volume's id, and objects of two types may have one name for an id.
  const isSame = ({ type, id }: Takeover, { type: other }: ObjectOwner): boolean =>
    type === other || (isLink(type) === isLink(other) && (other === undefined || UUID.test(id)))
  return objects.map((object) => [object, (byId.get(object.id) ?? []).filter((owner) => isSame(object, owner))])
}

/** Throws if a live stack owns one of the objects. Gives those that carry the marker of a stack that is not known here. */
export async function checkTakeovers(
  context: CloudContext,
  objects: readonly Takeover[],
  queueing: boolean,
): Promise<Takeover[]> {
  const found = await otherOwnersOf(context, objects, queueing)
  for (const [{ path, id }, owners] of found) {
    const live = owners.find(({ abandoned }) => !abandoned)
    if (!live) continue
    throw new Failure('Template', `"${path}" would adopt ${id}, which belongs to the HeatStack ${live.stack}`, {
      hint: 'An object has one owner. Use external_id to refer to it, or have that stack retain it and let it go first.',
    })
  }
  return found.flatMap(([object, owners]) => {
    const known = owners.length > 0 || context.state.withId(object.id).some(({ ownership }) => ownership !== 'external')
    const { marker } = object
    if (marker === undefined || marker === NO_MARKER || isRetentionNote(marker)) return []
    return known || parseMarker(marker).stack === context.digest ? [] : [object]
  })
}
