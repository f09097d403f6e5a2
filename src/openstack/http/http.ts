import { setTimeout } from 'node:timers/promises'
import type { Dispatcher } from 'undici'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { ByteBudget, DEFAULT_BUDGET_BYTES, type Reservation } from '../../runtime/byte-budget.ts'
import { type ErrorKind, OpenStackError, type NotFoundStyle } from './error.ts'
import { sendRequest, type PreparedRequest, type Method, type Reply, type RequestSignals } from './request.ts'
import { type ConcurrencyLimits, EndpointQueue } from './endpoint-queue.ts'
import { IdleCache } from '../../runtime/idle-cache.ts'
import type { NetworkPolicy, TlsOptions } from './network-guard.ts'
import type { WriteSpacing } from './write-spacing.ts'
import { Pool } from './pool.ts'
import { bodyOf, errorFrom, header } from './reply.ts'
import { retryDelay, type RetryLimits } from './retry.ts'

export interface HttpLimits extends RetryLimits, ConcurrencyLimits {
  readonly readMillis: number
  readonly writeMillis: number
  /** For a login or version discovery, which are also how an unreachable cloud is noticed. */
  readonly handshakeMillis: number
  readonly responseBytes: number
  /** For all of one namespace's answers that are being read, and the earlier pages of its lists. */
  readonly namespaceBytes: number
  /** Connections, tokens and catalogs that nobody has used for this long are dropped. */
  readonly idleMillis: number
}

const DEFAULT_HTTP_LIMITS: HttpLimits = {
  concurrency: 16,
  peakConcurrency: 64,
  readMillis: 60_000,
  writeMillis: 120_000,
  handshakeMillis: 20_000,
  responseBytes: 32 * 1024 * 1024,
  namespaceBytes: DEFAULT_BUDGET_BYTES,
  idleMillis: 30 * 60_000,
  attempts: 8,
  firstDelayMillis: 250,
  longestDelayMillis: 8000,
  throttleMillis: 5 * 60_000,
}

/** On whose behalf a request is made. */
export interface Caller extends RequestSignals {
  /** The stack, as `namespace/name`. A busy endpoint's queue is shared fairly between owners. */
  readonly owner: string
  /** Set if it is in no hurry: a read that can be shared waits until no other has joined it for this long. */
  readonly gatherMillis?: number
}

/** The caller for work that is shared and changes nothing. */
export function readOnlyCaller(owner: string, signal: AbortSignal): Caller {
  return { owner, signal, forceSignal: signal }
}

export interface HttpRequest {
  readonly title: string
  readonly notFound?: NotFoundStyle
  readonly method: Method
  readonly url: URL
  readonly tls: TlsOptions
  readonly headers?: Readonly<Record<string, string>>
  /** A string is sent as it is, and needs a `content-type` header. */
  readonly body?: Json
  /** A body of form fields, in place of JSON. */
  readonly form?: Readonly<Record<string, string>>
  readonly secrets?: PreparedRequest['secrets']
  /** It carries no token and no password, so it may be redirected to another host. */
  readonly anonymous?: boolean
  /** Statuses of errors that the caller reads by itself. */
  readonly expectedErrors?: readonly number[]
  /** The answer need not be JSON. */
  readonly raw?: boolean
  /** `handshake` is a login or version discovery. `once` must not be repeated if it may have taken effect. */
  readonly kind: 'handshake' | 'read' | 'idempotent' | 'once'
  /** For a write: what is known of the service's speed. The answer adds to it. */
  readonly writeSpacing?: WriteSpacing
}

export interface HttpResponse extends Reply {
  /** Empty for a raw request. */
  readonly body: JsonObject
}

/** The HTTP status, or why there was none. */
export type RequestOutcome = number | ErrorKind | 'cancelled'

