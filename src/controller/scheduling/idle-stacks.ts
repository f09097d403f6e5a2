const SWEEP_MILLIS = 1000
/** With more stacks loaded, those that are idle do not get their whole time. */
const CROWD = 100

export interface Unloadable {
  /** When it last did anything, by `performance.now`. */
  readonly activeAt: number
  /** False if it cannot be unloaded now. */
  rest(): boolean
}

/** Unloads the stacks of one worker that have been idle for long enough. */
export class IdleStacks {
  readonly #loaded = new Map<string, Unloadable>()
  readonly #idleMillis: number
  readonly #isQueued: (key: string) => boolean
  #timer: NodeJS.Timeout | undefined

  /** `isQueued` says whether a stack is being reconciled, or is due to be. */
  constructor(idleMillis: number, isQueued: (key: string) => boolean) {
    this.#idleMillis = idleMillis
    this.#isQueued = isQueued
  }

  add(key: string, stack: Unloadable): void {
    this.#loaded.set(key, stack)
    this.#timer ??= setInterval(() => this.#sweep(), SWEEP_MILLIS).unref()
  }

  delete(key: string): void {
    this.#loaded.delete(key)
  }

  #sweep(): void {
    const now = performance.now()
    for (const [key, stack] of this.#loaded) {
      const idleMillis = this.#loaded.size > CROWD ? 0 : this.#idleMillis
      if (now - stack.activeAt >= idleMillis && !this.#isQueued(key) && stack.rest()) this.#loaded.delete(key)
    }
    if (this.#loaded.size > 0) return
    clearInterval(this.#timer)
    this.#timer = undefined
  }
}
