import { type FailureLocation, reportFailure } from '../model/failure-report.ts'
import { toFailure, Unplanned } from '../model/failure.ts'
import type { FailureReport } from '../model/stack-status.ts'
import type { State } from '../state/state.ts'
import { type Cancellation, FINISH_MILLIS, Interrupted } from './cancellation.ts'

/** Collects the failures of the running operation, and winds it down after the first. */
export class Failures {
  /** The root cause. */
  first: FailureReport | undefined
  /** A step was refused because the approved plan did not list it. */
  unplanned = false
  readonly #state: State
  readonly #cancellation: Cancellation
  /** Whether a rollback follows a failure, so that nothing is gained by waiting for the other resources. */
  readonly #willRollBack: () => boolean

  constructor(state: State, cancellation: Cancellation, willRollBack: () => boolean) {
    this.#state = state
    this.#cancellation = cancellation
    this.#willRollBack = willRollBack
  }

  /** Gives undefined if the error only says that the work was stopped. */
  add(error: unknown, location: FailureLocation = {}): FailureReport | undefined {
    if (error instanceof Interrupted || this.#cancellation.signal.aborted) return undefined
    const report = reportFailure(toFailure(error), location)
    this.unplanned ||= error instanceof Unplanned
    if (!this.first) {
      this.first = report
      this.#state.dispatch({ kind: 'step-failed', failure: report })
    }
    return report
  }

  /** Starts nothing more, and gives what is under way some time to finish. */
  windDown(): void {
    const cancellation = this.#cancellation
    if (cancellation.draining.aborted) return
    cancellation.drain()
    cancellation.after(this.#willRollBack() ? 0 : FINISH_MILLIS, () => cancellation.cancel('failed'))
  }
}
