import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import type { Query } from '../../openstack/client/paging.ts'
import {
  fitsBesideMarker,
  isMarkerTag,
  keepMarker,
  MARKER_KEY,
  markerIn,
  markerInMetadata,
  markerInTags,
  markerTag,
  markMetadata,
  markText,
  replaceMarker,
} from '../common/marker.ts'
import { isArray, textOf } from '../common/response.ts'

/** How a type's objects carry the marker. */
export interface Marking {
  /** Fields to lay over the creating request. */
  mark(wanted: JsonObject, marker: string): JsonObject
  /** The wanted fields that `mark` overwrote or cut short, to be sent again once the id is known. */
  restoreAfterCreate?(wanted: JsonObject, marker: string): JsonObject | undefined
  /** Fields to lay over an update. */
  keep(fields: JsonObject, marker: string): JsonObject
  /** The item's marker, whichever stack it belongs to. */
  markerOf(item: JsonObject): string | undefined
  /** The fields of an update that changes or removes the marker. Absent if the marker is removed after the create. */
  replaceMarker?(live: JsonObject, marker: string | undefined): JsonObject
  /** Whether the item only inherited its marker from the object that a user copied. */
  isCopy?(item: JsonObject): boolean
  /** Narrows the list in which one object's key is searched for. */
  query?(wanted: JsonObject, key: string, project: string): Query
  /** Narrows the list of all the project's marked objects. */
  listQuery?(project: string): Query
}

interface Description {
  /** The service's limit, in characters. */
  readonly longest?: number
  /** An object without a description has null, which the service tells from an empty one. */
  readonly nullable?: boolean
}

/** The marker alone stands for null, and after a space for an empty text. */
function replaceNullableMarker(text: Json | undefined, marker: string | undefined, longest?: number): Json {
  const marked = markerIn(text)
  const wasNull = typeof text !== 'string' || (marked !== undefined && text === markText('', marked))
  if (wasNull) return marker === undefined ? null : markText('', marker)
  const space = marker !== undefined && replaceMarker(text, undefined) === '' ? ' ' : ''
  return space + replaceMarker(text, marker, longest)
}

export function inDescription({ longest, nullable }: Description = {}): Marking {
  return {
    mark: ({ description }, marker) => ({ description: markText(textOf(description), marker, longest) }),
    restoreAfterCreate: ({ description }, marker) =>
      fitsBesideMarker(textOf(description), marker, longest) ? undefined : { description },
    keep: (fields, marker) =>
      'description' in fields ? { description: keepMarker(textOf(fields.description), marker, longest) } : {},
    markerOf: ({ description }) => markerIn(description),
    replaceMarker: ({ description }, marker) => ({
      description: nullable
        ? replaceNullableMarker(description, marker, longest)
        : replaceMarker(textOf(description), marker, longest),
    }),
  }
}

/** For an object with no other free text. It gets its real name once its id is known. */
export const inFirstName: Marking = {
  mark: ({ name }, marker) => ({ name: markText(textOf(name), marker) }),
  restoreAfterCreate: ({ name }) => ({ name }),
  keep: () => ({}),
  markerOf: ({ name }) => markerIn(name),
}

function tagged({ tags }: JsonObject, marker: string | undefined): JsonObject {
  const others = (isArray(tags) ? tags : []).filter((tag) => !isMarkerTag(tag))
  return { tags: marker === undefined ? others : [...others, markerTag(marker)] }
}

export const inTags: Marking = {
  mark: tagged,
  keep: (fields, marker) => ('tags' in fields ? tagged(fields, marker) : {}),
  markerOf: ({ tags }) => markerInTags(tags),
  replaceMarker: tagged,
}

function inMap(field: string): Marking {
  const mark = (fields: JsonObject, marker: string | undefined): JsonObject => {
    const { [MARKER_KEY]: _, ...others } = objectIn(fields[field])
    return { [field]: marker === undefined ? others : markMetadata(others, marker) }
  }
  return {
    mark,
    keep: (fields, marker) => (field in fields ? mark(fields, marker) : {}),
    markerOf: (item) => markerInMetadata(item[field]),
    replaceMarker: mark,
  }
}

export const inMetadata: Marking = inMap('metadata')
export const inLabels: Marking = inMap('labels')
