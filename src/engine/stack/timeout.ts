import type { OperationContext } from '../context/operation-context.ts'
import type { Instance } from '../machine/instance.ts'
import { operationOf } from '../machine/stack-record.ts'
import { reportFailure } from '../model/failure-report.ts'
import { Failure } from '../model/failure.ts'
import type { FailureReport } from '../model/stack-status.ts'

const LONG_STEP = 10_000
const SHORT_STEP = 250

/**
 * Cancels the running operation when its time is up. Time spent waiting for a person does not count, and neither does
 * time in which the operator was not running.
 */
export class OperationTimeout {
  /** Set once the time is up. */
  failure: FailureReport | undefined
  #spentMillis: number
  #stopped = false
  readonly #context: OperationContext
  readonly #limit: () => number

  constructor(context: OperationContext, limit: () => number, spentMillis: number) {
    this.#context = context
    this.#limit = limit
    this.#spentMillis = spentMillis
    this.#step()
  }

  /** Records how far the operation has come, so that a restart or new credentials cannot renew its time. */
  save(): void {
    const { state, progress } = this.#context
    state.dispatch({ kind: 'progress-made', progress: progress.read(), spentMillis: this.#spentMillis })
  }

  stop(): void {
    this.#stopped = true
  }

  #step(): void {
    const { state, clock, cancellation } = this.#context
    const isAtHook = (): boolean => Boolean(operationOf(state.record)?.waiting.length)
    const [before, began, wasAtHook] = [this.#spentMillis, clock.now(), isAtHook()]
    const step = wasAtHook || this.#limit() < 10 * LONG_STEP ? SHORT_STEP : LONG_STEP
    cancellation.after(Math.min(this.#limit() - before, step), () => {
      if (this.#stopped) return
      if (!wasAtHook && !isAtHook()) this.#spentMillis += clock.now() - began
      const stride = Math.max(this.#limit() / 20, LONG_STEP)
      if (Math.floor(this.#spentMillis / stride) > Math.floor(before / stride)) {
        this.save()
        state.flushSoon()
      }
      if (this.#spentMillis < this.#limit()) return this.#step()
      this.failure = this.#describe()
      cancellation.cancel('timeout')
    })
  }

  /** Names the resource that has waited longest. */
  #describe(): FailureReport {
    const { state, activity } = this.#context
    const { waits, transientErrors, places } = activity
    const working = state.all().filter(({ status, kind }) => status === 'IN_PROGRESS' && kind !== 'composite')
    const since = ({ path }: Instance): number => waits.get(path)?.since ?? Infinity
    const [slowest] = working.toSorted((a, b) => since(a) - since(b))
    const path = slowest?.path ?? [...transientErrors.keys()][0]
    const error = path === undefined ? undefined : transientErrors.get(path)
    const what = path === undefined ? undefined : waits.get(path)?.what
    const cause = error ? `: ${error.message}` : what ? ` while waiting for ${what}` : ''
    const failure = new Failure(
      'Timeout',
      `timed out after ${Math.round(this.#limit() / 1000)} s${cause}`,
      error?.details,
    )
    return reportFailure(failure, {
      path,
      type: slowest?.declaredType,
      place: path === undefined ? undefined : places.get(path),
    })
  }
}
