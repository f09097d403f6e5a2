import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import { type Dict, isDict } from '../../hot/value/value.ts'
import { unmarked } from './marker.ts'

export function dictFrom(object: JsonObject): Dict {
  const fields = Object.entries(object).filter(([, value]) => value !== undefined)
  return new Map(fields.map(([key, value]) => [key, fromPlain(value)]))
}

/** An object as templates see it. */
export function templateView(live: JsonObject | undefined): Dict | undefined {
  const value = live && fromPlain(unmarked(live))
  return isDict(value) ? value : undefined
}
