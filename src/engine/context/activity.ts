import type { Place } from '../../hot/core/template-error.ts'
import { backoff } from '../../runtime/backoff.ts'
import type { Clock, Random } from '../../runtime/clock.ts'
import type { Instance, Progress, ResourceAction } from '../machine/instance.ts'
import { Failure, isTransient } from '../model/failure.ts'
import type { Wait } from '../model/stack-status.ts'
import type { StackContext } from './stack-context.ts'

/** A service that keeps answering the same request with its own error will not get better. */
const ANSWERED_TRIES = 6
const STEPS_PER_YIELD = 100

/** Runs a job's steps with retries, and knows what each resource is waiting for. All maps are by path. */
export class Activity {
  readonly waits = new Map<string, Wait>()
  /** The errors that are being retried. */
  readonly transientErrors = new Map<string, Failure>()
  /** Where each resource is written in the templates. */
  readonly places = new Map<string, Place>()
  readonly #clock: Clock
  readonly #random: Random
  readonly #onChange: () => void
  #steps = 0
  #yielded: Promise<void> = Promise.resolve()

  constructor({ clock, random, onChange }: Pick<StackContext, 'clock' | 'random' | 'onChange'>) {
    this.#random = random
    this.#clock = clock
    this.#onChange = onChange
  }

  waitingFor(path: string, what: string): void {
    if (this.waits.get(path)?.what !== what) this.waits.set(path, { what, since: this.#clock.now() })
  }

  /** Repeats an idempotent step for as long as the cloud is out of reach, or until `giveUp` aborts. */
  async retry<T>(path: string, giveUp: AbortSignal, step: () => Promise<T>): Promise<T> {
    try {
      for (let failures = 1, answered = 0, mayStillLand = false; ; failures++) {
        try {
          return await step()
        } catch (error) {
          if (!(error instanceof Failure) || giveUp.aborted) throw error
          const { requestId, uncertain = false } = error.details
          const isAnswer = requestId !== undefined || error.details.answered === true
          if (isTransient(error)) {
            if (isAnswer && ++answered >= ANSWERED_TRIES) throw error
            mayStillLand ||= uncertain
          } else {
            // The cloud may have refused a repeat because the lost request has just landed. Another try sees its effect.
            if (!mayStillLand || !isAnswer) throw error
            mayStillLand = false
          }
          this.transientErrors.set(path, error)
          this.#onChange()
          await this.#clock.sleep(backoff(failures, 500, 15_000, this.#random), giveUp)
        }
      }
    } finally {
      if (this.transientErrors.delete(path)) this.#onChange()
    }
  }

  /** Lets other stacks run between steps that do no I/O. */
  yieldToEventLoop(): Promise<void> {
    if (++this.#steps % STEPS_PER_YIELD === 0) {
      this.#yielded = this.#yielded.then(() => this.#clock.yield())
    }
    return this.#yielded
  }
}

/** Gives an instance a new status, with an event. */
export function setResourceStatus(
  { state, clock, activity }: Pick<StackContext, 'state' | 'clock'> & { readonly activity: Activity },
  instance: Instance,
  action: ResourceAction,
  status: Progress,
  reason = '',
  notable = false,
): void {
  const { serial } = state.record
  const now = clock.now()
  const startedAt = instance.timing?.serial === serial ? instance.timing.startedAt : now
  const timing = { serial, startedAt, endedAt: status === 'IN_PROGRESS' ? undefined : now }
  Object.assign(instance, { action, status, reason, timing })
  if (action === 'UPDATE' && status === 'COMPLETE') instance.updatedAt = now
  activity.waits.delete(instance.path)
  state.touch(instance)
  state.addEvent(instance, `${action}_${status}`, reason, notable || status === 'FAILED')
}
