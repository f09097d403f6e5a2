import { setTimeout as sleep } from 'node:timers/promises'
import type { Signal } from '../engine/desire.ts'
import type { InboxStore } from './inbox.ts'
import { lettersIn, toSignal } from './letter.ts'

/** However fast signals come, a stack gets them no more often than this. */
const PACE_MILLIS = 200
const RETRY_MILLIS = 2000

export interface Listener {
  /** `Feed.signals` has something new. */
  onSignals(): void
  /** The ids of the signals whose effects are durable. */
  heard(): readonly string[]
  onError(error: unknown): void
}

/** Brings one stack's inbox to its engine, and takes out of it what the engine has heard. */
export class Feed {
  signals: readonly Signal[] = []
  readonly #store: InboxStore
  readonly #listener: Listener
  readonly #readings = { begun: 0, used: 0 }
  #junk: readonly string[] = []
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
    const reading = ++this.#readings.begun
    const entries = (await this.#store.read())?.entries ?? new Map<string, Buffer>()
    if (reading < this.#readings.used) return
    this.#readings.used = reading
    this.signals = lettersIn(entries).flatMap((letter) => toSignal(letter) ?? [])
    this.#junk = [...entries.keys()].filter((key) => !this.signals.some(({ id }) => id === key))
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
  }

  #stir(): void {
    this.#stirred = true
    if (!this.#running) void this.#run()
  }

  async #run(): Promise<void> {
    this.#running = true
    // The engine calls `stackChanged` in the middle of its own work.
    let pause = 0
    while (this.#stirred) {
      await sleep(pause, undefined, { ref: false })
      if (this.#closed) return
      this.#stirred = false
      try {
        await this.#step()
        await sleep(PACE_MILLIS, undefined, { ref: false })
        pause = 0
      } catch (error) {
        if (!this.#closed) this.#listener.onError(error)
        this.inboxChanged()
        pause = RETRY_MILLIS
      }
    }
    this.#running = false
  }

  async #step(): Promise<void> {
    const heard = new Set(this.#listener.heard())
    const done = [...this.#junk, ...this.signals.map(({ id }) => id).filter((id) => heard.has(id))]
    if (done.length > 0) await this.#store.remove(done)
    else if (!this.#stale) return
    this.#stale = false
    await this.load()
    if (!this.#closed && this.signals.length > 0) this.#listener.onSignals()
  }
}
