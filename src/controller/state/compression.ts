import { promisify } from 'node:util'
import { gunzip, gunzipSync, gzip, gzipSync, type ZlibOptions } from 'node:zlib'

/**
 * Under a millisecond of work. A job for the thread pool holds 256 KiB of tables while it waits, and a thousand small
 * stacks would have theirs waiting together.
 */
const SMALL_BYTES = { plain: 32 * 1024, packed: 8 * 1024 }

export async function compress(data: Buffer | string, options: ZlibOptions = {}): Promise<Buffer> {
  return data.length < SMALL_BYTES.plain ? gzipSync(data, options) : promisify(gzip)(data, options)
}

export async function decompress(data: Buffer, options: ZlibOptions = {}): Promise<Buffer> {
  return data.length < SMALL_BYTES.packed ? gunzipSync(data, options) : promisify(gunzip)(data, options)
}
