/** About 60 ms of work: a template of 200 KB, or a group of a thousand. */
const STEPS = 200_000

/** Ends work that would keep the main thread too long. It is nobody's fault, and is never reported. */
export class TooCostly extends Error {
  override readonly name = 'TooCostly'
}

/** Counts the steps of one stack's work in each pass of the event loop. */
export class Stint {
  /** Once set, it stays. */
  overrun = false
  readonly #onOverrun: () => void
  #steps = 0

  constructor(onOverrun: () => void) {
    this.#onOverrun = onOverrun
  }

  readonly toll = (steps: number): void => {
    if (this.#steps === 0 && steps > 0) setImmediate(() => (this.#steps = 0))
    this.#steps += steps
    if (this.#steps > STEPS && !this.overrun) {
      this.overrun = true
      this.#onOverrun()
    }
    if (this.overrun) throw new TooCostly('this stack needs a thread of its own')
  }
}
