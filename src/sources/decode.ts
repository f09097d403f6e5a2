import { EncodingError } from '../hot/value/encoding.ts'
import type { Source } from '../api/spec.ts'
import { SourceError } from './source-error.ts'

export type Decode = (bytes: Uint8Array) => string

/** Throws SourceError for bytes that are not text. `origin` says where they are stored. */
export function decodeSource(field: string, origin: string, decode: Decode, bytes: Uint8Array): string {
  try {
    return decode(bytes)
  } catch (error) {
    throw error instanceof EncodingError ? SourceError.invalid(field, `${origin} ${error.message}`) : error
  }
}

export function originOf({ secretKeyRef, configMapKeyRef, file }: Source): string {
  if (file !== undefined) return `file "${file}"`
  const ref = secretKeyRef ?? configMapKeyRef
  return ref ? `key "${ref.key}" of ${secretKeyRef ? 'Secret' : 'ConfigMap'} "${ref.name}"` : 'the file'
}
