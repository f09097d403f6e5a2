import { isDeepStrictEqual } from 'node:util'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { MarkedObject, Markers } from '../../engine/resource/resource-type.ts'
import type { Schema } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { withoutCopies } from '../common/marker.ts'
import type { RestDeclaration } from './declaration.ts'
import { textOf } from '../common/response.ts'
import { markingOf, RestObject } from './rest-object.ts'

/** Most nested collections cannot be listed without their parent. */
export function isListable<S extends Schema>({ collection, listedAt }: RestDeclaration<S>): boolean {
  return typeof collection === 'string' || listedAt !== undefined
}

/** Undefined for a type whose objects do not keep a marker. */
export function restMarkers<S extends Schema>(type: RestDeclaration<S>): Markers<Cloud, S> | undefined {
  if (!markingOf(type)?.replaceMarker) return undefined
  const at = (context: ResourceContext<Cloud, S>): RestObject<S> => new RestObject(type, context)
  const listed = { ...type, collection: type.listedAt ?? type.collection }
  return {
    read: (context) => read(at(context)),
    ...(!type.readOnly && { write: (context, marker) => write(at(context), marker) }),
    ...(isListable(type) && { list: (context) => list(new RestObject(listed, context)) }),
  }
}

async function read<S extends Schema>(object: RestObject<S>): Promise<string | undefined> {
  const live = await object.read()
  return live && object.marking?.markerOf(live)
}

async function write<S extends Schema>(object: RestObject<S>, marker: string | undefined): Promise<void> {
  const { type, marking } = object
  const live = await object.read()
  if (!live || type.isDeleting?.(live) || marking?.markerOf(live) === marker) return
  const fields = marking?.replaceMarker?.(live, marker) ?? {}
  if (isDeepStrictEqual({ ...live, ...fields }, live)) return
  try {
    await (type.sendMarker ? type.sendMarker(object, fields, live) : object.put(fields))
    if (type.statuses?.busy.length) await object.waitUntilIdle()
  } catch (error) {
    // An object that another project shares with this one can be read and not changed.
    if (!hasStatus(error, 403, 404)) throw error
  }
}

async function list<S extends Schema>(object: RestObject<S>): Promise<MarkedObject[]> {
  const items = await object.list(object.marking?.listQuery?.(object.context.cloud.projectId), { shared: true })
  return markedAmong(object, items)
}

/** The items that have a marker of their own. */
export function markedAmong<S extends Schema>(object: RestObject<S>, items: readonly JsonObject[]): MarkedObject[] {
  const { type, marking } = object
  const marked = items
    .filter((item) => !type.isDeleting?.(item) && !marking?.isCopy?.(item))
    .toSorted((a, b) => textOf(a.created_at).localeCompare(textOf(b.created_at)))
    .flatMap((item) => {
      const marker = marking?.markerOf(item)
      return marker === undefined ? [] : [{ id: object.idOf(item), marker, name: textOf(item.name) }]
    })
  return withoutCopies(marked)
}
