import type { Dispatcher } from 'undici'
import type { Reservation } from '../../runtime/byte-budget.ts'
import { type ErrorKind, OpenStackError, type NotFoundStyle } from './error.ts'
import { AddressRefused } from './network-guard.ts'

export type Method = 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'
export type Headers = Readonly<Record<string, string | string[] | undefined>>

export interface RequestSignals {
  /** Aborts the request, unless it is a write that has already been sent. */
  readonly signal: AbortSignal
  /** Aborts the request even if it is a write that has been sent. */
  readonly forceSignal: AbortSignal
  /** Called as each request that changes something leaves. */
  readonly onWrite?: () => void
}

export interface PreparedRequest extends RequestSignals {
  /** The service's name, for messages. */
  readonly title: string
  readonly notFound?: NotFoundStyle
  readonly method: Method
  readonly url: URL
  readonly headers: Readonly<Record<string, string>>
  readonly body: string | undefined
  /** Secrets in the headers or in a form, which an error must not repeat. */
  readonly secrets?: readonly string[]
  readonly mutates: boolean
  readonly timeoutMillis: number
  readonly maxBytes: number
  /** The response's parsed size is added to it as the response arrives. */
  readonly reservation: Reservation
  /** Asked at the last moment before the request is written. False holds it back. */
  readonly mayAct?: () => boolean
}

export interface Reply {
  readonly status: number
  readonly headers: Headers
  readonly text: string
  /** About the bytes that it takes once parsed. */
  readonly parsedBytes: number
}

const CERTIFICATE = /CERT|UNABLE_TO_VERIFY|^ERR_SSL_|^ERR_TLS_|^INVALID_(CA|PURPOSE)/

/** What an empty object or array costs in V8, although it is two bytes of JSON. */
const CONTAINER_BYTES = 64

function parsedBytesOf(chunk: Buffer): number {
  let containers = 0
  for (const opener of Buffer.from('{[')) {
    for (let at = chunk.indexOf(opener); at >= 0; at = chunk.indexOf(opener, at + 1)) containers++
  }
  return chunk.length + containers * CONTAINER_BYTES
}

export function overBudget(title: string, error: unknown, uncertain = false): OpenStackError {
  const reason = error instanceof Error ? error.message : String(error)
  const hint = "If it lasts, spread the stacks over namespaces, or ask the operator's administrator for a higher limit."
  return new OpenStackError('malformed', `Cannot take ${title}'s answer: ${reason}`, { uncertain, hint })
}

function describe(error: Error): [kind: ErrorKind, reason: string] {
  if (error instanceof AddressRefused) return ['forbidden-address', error.message]
  const code = 'code' in error && typeof error.code === 'string' ? error.code : ''
  // OpenSSL's message is a dump of its error stack, and Node leaves it empty when several addresses failed.
  const reason = code.startsWith('ERR_SSL_') || !error.message ? code : error.message
  return [CERTIFICATE.test(code) ? 'certificate' : 'connection', reason]
}

/** One request and its response. It is written against undici's handler API to learn whether the request ever left. */
class Attempt implements Dispatcher.DispatchHandler {
  readonly outcome = Promise.withResolvers<Reply>()
  readonly #request: PreparedRequest
  readonly #chunks: Buffer[] = []
  #controller: Dispatcher.DispatchController | undefined
  #head = { status: 0, headers: {} as Headers }
  #bytes = 0
  #parsedBytes = 0
  #stopped = false

  constructor(request: PreparedRequest) {
    this.#request = request
  }

  get uncertain(): boolean {
    return this.#request.mutates && this.#controller !== undefined
  }

  stop(reason: unknown): void {
    this.#stopped = true
    this.outcome.reject(reason)
    this.#controller?.abort(new Error('stopped'))
  }

  fail(kind: ErrorKind, message: string): void {
    this.stop(new OpenStackError(kind, message, { uncertain: this.uncertain }))
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (this.#request.mayAct?.() === false) this.fail('connection', 'This process is no longer the leader')
    if (this.#stopped) controller.abort(new Error('stopped'))
    else this.#controller = controller
  }

  onResponseStart(_: unknown, status: number, headers: Headers): void {
    this.#head = { status, headers }
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    const { title, maxBytes, reservation } = this.#request
    this.#bytes += chunk.length
    if (this.#bytes > maxBytes) return this.fail('malformed', `${title} sent an answer of more than ${maxBytes} bytes`)
    if (this.#stopped) return
    const parsedBytes = parsedBytesOf(chunk)
    try {
      reservation.add(parsedBytes)
    } catch (error) {
      return this.stop(overBudget(title, error, this.uncertain))
    }
    this.#parsedBytes += parsedBytes
    this.#chunks.push(chunk)
  }

  onResponseEnd(): void {
    this.outcome.resolve({
      ...this.#head,
      parsedBytes: this.#parsedBytes,
      text: new TextDecoder().decode(Buffer.concat(this.#chunks)),
    })
  }

  onResponseError(_: unknown, error: Error): void {
    const { title, url } = this.#request
    const [kind, reason] = describe(error)
    const what = this.#controller ? 'Lost the connection to' : 'Cannot connect to'
    const message = `${what} ${title} at ${url.origin}: ${reason}`
    this.outcome.reject(new OpenStackError(kind, message, { uncertain: this.uncertain }))
  }
}

export async function sendRequest(dispatcher: Dispatcher, request: PreparedRequest): Promise<Reply> {
  const { title, method, url, headers, body, signal, forceSignal, timeoutMillis } = request
  signal.throwIfAborted()
  forceSignal.throwIfAborted()
  if (request.mutates) request.onWrite?.()
  const attempt = new Attempt(request)
  const onSignal = (): void => (attempt.uncertain ? undefined : attempt.stop(signal.reason))
  const onForce = (): void => attempt.stop(forceSignal.reason)
  const timer = setTimeout(() => {
    const seconds = timeoutMillis / 1000
    attempt.fail('timeout', `${title} did not answer ${method} ${url.origin}${url.pathname} within ${seconds}s`)
  }, timeoutMillis)
  signal.addEventListener('abort', onSignal)
  forceSignal.addEventListener('abort', onForce)
  try {
    dispatcher.dispatch({ origin: url.origin, path: url.pathname + url.search, method, headers, body }, attempt)
    return await attempt.outcome.promise
  } finally {
    clearTimeout(timer)
    signal.removeEventListener('abort', onSignal)
    forceSignal.removeEventListener('abort', onForce)
  }
}
