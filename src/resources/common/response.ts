import type { Json, JsonObject } from '../../hot/value/plain.ts'

export function isArray(json: Json | undefined): json is readonly Json[] {
  return Array.isArray(json)
}

/** Empty for anything but a string: Neutron has both null and `""` for "none". */
export function textOf(json: Json | undefined): string {
  return typeof json === 'string' ? json : ''
}

export function textsOf(json: Json | undefined): string[] {
  return isArray(json) ? json.map(textOf) : []
}

export function idOf(object: JsonObject): string {
  return textOf(object.id)
}
