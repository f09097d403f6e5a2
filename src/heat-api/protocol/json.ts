import type { z } from 'zod'
import { dumps } from '../../hot/value/json.ts'
import { isDict, isList, type Value } from '../../hot/value/value.ts'
import { parseJson } from '../../kube/json.ts'
import { badRequest } from './errors.ts'

/** A template's value as data for `JSON.stringify`, which keeps `1.0` a float and a long integer exact. */
export function exact(value: Value): unknown {
  if (isList(value)) return value.map(exact)
  if (isDict(value)) return Object.fromEntries([...value].map(([key, item]) => [key, exact(item)]))
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value)
  return typeof value === 'bigint' || typeof value === 'number' ? JSON.rawJSON(dumps(value)) : value
}

/** Heat's form of a time, which has whole seconds. */
export function timeOf(millis: number | undefined): string | null {
  return millis === undefined ? null : `${new Date(millis).toISOString().slice(0, 19)}Z`
}

/** Throws ApiError. An empty body is an empty object. */
export function parseBody<T>(schema: z.ZodType<T>, text: string): T {
  const data = text.trim() === '' ? {} : parseJson(text)
  if (data === undefined) throw badRequest("The request's body is not JSON.")
  return checkShape(schema, data)
}

/** Throws ApiError, whose message names the field and never its value. */
export function checkShape<T>(schema: z.ZodType<T>, data: unknown): T {
  const result = schema.safeParse(data)
  if (result.success) return result.data
  const [issue] = result.error.issues
  throw badRequest(`${issue?.path.join('.') || "The request's body"}: ${issue?.message}`)
}
