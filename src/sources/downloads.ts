import { Agent, type Dispatcher, interceptors, request } from 'undici'
import type { Limits } from '../hot/core/limits.ts'
import { ByteBudget, type Reservation } from '../runtime/byte-budget.ts'
import type { NetworkPolicy } from '../openstack/http/network-guard.ts'
import { OPERATOR } from '../api/names.ts'
import { SourceError } from './source-error.ts'

const DOWNLOAD_MILLIS = 30_000
const REDIRECTS = 5
/** For all of one stack's downloads: a server can invent links without end. */
const MOST_FILES = 1000
const MOST_TEMPLATES_WORTH = 8

/** Every connection, after a redirect too, passes the network policy. */
export function createFetcher(network: NetworkPolicy): Dispatcher {
  const redirects = interceptors.redirect({ maxRedirections: REDIRECTS, throwOnMaxRedirect: true })
  return new Agent({ connect: network.connector('template') }).compose(redirects)
}

function checkUrl(field: string, text: string): URL {
  const url = URL.parse(text)
  if (!url) throw SourceError.invalid(field, 'the URL is malformed')
  if (url.username || url.password) {
    throw SourceError.invalid(field, 'a URL cannot hold a user name or password; put the text in a Secret instead')
  }
  return url
}

function describe(error: unknown): string {
  // Node reports a failure at each of a host's addresses together, with no message of its own.
  if (error instanceof AggregateError) return describe(error.errors[0])
  return error instanceof Error ? error.message : String(error)
}

/** Whose budget the bytes count against. */
interface Account {
  readonly budget: ByteBudget
  readonly owner: string
}

/** What one stack has fetched. A URL is fetched once, until `clear`. */
export class Downloads {
  readonly #fetcher: Dispatcher
  readonly #limit: number
  readonly #timeoutMillis: number
  readonly #reserve: () => Reservation
  readonly #fetched = new Map<string, { readonly bytes: Uint8Array; readonly reservation: Reservation }>()

  constructor(
    fetcher: Dispatcher,
    { templateBytes }: Limits,
    timeoutMillis = DOWNLOAD_MILLIS,
    { budget, owner }: Account = { budget: new ByteBudget('downloads'), owner: '' },
  ) {
    this.#reserve = (): Reservation => budget.reserve(owner)
    this.#fetcher = fetcher
    this.#limit = templateBytes
    this.#timeoutMillis = timeoutMillis
  }

  /** Throws SourceError, or the signal's reason. */
  async get(field: string, url: string, signal: AbortSignal): Promise<Uint8Array> {
    const known = this.#fetched.get(url)
    if (known) return known.bytes
    this.#checkTotal(field)
    const target = checkUrl(field, url)
    const deadline = AbortSignal.timeout(this.#timeoutMillis)
    const reservation = this.#reserve()
    try {
      const bytes = await this.#fetch(target, reservation, AbortSignal.any([signal, deadline]))
      signal.throwIfAborted()
      this.forget(url)
      this.#fetched.set(url, { bytes, reservation })
      return bytes
    } catch (error) {
      reservation.release()
      signal.throwIfAborted()
      const problem = deadline.aborted ? `it took more than ${this.#timeoutMillis / 1000}s` : describe(error)
      // A query often carries a token.
      throw SourceError.notReady(field, `cannot fetch ${target.origin}${target.pathname}: ${problem}`, { poll: true })
    }
  }

  forget(url: string): void {
    this.#fetched.get(url)?.reservation.release()
    this.#fetched.delete(url)
  }

  clear(): void {
    for (const url of this.#fetched.keys()) this.forget(url)
  }

  #checkTotal(field: string): void {
    const most = this.#limit * MOST_TEMPLATES_WORTH
    const total = [...this.#fetched.values()].reduce((sum, { bytes }) => sum + bytes.length, 0)
    if (this.#fetched.size < MOST_FILES && total < most) return
    throw SourceError.invalid(field, `a stack may fetch at most ${MOST_FILES} files and ${most} bytes`)
  }

  async #fetch(url: URL, reservation: Reservation, signal: AbortSignal): Promise<Uint8Array> {
    const headers = { 'user-agent': OPERATOR }
    const { statusCode, body } = await request(url, { dispatcher: this.#fetcher, signal, headers })
    if (statusCode !== 200) {
      await body.dump()
      throw new Error(`the server answered HTTP ${statusCode}`)
    }
    const chunks: Uint8Array[] = []
    let size = 0
    for await (const chunk of body as AsyncIterable<Uint8Array>) {
      size += chunk.length
      if (size > this.#limit) throw new Error(`it is larger than ${this.#limit} bytes (--max-template-bytes)`)
      reservation.add(chunk.length)
      chunks.push(chunk)
    }
    return Buffer.concat(chunks)
  }
}
