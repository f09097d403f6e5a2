import { LRUCache } from 'lru-cache'
import { untilAborted } from './until-aborted.ts'

/** Kept results expire by the same clock as Keystone's tokens. */
const WALL_CLOCK = { now: (): number => Date.now() }

/** Work that several callers wait for. It is stopped only once every one of them has left. */
export class SharedCall<T> {
  readonly #controller = new AbortController()
  readonly #result: Promise<T>
  #waiting = 0

  constructor(work: (signal: AbortSignal) => Promise<T>) {
    this.#result = work(this.#controller.signal)
  }

  get aborted(): boolean {
    return this.#controller.signal.aborted
  }

  async join(signal: AbortSignal): Promise<T> {
    this.#waiting++
    try {
      return await untilAborted(this.#result, signal)
    } finally {
      if (--this.#waiting === 0 && signal.aborted) this.#controller.abort()
    }
  }
}

/** Concurrent calls with one key share their work, and its result for a while. A failure is never kept. */
export class SingleFlight<T> {
  readonly #running = new Map<string, SharedCall<T>>()
  /** Created on first use, since most instances keep nothing. */
  #kept: LRUCache<string, { readonly value: T }> | undefined

  async run(
    key: string,
    keepMillis: number | ((value: T) => number),
    signal: AbortSignal,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    signal.throwIfAborted()
    const kept = this.#kept?.get(key)
    if (kept) return kept.value
    const running = this.#running.get(key)
    if (running && !running.aborted) return running.join(signal)
    const call: SharedCall<T> = new SharedCall((shared) =>
      work(shared)
        .then((value) => this.#keep(key, value, typeof keepMillis === 'number' ? keepMillis : keepMillis(value)))
        .finally(() => this.#running.get(key) === call && this.#running.delete(key)),
    )
    this.#running.set(key, call)
    return call.join(signal)
  }

  #keep(key: string, value: T, millis: number): T {
    if (millis <= 0) return value
    this.#kept ??= new LRUCache({ ttl: millis, ttlAutopurge: true, ttlResolution: 0, perf: WALL_CLOCK })
    this.#kept.set(key, { value }, { ttl: millis })
    return value
  }
}
