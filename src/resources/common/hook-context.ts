import type { ResourceContext } from '../../engine/resource/context.ts'
import { type JsonObject, toPlain } from '../../hot/value/plain.ts'
import { reveal, type TermDict } from '../../hot/value/value.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import type { Cloud } from '../cloud/cloud.ts'

/** A hook's context, whatever the type's properties. */
export type HookContext = Omit<ResourceContext<Cloud>, 'properties'>

/** A resource's stored data or properties as plain JSON, with secrets revealed. */
export function plainTerms(terms: TermDict): JsonObject {
  return objectIn(toPlain(reveal(terms)))
}
