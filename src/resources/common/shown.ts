import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import type { Dict } from '../../hot/value/value.ts'

export function dictFrom(object: JsonObject): Dict {
  const fields = Object.entries(object).filter(([, value]) => value !== undefined)
  return new Map(fields.map(([key, value]) => [key, fromPlain(value)]))
}
