import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { type SignalMessage, messagesIn, encodeMessage } from './message.ts'
import { HttpError } from './http-error.ts'

/** Where one stack's signals are kept between their 200 and their effect. */
export interface InboxStore {
  /** Undefined if the stack has no inbox. */
  read(): Promise<{ readonly version: string; readonly entries: ReadonlyMap<string, Buffer> } | undefined>
  /** False if it has changed since that version. */
  add(entries: ReadonlyMap<string, Buffer>, version: string): Promise<boolean>
  remove(ids: readonly string[]): Promise<void>
}

interface Capacity {
  readonly messages: number
  readonly bytes: number
}

/** The engine remembers as many ids as this, and a Secret holds 1 MiB. */
const INBOX_CAPACITY: Capacity = { messages: 256, bytes: 900 * 1024 }
/** One resource's callers cannot take all of it. */
const RESOURCE_CAPACITY: Capacity = { messages: 192, bytes: 640 * 1024 }
/** While signals keep coming, each one makes the pause after a write longer, so that a flood makes few, large writes. */
const PAUSE_MILLIS = { least: 50, perSignal: 1, most: 500, stuck: 250 }
const TIMEOUT_MILLIS = 15_000

interface PostOptions {
  /** Of messages with the same id, one takes effect. */
  readonly id?: string
  readonly timeoutMillis?: number
}

interface PendingSignal extends Pick<PromiseWithResolvers<void>, 'resolve' | 'reject'> {
  readonly message: Omit<SignalMessage, 'sequence'>
  readonly until: number
}

function fits(messages: readonly Pick<SignalMessage, 'body'>[], capacity: Capacity): boolean {
  return (
    messages.length <= capacity.messages && messages.reduce((sum, { body }) => sum + body.length, 0) <= capacity.bytes
  )
}

/** The messages that there is room for. Those to one resource keep their order. */
function thoseThatFit(stored: readonly SignalMessage[], waiting: readonly PendingSignal[]): SignalMessage[] {
  const all = [...stored]
  const full = new Set<string>()
  for (const { message } of waiting) {
    if (full.has(message.token) || stored.some(({ id }) => id === message.id)) continue
    const same = all.filter(({ token }) => token === message.token)
    if (fits([...all, message], INBOX_CAPACITY) && fits([...same, message], RESOURCE_CAPACITY)) {
      all.push({ ...message, sequence: (all.at(-1)?.sequence ?? 0) + 1 })
    } else full.add(message.token)
  }
  return all.slice(stored.length)
}

/** Writes one stack's signals, all that are waiting in one write. Any number of replicas may do so at once. */
export class Inbox {
  readonly #store: InboxStore
  readonly #onIdle: () => void
  #waiting: PendingSignal[] = []
  #busy = false

  constructor(store: InboxStore, onIdle: () => void = (): void => undefined) {
    this.#store = store
    this.#onIdle = onIdle
  }

  /** Resolves once the signal is durable. Waits a while for room, or for the store to come back. */
  post(
    token: string,
    body: Buffer,
    { id = randomUUID(), timeoutMillis = TIMEOUT_MILLIS }: PostOptions = {},
  ): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>()
    const message = { id, token, time: Date.now(), body }
    this.#waiting.push({ message, until: performance.now() + timeoutMillis, resolve, reject })
    if (!this.#busy) void this.#drain()
    return promise
  }

  async #drain(): Promise<void> {
    this.#busy = true
    let pause = PAUSE_MILLIS.least
    while (this.#waiting.length > 0) {
      let failure: unknown = new HttpError(503, 'too many signals are waiting for this stack; try again')
      const written = await this.#write().catch((error: unknown) => void (failure = error))
      const now = performance.now()
      this.#settle(({ until }) => until <= now, failure)
      pause = Math.min(pause + (written ?? 0) * PAUSE_MILLIS.perSignal, PAUSE_MILLIS.most)
      await sleep(written ? pause : PAUSE_MILLIS.stuck * (0.5 + Math.random()))
    }
    this.#busy = false
    this.#onIdle()
  }

  /** Gives how many. A message keeps its id, so one whose write was answered with an error but took effect counts once. */
  async #write(): Promise<number> {
    const found = await this.#store.read()
    if (!found) throw new Error('the stack has no inbox')
    const stored = messagesIn(found.entries)
    this.#settle(({ message }) => found.entries.has(message.id))
    const entries = new Map(thoseThatFit(stored, this.#waiting).map((message) => [message.id, encodeMessage(message)]))
    if (entries.size === 0 || !(await this.#store.add(entries, found.version))) return 0
    this.#settle(({ message }) => entries.has(message.id))
    return entries.size
  }

  #settle(isOver: (waiting: PendingSignal) => boolean, error?: unknown): void {
    const { over = [], rest = [] } = Object.groupBy(this.#waiting, (waiting) => (isOver(waiting) ? 'over' : 'rest'))
    this.#waiting = rest
    for (const { resolve, reject } of over) {
      if (error === undefined) resolve()
      else reject(error)
    }
  }
}
