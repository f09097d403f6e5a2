import type { JsonObject } from '../../../hot/value/plain.ts'
import { markerIn, replaceMarker } from '../../common/marker.ts'

/**
 * An update's fields, with the marker that the object has already. Neutron refuses to change a policy that is in use, or
 * a service that is not, so these keep their first marker for life, and the state knows no later one.
 */
export function withFirstMarker(fields: JsonObject, live: JsonObject | undefined): JsonObject {
  const { description } = fields
  if (typeof description !== 'string') return fields
  return { ...fields, description: replaceMarker(description, markerIn(live?.description)) }
}
