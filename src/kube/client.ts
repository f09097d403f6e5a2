import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Dispatcher, request } from 'undici'
import { z } from 'zod'
import { FairQueue } from '../runtime/fair-queue.ts'
import { type ClusterConfig, KubeConnection } from './connection.ts'
import type { KubeObject } from './objects.ts'
import { fromWire, toWire } from './json.ts'

/** How namespaces share the client. */
export interface ConcurrencyOptions {
  /** Requests under way at once. */
  readonly total?: number
  /** More for one namespace would only lengthen the API server's queue, in which the others' requests then wait. */
  readonly perNamespace?: number
  /** Awaited before an answer is handed over, or all the work that a burst of answers sets off would run in one go. */
  readonly scheduler?: { take(namespace: string): Promise<void> }
}

/** The API server also takes the name of the field manager from it. */
const USER_AGENT = 'heatstack-operator'
const REQUEST_MILLIS = 30_000
const PAGE_SIZE = 250
/** For a 429, with which the API server's flow control refuses a request that it has not begun. */
const THROTTLED = { attempts: 6, mostSeconds: 5 }

const errorStatusSchema = z.object({
  code: z.number(),
  reason: z.string().default(''),
  message: z.string().default(''),
  details: z.object({ causes: z.array(z.object({ reason: z.string().default('') })).default([]) }).optional(),
})

/** The API server's refusal. */
export class KubeError extends Error {
  override readonly name = 'KubeError'
  readonly code: number
  readonly reason: string
  readonly causes: readonly string[]

  constructor(code: number, body: unknown) {
    const status = errorStatusSchema.safeParse(body).data
    super(status?.message || `the Kubernetes API answered HTTP ${code}`)
    this.code = status?.code ?? code
    this.reason = status?.reason ?? ''
    this.causes = status?.details?.causes.map(({ reason }) => reason) ?? []
  }
}

export function hasCode(error: unknown, ...codes: number[]): error is KubeError {
  return error instanceof KubeError && codes.includes(error.code)
}

export interface CallOptions {
  readonly query?: Readonly<Record<string, string | undefined>>
  /** Leaves out everything but `metadata`, on the server. */
  readonly metadataOnly?: boolean
  readonly signal?: AbortSignal
  /** Called once it has had its turn, and never before the caller has its promise. */
  readonly onStart?: () => void
}

interface Call extends CallOptions {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'
  readonly body?: unknown
  readonly contentType?: string
  readonly list?: boolean
}

export interface Page<T> {
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string }
  readonly items: readonly T[]
}

export type WatchEvent<T> =
  | { readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; readonly object: T }
  | { readonly type: 'ERROR'; readonly object: unknown }

/** The API server has validated what it serves, so its answers are taken at their word. */
// oxlint-disable-next-line typescript/no-unnecessary-type-parameters
function parseResponse<T>(text: string): T {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion
  return fromWire(text) as T
}

export class KubeClient {
  readonly #connection: KubeConnection
  readonly #queue: FairQueue
  readonly #queuedFinds = new Map<string, Promise<KubeObject | undefined>>()
  readonly #mayWrite: () => boolean
  readonly #userAgent: string
  readonly #scheduler: ConcurrencyOptions['scheduler']

  /** `mayWrite` is asked just before each request that changes something. */
  constructor(
    config: ClusterConfig,
    mayWrite: () => boolean = (): boolean => true,
    { total = 32, perNamespace = 8, scheduler }: ConcurrencyOptions = {},
    userAgent = USER_AGENT,
  ) {
    this.#userAgent = userAgent
    this.#queue = new FairQueue(total, () => undefined, perNamespace)
    this.#connection = new KubeConnection(config)
    this.#mayWrite = mayWrite
    this.#scheduler = scheduler
  }

  /** Undefined for a 404. */
  async find<T extends KubeObject>(path: string, options: CallOptions = {}): Promise<T | undefined> {
    try {
      return await this.#call<T>(path, { ...options, method: 'GET' })
    } catch (error) {
      if (hasCode(error, 404)) return undefined
      throw error
    }
  }

  /** As `find`. Callers share a request that has not left yet, so the answer is never older than the question. */
  findShared<T extends KubeObject>(path: string): Promise<T | undefined> {
    const queued = this.#queuedFinds.get(path) ?? this.find(path, { onStart: () => this.#queuedFinds.delete(path) })
    this.#queuedFinds.set(path, queued)
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion
    return queued as Promise<T | undefined>
  }

  async *pages<T extends KubeObject>(path: string, options: CallOptions = {}): AsyncGenerator<Page<T>, undefined> {
    let next: string | undefined
    do {
      const query = { ...options.query, limit: `${PAGE_SIZE}`, continue: next }
      const page = await this.#call<Page<T>>(path, { ...options, query, method: 'GET', list: true })
      // A list of metadata has null for no items.
      yield { metadata: page.metadata, items: page.items ?? [] }
      next = page.metadata.continue
    } while (next)
  }

