import { createReadStream } from 'node:fs'
import { getSystemErrorMessage } from 'node:util'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'

const TIMEOUT_MILLIS = 30_000
const { templateBytes } = DEFAULT_LIMITS

/** Its message gives only the cause. The caller adds the name of the file. */
export class ReadError extends Error {}

export function isUrl(location: string): boolean {
  return isWebUrl(location) || /^file:\/\//i.test(location)
}

export function isWebUrl(location: string): boolean {
  return /^https?:\/\//i.test(location)
}

/** Gives the content at a path or URL. Throws ReadError. */
export type Reader = (location: string) => Promise<Uint8Array>

/** The content at a local path, or at a file, http or https URL. Throws ReadError. */
export async function readBytes(location: string): Promise<Uint8Array> {
  try {
    if (isWebUrl(location)) return await download(location)
    return await collect(createReadStream(isUrl(location) ? new URL(location) : location))
  } catch (error) {
    throw new ReadError(causeOf(error))
  }
}

async function download(url: string): Promise<Uint8Array> {
  // Most commands download nothing, and start faster without these.
  const [{ fetch }, { Connections }, { ANYWHERE }] = await Promise.all([
    import('undici'),
    import('../../openstack/http/connections.ts'),
    import('../../openstack/http/network-guard.ts'),
  ])
  const connections = new Connections(ANYWHERE, 'template')
  try {
    const response = await fetch(url, {
      dispatcher: connections.dispatcher,
      signal: AbortSignal.timeout(TIMEOUT_MILLIS),
    })
    if (response.ok) return await collect(response.body ?? [])
    await response.body?.cancel()
    throw new Error(`the server answered ${response.status} ${response.statusText}`.trim())
  } finally {
    await connections.destroy()
  }
}

/** Throws once the bytes pass the limit for one file. */
export async function collect(stream: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<Uint8Array> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of stream) {
    size += chunk.length
    if (size > templateBytes) throw new Error(`it is larger than the limit of ${templateBytes} bytes`)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/** `fetch` says only "fetch failed", and the file system's messages repeat the absolute path. */
function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  if (error.cause !== undefined) return causeOf(error.cause)
  if (error instanceof AggregateError) return causeOf(error.errors[0])
  return 'errno' in error && typeof error.errno === 'number' ? getSystemErrorMessage(error.errno) : error.message
}
