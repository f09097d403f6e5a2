import type { ResourceContext } from '../../engine/resource/resource-type.ts'
import { fromPlain, type Json, type JsonObject, toPlain } from '../../hot/value/plain.ts'
import { reveal, type TermDict } from '../../hot/value/value.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import type { Cloud } from '../cloud/cloud.ts'

/** A hook's context, whatever the type's properties. */
export type CallContext = Omit<ResourceContext<Cloud>, 'properties'>

/** A type's notes, or a peer's properties, as plain data. */
export function plainTerms(terms: TermDict): JsonObject {
  return objectIn(toPlain(reveal(terms)))
}

export function note(session: CallContext, name: string): Json | undefined {
  return plainTerms(session.data)[name]
}

/** Undefined removes the note. */
export function saveNote(session: CallContext, name: string, value: Json | undefined): Promise<void> {
  return session.save({ [name]: value === undefined ? undefined : fromPlain(value) })
}
