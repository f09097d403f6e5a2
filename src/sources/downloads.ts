import type { Limits } from '../hot/core/limits.ts'
import { parseKey } from '../kube/objects.ts'
import { ByteBudget, type Reservation } from '../runtime/byte-budget.ts'
import { type Body, describeFetchError, type Fetcher } from './fetcher.ts'
import type { Artifact } from './flux-source.ts'
import type { LoginSource } from './login.ts'
import { SourceError } from './source-error.ts'

const DOWNLOAD_MILLIS = 30_000
/** For all of one stack's downloads: a server can invent links without end. */
const MOST_FILES = 1000
const MOST_TEMPLATES_WORTH = 8

function checkUrl(field: string, text: string): URL {
  const url = URL.parse(text)
  if (!url || !/^https?:$/.test(url.protocol)) throw SourceError.invalid(field, 'the URL is malformed')
  if (url.username || url.password) {
    throw SourceError.invalid(
      field,
      'a URL cannot hold a user name or password; put them in a Secret, and give secretRef',
    )
  }
  return url
}

/** Whose budget the bytes count against. */
interface Account {
  readonly budget: ByteBudget
  readonly owner: string
}

export type Location = { readonly url: string; readonly login?: LoginSource } | { readonly artifact: Artifact }

/** The bytes count against the namespace's budget until the reservation is released. */
export interface Download {
  readonly bytes: Buffer
  readonly reservation: Reservation
}

interface SizeLimit {
  readonly bytes: number
  readonly exceeded: string
}

async function collect(body: Body, limit: SizeLimit, reservation: Reservation): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of body) {
    size += chunk.length
    if (size > limit.bytes) throw new Error(limit.exceeded)
    reservation.add(chunk.length)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/** What one stack has fetched. A URL is fetched once, until `clear`. */
export class Downloads {
  readonly limits: Limits
  readonly #fetcher: Fetcher
  readonly #timeoutMillis: number
  readonly #account: Account
  readonly #fetched = new Map<string, Download>()

  constructor(
    fetcher: Fetcher,
    limits: Limits,
    timeoutMillis = DOWNLOAD_MILLIS,
    account: Account = { budget: new ByteBudget('downloads'), owner: '' },
  ) {
    this.limits = limits
    this.#fetcher = fetcher
    this.#timeoutMillis = timeoutMillis
    this.#account = account
  }

  /** Throws SourceError, or the signal's reason. */
  async get(field: string, url: string, signal: AbortSignal, login?: LoginSource): Promise<Uint8Array> {
    const known = this.#fetched.get(url)
    if (known) return known.bytes
    if (this.#fetched.size >= MOST_FILES || this.#bytesLeft <= 0) {
      throw SourceError.invalid(field, `a stack may fetch at most ${MOST_FILES} files and ${this.#mostBytes} bytes`)
    }
    const bytes = this.limits.templateBytes
    const own = { bytes, exceeded: `it is larger than ${bytes} bytes (--max-template-bytes)` }
    const limit = bytes <= this.#bytesLeft ? own : this.#stackLimit(0)
    const download = await this.#download(field, { url, login }, limit, signal)
    this.forget(url)
    this.#fetched.set(url, download)
    return download.bytes
  }

  /** An archive may have all that the stack may still fetch after `earlierBytes` of other archives. It is not kept. */
  getArchive(field: string, location: Location, earlierBytes: number, signal: AbortSignal): Promise<Download> {
    return this.#download(field, location, this.#stackLimit(earlierBytes), signal)
  }

  /** For what is unpacked from a download. */
  reserve(): Reservation {
    return this.#account.budget.reserve(this.#account.owner)
  }

  /** Waits until the stack may unpack archives, and gives the function to call when it has dropped them. */
  takeTurn(signal: AbortSignal): Promise<() => void> {
    return this.#fetcher.takeTurn(parseKey(this.#account.owner).namespace, signal)
  }

  forget(url: string): void {
    this.#fetched.get(url)?.reservation.release()
    this.#fetched.delete(url)
  }

  clear(): void {
    for (const url of this.#fetched.keys()) this.forget(url)
  }

  get #mostBytes(): number {
    return this.limits.templateBytes * MOST_TEMPLATES_WORTH
  }

  get #bytesLeft(): number {
    return this.#fetched.values().reduce((left, { bytes }) => left - bytes.length, this.#mostBytes)
  }

  #stackLimit(earlierBytes: number): SizeLimit {
    const most = `${this.#mostBytes} bytes (${MOST_TEMPLATES_WORTH} times --max-template-bytes)`
    return { bytes: this.#bytesLeft - earlierBytes, exceeded: `it makes the stack's downloads larger than ${most}` }
  }

  async #download(field: string, location: Location, limit: SizeLimit, signal: AbortSignal): Promise<Download> {
    const url = checkUrl(field, 'url' in location ? location.url : location.artifact.url)
    const login = 'url' in location && location.login?.origin === url.origin ? await location.login.read() : undefined
    const deadline = AbortSignal.timeout(this.#timeoutMillis)
    const either = AbortSignal.any([signal, deadline])
    const reservation = this.reserve()
    try {
      const body =
        'url' in location ? this.#fetcher.get(url, either, login) : this.#fetcher.getArtifact(location.artifact, either)
      const bytes = await collect(body, limit, reservation)
      signal.throwIfAborted()
      return { bytes, reservation }
    } catch (error) {
      reservation.release()
      signal.throwIfAborted()
      const problem = deadline.aborted ? `it took more than ${this.#timeoutMillis / 1000}s` : describeFetchError(error)
      // A query often carries a token.
      throw SourceError.notReady(field, `cannot fetch ${url.origin}${url.pathname}: ${problem}`, { poll: true })
    }
  }
}
