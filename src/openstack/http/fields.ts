import type { Json, JsonObject } from '../../hot/value/plain.ts'

/** For the results of `JSON.parse`, whose members are JSON already. */
export function isObject(data: unknown): data is JsonObject {
  return typeof data === 'object' && data !== null && !Array.isArray(data)
}

export function objectIn(data: Json | undefined): JsonObject {
  return isObject(data) ? data : {}
}

export function objectsIn(data: Json | undefined): JsonObject[] {
  return Array.isArray(data) ? data.filter(isObject) : []
}

/** Undefined unless it is a string with something in it. */
export function textIn(data: Json | undefined): string | undefined {
  return typeof data === 'string' && data !== '' ? data : undefined
}

/** Undefined unless the text is JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** The object in a string of JSON, which is how Ironic sends its errors. Empty for anything else. */
export function encodedObjectIn(data: Json | undefined): JsonObject {
  const parsed = typeof data === 'string' ? parseJson(data) : undefined
  return isObject(parsed) ? parsed : {}
}
