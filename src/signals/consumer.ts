import { setImmediate as yieldTurn, setTimeout as sleep } from 'node:timers/promises'
import type { Signal } from '../engine/model/desired-state.ts'
import type { InboxStore } from './inbox.ts'
import { type SignalMessage, messagesIn, toSignal } from './message.ts'
import { BatchThrottle } from './batch-throttle.ts'

const STEP_MILLIS = 50
const RETRY_MILLIS = 2000
/** Other stacks get a turn after each of these. */
const SLICE = 32

export interface InboxListener {
  /** `InboxConsumer.signals` has something new. */
  onSignals(): void
  /** The ids of the signals whose effects are durable. */
  handledIds(): readonly string[]
  onError(error: unknown): void
}

/** Brings one stack's inbox to its engine, and takes out of it what the engine has handled. */
export class InboxConsumer {
  signals: readonly Signal[] = []
  readonly #store: InboxStore
  readonly #listener: InboxListener
  readonly #throttle = new BatchThrottle()
  readonly #unreadableIds = new Set<string>()
  #timer: NodeJS.Timeout | undefined
  #stale = false
  #woken = false
  #running = false
  #closed = false

  constructor(store: InboxStore, listener: InboxListener) {
    this.#store = store
    this.#listener = listener
  }

  /** The inbox is empty, as far as it has been told. */
  get isIdle(): boolean {
    return !this.#running && !this.#stale && this.signals.length === 0
  }

  /** Call it before the engine starts, or a wait could time out with its signal still in the inbox. */
  async load(): Promise<void> {
    this.#take(await this.#read())
  }

  inboxChanged(): void {
    this.#stale = true
    this.#wake()
  }

  stackChanged(): void {
    if (this.signals.length > 0) this.#wake()
  }

  close(): void {
    this.#closed = true
    clearTimeout(this.#timer)
    this.#throttle.close()
  }

  #wake(): void {
    this.#woken = true
    if (!this.#running) void this.#run()
  }

  async #run(): Promise<void> {
    this.#running = true
    // The engine calls `stackChanged` in the middle of its own work.
    await yieldTurn()
    while (this.#woken && !this.#closed) {
      this.#woken = false
      try {
        await this.#removeHandled()
        if (this.#stale) await this.#deliverWhenDue()
        await sleep(STEP_MILLIS, undefined, { ref: false })
      } catch (error) {
        if (!this.#closed) this.#listener.onError(error)
        this.inboxChanged()
        await sleep(RETRY_MILLIS, undefined, { ref: false })
      }
    }
    this.#running = false
  }

  async #removeHandled(): Promise<void> {
    const handledIds = new Set(this.signals.length > 0 ? this.#timed(() => this.#listener.handledIds()) : [])
    const done = [...this.#unreadableIds, ...this.signals.map(({ id }) => id).filter((id) => handledIds.has(id))]
    if (done.length === 0) return
    await this.#store.remove(done)
    for (const id of done) this.#unreadableIds.delete(id)
    this.signals = this.signals.filter(({ id }) => !handledIds.has(id))
    this.#stale = true
  }

  async #deliverWhenDue(): Promise<void> {
    const wait = this.#throttle.waitMillis(performance.now())
    clearTimeout(this.#timer)
    if (wait > 0) {
      this.#timer = setTimeout(() => this.#wake(), wait).unref()
      return
    }
    this.#stale = false
    const messages = await this.#read()
    for (let start = 0; start < messages.length && !this.#closed; start += SLICE) {
      this.#timed(() => {
        this.#take(messages.slice(start, start + SLICE))
        this.#listener.onSignals()
      })
      await yieldTurn()
    }
    if (!this.#closed) this.#throttle.afterBatch(messages.length, performance.now())
    this.#woken ||= this.#unreadableIds.size > 0
  }

  /** The messages that are new, oldest first. */
  async #read(): Promise<SignalMessage[]> {
    const entries = new Map((await this.#store.read())?.entries)
    for (const { id } of this.signals) entries.delete(id)
    const messages = messagesIn(entries)
    for (const { id } of messages) entries.delete(id)
    for (const key of entries.keys()) this.#unreadableIds.add(key)
    return messages
  }

  #take(messages: readonly SignalMessage[]): void {
    const signals = new Map(this.signals.map((signal) => [signal.id, signal]))
    for (const message of messages) {
      const signal = toSignal(message)
      if (signal) signals.set(signal.id, signal)
      else this.#unreadableIds.add(message.id)
    }
    this.signals = [...signals.values()]
  }

  #timed<T>(work: () => T): T {
    const began = performance.now()
    const result = work()
    this.#throttle.charge(performance.now() - began)
    return result
  }
}
