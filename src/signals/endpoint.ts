import { createHash, randomUUID } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { JsonError } from '../hot/value/json.ts'
import { EncodingError } from '../hot/value/encoding.ts'
import type { Value } from '../hot/value/value.ts'
import { type SignalAddress, parseSignalPath, stackKey, type StackName } from './address.ts'
import { TokenCache, type SignalTarget, type StateSource } from './token-cache.ts'
import { Inbox, type InboxStore } from './inbox.ts'
import { parseBody } from './message.ts'
import { TokenBuckets, type TokenRate } from '../runtime/token-bucket.ts'
import { HttpError } from './http-error.ts'
import { jsonReply, metadataReply, type Reply } from './reply.ts'

export const BODY_BYTES = 512 * 1024
/** Of all the bodies that are being read or written. */
const BUFFERED_BYTES = 64 * 1024 * 1024
/** For each token. The burst is for the guests of a large group that share one handle: not every client tries again. */
export const REQUEST_RATE: TokenRate = { burst: 1000, perSecond: 20 }
/** A body counts as one more request for each of these. */
const BYTES_PER_REQUEST = 16 * 1024
/** A refusal takes this long, which slows a flood down and hides how far the look-up got. */
const REFUSAL_MILLIS = 1000

export interface SignalHandlerOptions {
  readonly states: StateSource
  inboxOf(stack: StackName): InboxStore
  /** Never given a token. */
  onError(stack: StackName, error: unknown): void
}

const notFound = (): HttpError => new HttpError(404, 'not found')
const tooLarge = (): HttpError => new HttpError(413, `a signal may have up to ${BODY_BYTES} bytes`)

/** The most that its body can come to. */
function sizeOf({ headers }: IncomingMessage): number {
  return headers['transfer-encoding'] ? BODY_BYTES : Number(headers['content-length'] ?? 0)
}

async function readBody(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > BODY_BYTES) break
      chunks.push(chunk)
    }
  } catch {
    throw new HttpError(400, 'the body was cut short')
  }
  if (size > BODY_BYTES) throw tooLarge()
  return Buffer.concat(chunks)
}

/** A repeated request gets the same id, and so counts once. A key that no shell has expanded is the same for all guests. */
function messageId({ headers }: IncomingMessage, token: string, body: Buffer): string {
  const key = String(headers['idempotency-key'])
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(key)) return randomUUID()
  return createHash('sha256').update(`${token} ${key} `).update(body).digest('hex').slice(0, 32)
}

function parse(body: Buffer): Value {
  try {
    return parseBody(body)
  } catch (error) {
    if (error instanceof EncodingError) throw new HttpError(400, 'the body is not UTF-8')
    throw error instanceof JsonError ? new HttpError(400, `the body is not JSON: ${error.message}`) : error
  }
}

/** Answers guests and alarms. It needs only stored state, so every replica can. */
export class SignalHandler {
  readonly #options: SignalHandlerOptions
  readonly #tokens: TokenCache
  /** By the caller's token, and only once that is known to be good, which bounds the number of buckets. */
  readonly #rates = new TokenBuckets<string>(REQUEST_RATE)
  readonly #inboxes = new Map<string, Inbox>()
  #buffered = 0

  constructor(options: SignalHandlerOptions) {
    this.#options = options
    this.#tokens = new TokenCache(options.states)
  }

  /** `onAdmitted` is called once the caller has shown a good token and is within its rate. */
  async answer(request: IncomingMessage, onAdmitted: () => void): Promise<Reply> {
    const began = performance.now()
    const [path = '', query] = (request.url ?? '').split('?')
    const address = parseSignalPath(path)
    try {
      if (!address) throw notFound()
      const target = await this.#open(address)
      const cost = 1 + Math.min(sizeOf(request), BODY_BYTES) / BYTES_PER_REQUEST
      if (!this.#rates.take(address.token, cost, performance.now())) throw new HttpError(429, 'too many requests')
      onAdmitted()
      const reply = await this.#dispatch(request, address, target, new URLSearchParams(query))
      this.#rates.charge(address.token, reply.text.length / BYTES_PER_REQUEST, performance.now())
      return reply
    } catch (error) {
      if (address && !(error instanceof HttpError)) this.#options.onError(address.stack, error)
      const { status, message } = error instanceof HttpError ? error : new HttpError(503, 'unavailable; try again')
      if ([404, 429, 503].includes(status)) await sleep(Math.max(0, began + REFUSAL_MILLIS - performance.now()))
      return jsonReply(status, new Map([['error', message]]))
    }
  }

  /** A stack that has moved to another namespace keeps the URLs that it gave out before. */
  async #open({ stack: named, token }: SignalAddress): Promise<SignalTarget> {
    const attempts = [named, ...(this.#options.states.movedFrom?.(named) ?? [])].map(async (stack) => {
      const target = await this.#tokens.open({ stack, token })
      if (!target) throw notFound()
      return target
    })
    return Promise.any(attempts).catch(({ errors: [ofNamed] }: AggregateError) => {
      throw ofNamed
    })
  }

  async #dispatch(
    request: IncomingMessage,
    address: SignalAddress,
    target: SignalTarget,
    query: URLSearchParams,
  ): Promise<Reply> {
    const { method } = request
    if (target.takesSignals && (method === 'POST' || method === 'PUT')) {
      await this.#receive(request, address, target)
      return jsonReply(200, null)
    }
    const metadata = method === 'GET' || method === 'HEAD' ? target.serve() : undefined
    if (metadata !== undefined) return metadataReply(metadata, query)
    throw new HttpError(405, target.takesSignals ? 'a signal is sent with POST or PUT' : 'this URL takes no signals')
  }

  async #receive(request: IncomingMessage, { token }: SignalAddress, target: SignalTarget): Promise<void> {
    const size = sizeOf(request)
    if (size > BODY_BYTES) throw tooLarge()
    if (this.#buffered + size > BUFFERED_BYTES) throw new HttpError(503, 'busy; try again')
    this.#buffered += size
    try {
      const body = await readBody(request)
      const fault = target.check(parse(body))
      if (fault !== undefined) throw new HttpError(400, fault)
      await this.#inbox(target.stack).post(token, body, { id: messageId(request, token, body) })
    } finally {
      this.#buffered -= size
    }
  }

  #inbox(stack: StackName): Inbox {
    const key = stackKey(stack)
    const inbox = this.#inboxes.get(key) ?? new Inbox(this.#options.inboxOf(stack), () => this.#inboxes.delete(key))
    this.#inboxes.set(key, inbox)
    return inbox
  }
}
