import type { JsonObject } from '../../hot/value/plain.ts'
import { MARKER_KEY, markerInMetadata } from '../common/marker.ts'
import type { Marking } from '../rest/marking.ts'
import { idOf } from '../common/response.ts'

/**
 * A server's snapshot and an uploaded volume inherit the properties of the image that they came from. So the image's own
 * id follows the marker once it is known. Null removes the property.
 */
export function markerField(image: JsonObject, marker: string | undefined): JsonObject {
  return { [MARKER_KEY]: marker === undefined ? null : `${marker} ${idOf(image)}` }
}

function markerOf(image: JsonObject): string | undefined {
  const [marker, id] = markerInMetadata(image)?.split(' ') ?? []
  // Nova gives each snapshot a `base_image_ref`.
  const inherited = id === undefined ? 'base_image_ref' in image : id !== image.id
  return inherited ? undefined : marker
}

export const imageMarking: Marking = {
  mark: (_, marker) => ({ [MARKER_KEY]: marker }),
  keep: () => ({}),
  markerOf,
  replaceMarker: markerField,
  // A list leaves other projects' community images out unless it asks for them.
  query: ({ owner, visibility }, _, project) => ({
    owner: typeof owner === 'string' ? owner : project,
    visibility: visibility === 'community' ? visibility : undefined,
  }),
  listQuery: (owner) => ({ owner }),
}
