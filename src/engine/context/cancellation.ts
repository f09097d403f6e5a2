import { setMaxListeners } from 'node:events'
import type { Clock } from '../../runtime/clock.ts'

/** How long requests in flight may go on, by what stopped the work. Their answers spare a search for what they made. */
const GRACE = { cancelled: 500, stopped: 5000, superseded: 20_000, failed: 20_000, timeout: 20_000, fenced: 0 }

/** How long resources that are under way may go on once no other may start. */
export const FINISH_MILLIS = 30_000

export type Cause = keyof typeof GRACE

export class Interrupted extends Error {
  override readonly name = 'Interrupted'
}

/** An AbortController that thousands of resources may listen to. */
export function broadcast(): AbortController {
  const controller = new AbortController()
  setMaxListeners(0, controller.signal)
  return controller
}

/** Stops one piece of work in up to three stages: start no resource, end the waits, drop the requests in flight. */
export class Cancellation {
  readonly causes = new Set<Cause>()
  readonly #stages = {
    draining: broadcast(),
    signal: broadcast(),
    forceSignal: broadcast(),
    finished: broadcast(),
  }
  readonly draining = this.#stages.draining.signal
  readonly signal = this.#stages.signal.signal
  readonly forceSignal = this.#stages.forceSignal.signal
  /** The work is over, however it ended. */
  readonly finished = this.#stages.finished.signal
  readonly #clock: Clock
  #drainsFirst = false

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Lets what has started run to its end. */
  drain(): void {
    this.#stages.draining.abort(new Interrupted('halted'))
  }

  /** From now on, a user's cancel gives what has started some time to finish. */
  drainBeforeCancel(): void {
    this.#drainsFirst = true
  }

  cancel(cause: Cause): void {
    if (this.causes.has(cause)) return
    this.causes.add(cause)
    const reason = new Interrupted(cause)
    const endWaits = (): void => {
      this.#stages.signal.abort(reason)
      this.after(GRACE[cause], () => this.#stages.forceSignal.abort(reason))
    }
    this.#stages.draining.abort(reason)
    if (cause === 'cancelled' && this.#drainsFirst) this.after(FINISH_MILLIS, endWaits)
    else endWaits()
  }

  /** Runs `action` later, unless the work is over by then. */
  after(millis: number, action: () => void): void {
    this.#clock.sleep(millis, this.finished).then(action, () => undefined)
  }

  finish(): void {
    const reason = new Interrupted('finished')
    for (const stage of Object.values(this.#stages)) stage.abort(reason)
  }
}
