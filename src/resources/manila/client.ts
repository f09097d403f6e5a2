import { string } from '../../engine/resource/schema.ts'
import { fromPlain, type Json, type JsonObject } from '../../hot/value/plain.ts'
import { str } from '../../hot/value/python.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import type { Api } from '../cloud/cloud.ts'
import { inDescription } from '../rest/marking.ts'
import type { HookContext } from '../common/hook-context.ts'

export const name = string('Defaults to a name made from the stack and the resource.').updatable()
export const description = string('What it is for.').updatable()
export const inNullableDescription = inDescription({ nullable: true })

export function manila(context: HookContext): Api {
  return context.cloud.api('share', context)
}

/** Manila takes only text as the value of metadata or of an extra specification. */
export function asTexts(map: Json | undefined): JsonObject {
  return Object.fromEntries(Object.entries(objectIn(map)).map(([key, value]) => [key, str(fromPlain(value))]))
}