/** Told of requests by their service's title, and never of an address or a body. */
export interface HttpObserver {
  /** A request has joined its endpoint's queue, or has ended. */
  requestsPending(title: string, change: 1 | -1): void
  requestEnded(title: string, outcome: RequestOutcome, millis: number): void
}

export interface HttpHooks extends Pick<PreparedRequest, 'mayAct'> {
  readonly observer?: HttpObserver
  /** Carries every request in place of the client's own connections, to a cloud in the same process. */
  readonly dispatcher?: Dispatcher
}

const MAX_REDIRECTS = 5
const HANDSHAKE_ATTEMPTS = 4
/** A catalog is kept for as long as its token. */
const HANDSHAKE_BYTES = 2 * 1024 * 1024

/** A request with a token or a password follows a redirect only on its own host. None is followed out of TLS. */
function redirected(request: PreparedRequest, reply: Reply, hops: number, anonymous = false): URL {
  const { url, title, mutates } = request
  const target = URL.parse(header(reply.headers, 'location') ?? '', url.href)
  const safe =
    target && (anonymous || target.hostname === url.hostname) && ['https:', url.protocol].includes(target.protocol)
  // A 303 says that the request has been carried out, and proxies use 302 in that sense too.
  const uncertain = mutates && [302, 303].includes(reply.status)
  if (safe && !uncertain && hops < MAX_REDIRECTS) return target
  const where = target ? `${target.protocol}//${target.host}${target.pathname}` : 'an invalid URL'
  throw new OpenStackError('malformed', `${title} at ${url.origin} redirects to ${where}, which is not followed`, {
    uncertain,
    hint: "Give the service's final address as auth_url or as an endpoint override.",
  })
}

/**
 * The HTTP client for all clouds. It pools connections, limits concurrency, and retries only what is safe to repeat.
 */
export class HttpClient {
  readonly limits: HttpLimits
  readonly budget: ByteBudget
  readonly #network: NetworkPolicy
  readonly #pools: IdleCache<Pool>
  readonly #queues = new Map<string, EndpointQueue>()
  readonly #hooks: HttpHooks
  #closed = false

  constructor(network: NetworkPolicy, limits: Partial<HttpLimits> = {}, hooks: HttpHooks = {}) {
    this.limits = { ...DEFAULT_HTTP_LIMITS, ...limits }
    this.budget = new ByteBudget('answers from clouds', this.limits.namespaceBytes)
    this.#network = network
    this.#hooks = hooks
    this.#pools = new IdleCache(this.limits.idleMillis)
  }

