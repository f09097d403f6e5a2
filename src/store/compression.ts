import { constants } from 'node:buffer'
import { promisify } from 'node:util'
import { gunzip, gunzipSync, gzip, gzipSync, type ZlibOptions } from 'node:zlib'

/**
 * Under a millisecond of work. A job for the thread pool holds 256 KiB of tables while it waits, and a thousand small
 * stacks would have theirs waiting together.
 */
const SMALL_BYTES = { plain: 32 * 1024, packed: 8 * 1024 }
/** Setting up zlib's full tables and buffer takes longer than compressing a few kilobytes. */
export const SMALL_DATA: ZlibOptions = { memLevel: 4, chunkSize: 2048 }

export async function compress(data: Buffer | string, options: ZlibOptions = {}): Promise<Buffer> {
  return data.length < SMALL_BYTES.plain
    ? gzipSync(data, { ...SMALL_DATA, ...options })
    : promisify(gzip)(data, options)
}

export class TooLarge extends Error {
  override readonly name = 'TooLarge'
}

/** Throws TooLarge: whoever may write a Secret could make it unpack to a gigabyte. */
export async function decompress(data: Buffer, mostBytes: number): Promise<Buffer> {
  const options = { maxOutputLength: Math.min(Math.max(Math.floor(mostBytes), 1), constants.MAX_STRING_LENGTH) }
  try {
    return data.length < SMALL_BYTES.packed ? gunzipSync(data, options) : await promisify(gunzip)(data, options)
  } catch (error) {
    throw error instanceof RangeError ? new TooLarge() : error
  }
}