  /** The metadata of the objects that match. */
  async select(path: string, labelSelector: string): Promise<KubeObject[]> {
    const pages = this.pages(path, { query: { labelSelector }, metadataOnly: true })
    const found: KubeObject[] = []
    for await (const { items } of pages) found.push(...items)
    return found
  }

  create<T extends KubeObject>(path: string, body: object, options: CallOptions = {}): Promise<T> {
    return this.#call(path, { ...options, method: 'POST', body })
  }

  replace<T extends KubeObject>(path: string, body: object, options: CallOptions = {}): Promise<T> {
    return this.#call(path, { ...options, method: 'PUT', body })
  }

  /** An array is a JSON Patch, and an object a merge patch. */
  patch<T extends KubeObject>(path: string, body: object, options: CallOptions = {}): Promise<T> {
    const contentType = `application/${Array.isArray(body) ? 'json' : 'merge'}-patch+json`
    return this.#call(path, { ...options, method: 'PATCH', body, contentType })
  }

  /** Deletes the object with this uid, if it is still there. */
  async delete(path: string, uid: string): Promise<void> {
    try {
      await this.#call(path, { method: 'DELETE', body: { preconditions: { uid } } })
    } catch (error) {
      if (!hasCode(error, 404, 409)) throw error
    }
  }

  async *watch<T extends KubeObject>(path: string, options: CallOptions): AsyncGenerator<WatchEvent<T>> {
    const body = await this.#send(path, { ...options, query: { ...options.query, watch: 'true' }, method: 'GET' })
    const lines = createInterface({ input: body })
    try {
      for await (const line of lines) yield parseResponse<WatchEvent<T>>(line)
    } finally {
      // Leaving the loop early closes neither. An open line reader would throw the error of the destroyed response.
      lines.close()
      body.on('error', () => {}).destroy()
    }
  }

  /** An answer that is not JSON, such as that of a Service behind the API server's proxy. */
  async *bytes(path: string, signal: AbortSignal): AsyncGenerator<Uint8Array> {
    yield* await this.#send(path, { method: 'GET', signal })
  }

  close(): Promise<void> {
    return this.#connection.close()
  }

  /** Namespaces take turns, so that one's thousand stacks do not hold up another's. */
  async #call<T>(path: string, call: Call): Promise<T> {
    const [, namespace = ''] = /\/namespaces\/([^/]+)/.exec(path) ?? []
    const answer = await this.#queue.run(namespace, call.signal ?? new AbortController().signal, async () => {
      if (call.onStart) queueMicrotask(call.onStart)
      // A login may wait for a person, which is no part of the server's time to answer.
      await this.#connection.transport()
      // `AbortSignal.timeout` would keep each request's timer and signal for the whole time.
      const deadline = new AbortController()
      const late = (): void => deadline.abort(new Error('the Kubernetes API did not answer in time'))
      const timer = setTimeout(late, REQUEST_MILLIS)
      try {
        const body = await this.#send(path, { ...call, signal: call.signal ?? deadline.signal })
        return parseResponse<T>(await body.text())
      } finally {
        clearTimeout(timer)
      }
    })
    // A request outside every namespace must not look like another tenant at work.
    if (namespace !== '') await this.#scheduler?.take(namespace)
    return answer
  }

  async #send(path: string, call: Call, attempt = 1): Promise<Dispatcher.ResponseData['body']> {
    const { headers, dispatcher } = await this.#connection.transport()
    if (call.method !== 'GET' && !this.#mayWrite()) throw new Error('this process does not hold the lease')
    const url = new URL(this.#connection.server + path)
    for (const [key, value] of Object.entries(call.query ?? {})) if (value) url.searchParams.set(key, value)
    const partial = `;as=PartialObjectMetadata${call.list ? 'List' : ''};g=meta.k8s.io;v=v1`
    const {
      statusCode,
      body,
      headers: answered,
    } = await request(url, {
      dispatcher,
      method: call.method,
      signal: call.signal,
      headersTimeout: REQUEST_MILLIS,
      body: call.body === undefined ? undefined : toWire(call.body),
      headers: {
        ...headers,
        'user-agent': this.#userAgent,
        accept: `application/json${call.metadataOnly ? partial : ''}`,
        'content-type': call.contentType ?? 'application/json',
      },
    })
    if (statusCode < 300) return body
    const seconds = statusCode === 429 ? Number(answered['retry-after']) : Number.NaN
    if (seconds >= 0 && attempt < THROTTLED.attempts) {
      await body.dump()
      await sleep(Math.min(seconds, THROTTLED.mostSeconds) * 1000, undefined, { signal: call.signal })
      return this.#send(path, call, attempt + 1)
    }
    if (statusCode === 401) this.#connection.expire()
    throw new KubeError(statusCode, await body.json().catch(() => undefined))
  }
}
