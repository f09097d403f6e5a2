import { isDict, isList, type Value } from './value.ts'

/** Data as `JSON.parse` gives it and `JSON.stringify` takes it. */
export type Json = null | boolean | number | string | readonly Json[] | JsonObject
export interface JsonObject {
  readonly [key: string]: Json | undefined
}

/** Whole numbers become ints. Keys whose value is undefined are dropped. */
export function fromPlain(data: unknown): Value {
  if (typeof data === 'number') return Number.isSafeInteger(data) ? BigInt(data) : data
  if (typeof data === 'string' || typeof data === 'boolean' || typeof data === 'bigint') return data
  if (Array.isArray(data)) return data.map(fromPlain)
  if (typeof data !== 'object' || data === null) return null
  const entries: [unknown, unknown][] = data instanceof Map ? [...data] : Object.entries(data)
  return new Map(entries.filter(([, item]) => item !== undefined).map(([key, item]) => [String(key), fromPlain(item)]))
}

/** Loses the difference between `1` and `1.0`, and the last digits of integers above 2^53. */
export function toPlain(value: Value): Json {
  if (isList(value)) return value.map(toPlain)
  if (isDict(value)) return Object.fromEntries([...value].map(([key, item]) => [key, toPlain(item)]))
  return typeof value === 'bigint' ? Number(value) : value
}