  /** Throws OpenStackError, or the reason of the caller's signal. */
  async send(request: HttpRequest, caller: Caller): Promise<HttpResponse> {
    const attempts = Math.min(this.limits.attempts, request.kind === 'handshake' ? HANDSHAKE_ATTEMPTS : Infinity)
    const progress = { repeatable: request.kind !== 'once', failures: 0, waitedMillis: 0 }
    let uncertain = false
    for (;;) {
      try {
        return await this.#queued(request, caller)
      } catch (error) {
        if (!(error instanceof OpenStackError)) throw error
        uncertain ||= error.facts.uncertain === true
        progress.failures++
        const delay = retryDelay(error, progress, { ...this.limits, attempts }, Math.random())
        if (delay === undefined || this.#closed) throw error.with({ uncertain })
        progress.waitedMillis += delay
        await setTimeout(delay, undefined, { signal: caller.signal }).catch(() => caller.signal.throwIfAborted())
      }
    }
  }

  async close(): Promise<void> {
    this.#closed = true
    await Promise.all(this.#pools.drain().map((pool) => pool.destroy()))
  }

  #queued(request: HttpRequest, caller: Caller): Promise<HttpResponse> {
    caller.signal.throwIfAborted()
    const endpoint = `${request.title} ${request.url.origin}`
    const queue = this.#queues.get(endpoint) ?? new EndpointQueue(this.limits, () => this.#queues.delete(endpoint))
    this.#queues.set(endpoint, queue)
    // Reads queue apart from writes, so that a stack sees its first failure before it has sent all of its creates.
    const flow = `${['GET', 'HEAD'].includes(request.method) ? 'read' : 'write'} ${caller.owner}`
    this.#hooks.observer?.requestsPending(request.title, 1)
    const spacing = (): number => request.writeSpacing?.spacingMillis ?? 0
    return queue
      .run(flow, caller.signal, () => this.#reserving(request, caller), spacing)
      .finally(() => this.#hooks.observer?.requestsPending(request.title, -1))
  }

  #reserving(request: HttpRequest, caller: Caller): Promise<HttpResponse> {
    const reservation = this.budget.reserve(caller.owner)
    return this.#attempt(request, caller, reservation).finally(() => reservation.release())
  }

  async #attempt(request: HttpRequest, caller: Caller, reservation: Reservation): Promise<HttpResponse> {
    if (this.#closed) throw new OpenStackError('connection', 'The operator is shutting down')
    const pool = this.#pools.get(JSON.stringify(request.tls), () => new Pool(this.#network, request.tls))
    let outgoing: PreparedRequest = { ...this.#prepare(request, caller), reservation }
    const began = performance.now()
    for (let hops = 0; ; hops++) {
      const dispatcher = request.writeSpacing?.slow
        ? pool.fresh
        : pool.dispatcher(outgoing.url, request.kind !== 'once')
      const reply = await this.#exchange(dispatcher, outgoing)
      // A list of API versions comes with 300.
      if (reply.status < 300 || (reply.status === 300 && request.kind === 'handshake')) {
        if (request.writeSpacing) request.writeSpacing.writeMillis = performance.now() - began
        return { ...reply, body: request.raw ? {} : bodyOf(outgoing, reply) }
      }
      if (request.expectedErrors?.includes(reply.status)) return { ...reply, body: {} }
      if (reply.status >= 400 || !reply.headers.location) throw errorFrom(outgoing, reply, request.url)
      outgoing = { ...outgoing, url: redirected(outgoing, reply, hops, request.anonymous) }
    }
  }

  async #exchange(dispatcher: Dispatcher, outgoing: PreparedRequest): Promise<Reply> {
    const began = performance.now()
    const report = (outcome: RequestOutcome): void =>
      this.#hooks.observer?.requestEnded(outgoing.title, outcome, performance.now() - began)
    try {
      const reply = await sendRequest(this.#hooks.dispatcher ?? dispatcher, outgoing)
      report(reply.status)
      return reply
    } catch (error) {
      report(error instanceof OpenStackError ? error.kind : 'cancelled')
      throw error
    }
  }

  #prepare(
    { title, notFound, method, url, headers, body, form, secrets, kind }: HttpRequest,
    { signal, forceSignal, onWrite }: Caller,
  ): Omit<PreparedRequest, 'reservation'> {
    const { handshakeMillis, readMillis, writeMillis, responseBytes } = this.limits
    const mutates = kind === 'once' || kind === 'idempotent'
    const written = body === undefined || typeof body === 'string' ? body : JSON.stringify(body)
    const text = form ? new URLSearchParams(form).toString() : written
    const type = form ? 'application/x-www-form-urlencoded' : 'application/json'
    const content = text === undefined ? undefined : { 'content-type': type }
    return {
      title,
      notFound,
      method,
      url,
      headers: { accept: 'application/json', 'user-agent': 'heatstack-operator', ...content, ...headers },
      body: text,
      secrets,
      mutates,
      timeoutMillis: mutates ? writeMillis : kind === 'handshake' ? handshakeMillis : readMillis,
      maxBytes: kind === 'handshake' ? Math.min(responseBytes, HANDSHAKE_BYTES) : responseBytes,
      mayAct: this.#hooks.mayAct,
      signal,
      forceSignal,
      onWrite,
    }
  }
}
