import { string } from '../../engine/schema.ts'
import { fromPlain, type Json, type JsonObject } from '../../hot/plain.ts'
import { str } from '../../hot/python.ts'
import { objectIn } from '../../openstack/fields.ts'
import type { Api } from '../cloud.ts'
import { inDescription } from '../rest/marking.ts'
import type { Session } from '../rest/notes.ts'

export const name = string('Defaults to a name made from the stack and the resource.').updatable()
export const description = string('What it is for.').updatable()
export const inNullableDescription = inDescription({ nullable: true })

export function manila(session: Session): Api {
  return session.cloud.api('share', session)
}

/** Manila takes only text as the value of metadata or of an extra specification. */
export function asTexts(map: Json | undefined): JsonObject {
  return Object.fromEntries(Object.entries(objectIn(map)).map(([key, value]) => [key, str(fromPlain(value))]))
}
