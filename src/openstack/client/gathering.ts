import { setTimeout } from 'node:timers/promises'

/** Long enough for the polls, or the stacks, that wake on one tick. */
const TICK_MILLIS = 4
/** A steady stream of callers delays a call by no more than this many times their `gatherMillis`. */
const MAX_EXTENSIONS = 6

/** The time during which callers can still join a shared call. */
export class Gathering {
  readonly #quietMillis: number | undefined
  #joinedAt = performance.now()

  /** Without `quietMillis` it lasts one tick. With it, it lasts until nobody has joined for that long. */
  constructor(quietMillis: number | undefined) {
    this.#quietMillis = quietMillis
  }

  join(): void {
    this.#joinedAt = performance.now()
  }

  /** It also ends, without an error, when the signal says that all callers have left. */
  async end(signal: AbortSignal): Promise<void> {
    const quiet = this.#quietMillis
    if (quiet === undefined) return setTimeout(TICK_MILLIS)
    const latest = performance.now() + quiet * MAX_EXTENSIONS
    for (let left = quiet; left > 0 && !signal.aborted;) {
      await setTimeout(left, undefined, { signal }).catch(() => undefined)
      left = Math.min(this.#joinedAt + quiet, latest) - performance.now()
    }
  }
}
