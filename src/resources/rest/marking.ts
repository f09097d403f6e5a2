import type { JsonObject } from '../../hot/plain.ts'
import { objectIn } from '../../openstack/fields.ts'
import type { Query } from '../../openstack/paging.ts'
import {
  carriesMarker,
  fitsBesideMarker,
  keepMarker,
  MARKER_KEY,
  markerTag,
  markMetadata,
  markText,
} from '../marker.ts'
import { isArray, textOf, textsOf } from './response.ts'

/** How a type's objects carry the marker. */
export interface Marking {
  /** Fields to lay over the creating request. */
  mark(wanted: JsonObject, marker: string): JsonObject
  /** The wanted fields that `mark` spoilt, to be sent once the id is known. */
  spoilt?(wanted: JsonObject, marker: string): JsonObject | undefined
  /** Fields to lay over an update. */
  keep(fields: JsonObject, marker: string): JsonObject
  carries(item: JsonObject, marker: string): boolean
  /** Narrows the list in which the marker is searched for. */
  query?(wanted: JsonObject, marker: string): Query
}

/** `longest` is the service's limit, in characters. */
export function inDescription(longest?: number): Marking {
  return {
    mark: ({ description }, marker) => ({ description: markText(textOf(description), marker, longest) }),
    spoilt: ({ description }, marker) =>
      fitsBesideMarker(textOf(description), marker, longest) ? undefined : { description },
    keep: (fields, marker) =>
      'description' in fields ? { description: keepMarker(textOf(fields.description), marker, longest) } : {},
    carries: ({ description }, marker) => carriesMarker(description, marker),
  }
}

/** For an object with no other free text. It gets its real name once its id is known. */
export const inFirstName: Marking = {
  mark: ({ name }, marker) => ({ name: markText(textOf(name), marker) }),
  spoilt: ({ name }) => ({ name }),
  keep: () => ({}),
  carries: ({ name }, marker) => carriesMarker(name, marker),
}

function tagged({ tags }: JsonObject, marker: string): JsonObject {
  return { tags: [...(isArray(tags) ? tags : []), markerTag(marker)] }
}

export const inTags: Marking = {
  mark: tagged,
  keep: (fields, marker) => ('tags' in fields ? tagged(fields, marker) : {}),
  carries: ({ tags }, marker) => textsOf(tags).includes(markerTag(marker)),
  query: (_, marker) => ({ tags: markerTag(marker) }),
}

function withMetadata({ metadata }: JsonObject, marker: string): JsonObject {
  return { metadata: markMetadata(objectIn(metadata), marker) }
}

export const inMetadata: Marking = {
  mark: withMetadata,
  keep: (fields, marker) => ('metadata' in fields ? withMetadata(fields, marker) : {}),
  carries: ({ metadata }, marker) => objectIn(metadata)[MARKER_KEY] === marker,
}
