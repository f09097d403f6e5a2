import { constants, gunzipSync } from 'node:zlib'
import type { DataObject } from '../kube/objects.ts'

export const DOCUMENTS_KEY = 'documents.jsonl.gz'
/** More than is ever written. */
export const UNPACKED_BYTES = 2 * 1024 * 1024

/** `formatEntry` writes the key first. */
const KEY_START = '{"key":"'.length
/** In characters of base64. A gzip's tables take about a quarter of this. */
const FIRST_READ = 1024

/** A gzip ends with its unpacked size. With room for that, it is unpacked into one buffer and never copied. */
function unpack(packed: Buffer): Buffer {
  const chunkSize = Math.min(packed.readUInt32LE(packed.length - 4), UNPACKED_BYTES) + constants.Z_MIN_CHUNK
  return gunzipSync(packed, { maxOutputLength: UNPACKED_BYTES, chunkSize })
}

/** Unpacks little more than that line. Undefined if the Secret has no entries. */
export function firstLine(secret: DataObject): string | undefined {
  const stored = secret.data?.[DOCUMENTS_KEY] ?? ''
  const options = { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: UNPACKED_BYTES }
  for (let length = FIRST_READ; ; length *= 4) {
    const data = gunzipSync(Buffer.from(stored.slice(0, length), 'base64'), options)
    const end = data.indexOf(0x0a)
    if (end >= 0) return data.toString('utf8', 0, end)
    if (length >= stored.length) return undefined
  }
}

/**
 * Some entries of one Secret of a stack's state, by key and not yet parsed, and the size of all. Only for keys in which
 * JSON escapes nothing. Unpacking takes a millisecond here, and several in the thread pool.
 */
export function findLines(
  secret: DataObject,
  isWanted: (key: string) => boolean,
): { lines: Map<string, string>; bytes: number } {
  const stored = secret.data?.[DOCUMENTS_KEY]
  const data = stored ? unpack(Buffer.from(stored, 'base64')) : Buffer.alloc(0)
  const lines = new Map<string, string>()
  for (let start = 0, end; (end = data.indexOf(0x0a, start)) >= 0; start = end + 1) {
    const key = data.toString('utf8', start + KEY_START, data.indexOf(0x22, start + KEY_START))
    if (isWanted(key)) lines.set(key, data.toString('utf8', start, end))
  }
  return { lines, bytes: data.length }
}
