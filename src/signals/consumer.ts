import { setImmediate as yieldTurn, setTimeout as sleep } from 'node:timers/promises'
import type { Signal } from '../engine/model/desired-state.ts'
import type { InboxStore } from './inbox.ts'
import { type SignalMessage, messagesIn, toSignal } from './message.ts'
import { BatchThrottle } from './batch-throttle.ts'

const STEP_MILLIS = 50
const RETRY_MILLIS = 2000
/** Other stacks get a turn after each of these. */
const SLICE = 32

export interface Listener {
  /** `Feed.signals` has something new. */
  onSignals(): void
  /** The ids of the signals whose effects are durable. */
  heard(): readonly string[]
  onError(error: unknown): void
}

/** Brings one stack's inbox to its engine, and takes out of it what the engine has heard. */
export class InboxConsumer {
  signals: readonly Signal[] = []
  readonly #store: InboxStore
  readonly #listener: Listener
  readonly #pace = new BatchThrottle()
  readonly #junk = new Set<string>()
  #alarm: NodeJS.Timeout | undefined
  #stale = false
  #stirred = false
  #running = false
  #closed = false

  constructor(store: InboxStore, listener: Listener) {
    this.#store = store
    this.#listener = listener
  }

  /** Call it before the engine starts, or a wait could time out with its signal still in the inbox. */
  async load(): Promise<void> {
    this.#take(await this.#read())
  }

  inboxChanged(): void {
    this.#stale = true
    this.#stir()
  }

  stackChanged(): void {
    if (this.signals.length > 0) this.#stir()
  }

  close(): void {
    this.#closed = true
    clearTimeout(this.#alarm)
    this.#pace.close()
  }

  #stir(): void {
    this.#stirred = true
    if (!this.#running) void this.#run()
  }

  async #run(): Promise<void> {
    this.#running = true
    // The engine calls `stackChanged` in the middle of its own work.
    await yieldTurn()
    while (this.#stirred && !this.#closed) {
      this.#stirred = false
      try {
        await this.#clear()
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

  async #clear(): Promise<void> {
    const heard = new Set(this.signals.length > 0 ? this.#charged(() => this.#listener.heard()) : [])
    const done = [...this.#junk, ...this.signals.map(({ id }) => id).filter((id) => heard.has(id))]
    if (done.length === 0) return
    await this.#store.remove(done)
    for (const id of done) this.#junk.delete(id)
    this.signals = this.signals.filter(({ id }) => !heard.has(id))
    this.#stale = true
  }

  async #deliverWhenDue(): Promise<void> {
    const wait = this.#pace.waitMillis(performance.now())
    clearTimeout(this.#alarm)
    if (wait > 0) {
      this.#alarm = setTimeout(() => this.#stir(), wait).unref()
      return
    }
    this.#stale = false
    const letters = await this.#read()
    for (let start = 0; start < letters.length && !this.#closed; start += SLICE) {
      this.#charged(() => {
        this.#take(letters.slice(start, start + SLICE))
        this.#listener.onSignals()
      })
      await yieldTurn()
    }
    if (!this.#closed) this.#pace.afterBatch(letters.length, performance.now())
    this.#stirred ||= this.#junk.size > 0
  }

  /** The letters that are new, oldest first. */
  async #read(): Promise<SignalMessage[]> {
    const entries = new Map((await this.#store.read())?.entries)
    for (const { id } of this.signals) entries.delete(id)
    const letters = messagesIn(entries)
    for (const { id } of letters) entries.delete(id)
    for (const key of entries.keys()) this.#junk.add(key)
    return letters
  }

  #take(letters: readonly SignalMessage[]): void {
    const signals = new Map(this.signals.map((signal) => [signal.id, signal]))
    for (const letter of letters) {
      const signal = toSignal(letter)
      if (signal) signals.set(signal.id, signal)
      else this.#junk.add(letter.id)
    }
    this.signals = [...signals.values()]
  }

  #charged<T>(work: () => T): T {
    const began = performance.now()
    const result = work()
    this.#pace.charge(performance.now() - began)
    return result
  }
}
