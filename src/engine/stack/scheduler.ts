import { once } from 'node:events'
import { backoff } from '../../runtime/backoff.ts'
import { Cancellation, Interrupted } from '../context/cancellation.ts'
import { type Action, type BlockedAction, isBackground, isSameAction, type JobBlock } from '../machine/action.ts'
import { retryTime } from '../machine/next-operation.ts'
import { next, pendingSubjects } from '../machine/next.ts'
import { hasEnded, operationOf } from '../machine/stack-record.ts'
import { LONG_WAIT } from '../model/stack-status.ts'
import { blockOf } from './blocks.ts'
import { factsOf, type LiveStack } from './facts.ts'
import type { Slot } from './options.ts'
import { runAction } from './run-action.ts'

/** What the scheduler needs from the stack that it runs. */
export interface SchedulerHost {
  readonly acquireSlot: (() => Slot) | undefined
  /** Makes all changes durable, and shows them. */
  commit(): Promise<void>
  /** The same after a job, with the clean-up that is then due. */
  commitJob(): Promise<void>
  /** The state could not be written, and never will be. */
  fail(error: unknown): void
}

interface Job {
  readonly action: Action
  readonly cancellation: Cancellation
  readonly ended: Promise<void>
}

/** Runs what `next` chooses, one job at a time, and stops a job when `next` chooses another. */
export class Scheduler {
  /** Why the most urgent action is not running. */
  block: JobBlock | undefined
  /** An action that shows in the conditions is running, or waits for a background one to stop. */
  busy = false
  readonly #stack: LiveStack
  readonly #host: SchedulerHost
  #job: Job | undefined
  #blocked: readonly BlockedAction[] = []
  #slot: Slot | undefined
  #timer = new AbortController()
  #dueAt = Infinity
  #stopped = false

  constructor(stack: LiveStack, host: SchedulerHost) {
    this.#stack = stack
    this.#host = host
  }

  /** When it next has something to do by itself. Undefined while an action runs or is blocked. */
  get idleUntil(): number | undefined {
    return this.#job || this.block || this.#blocked.length > 0 ? undefined : this.#dueAt
  }

  /** Call whenever anything may have changed. */
  schedule(): void {
    const { context, desired, revisions } = this.#stack
    const { state } = context
    if (this.#stopped || (state.writer.deleting && !desired.deleting)) return
    const facts = factsOf(this.#stack)
    const job = this.#job
    const { action, block, wanted } = next(state.record, desired, facts, {
      running: job?.action,
      blocked: this.#blocked,
    })
    this.block = block
    const { plan } = state.record
    if (plan && !pendingSubjects(state.record, desired, facts).includes(plan.subject)) {
      state.dispatch({ kind: 'plan-set', plan: undefined })
    }
    if (!job) {
      this.#blocked = this.#blocked.filter((blocked) => wanted.some((each) => isSameAction(each, blocked.action)))
      if (action) this.#start(action)
      else revisions.release()
      if (!action || isBackground(action)) this.#releaseSlot()
    } else if (!isSameAction(action, job.action)) {
      job.cancellation.cancel(operationOf(state.record)?.cancelled ? 'cancelled' : 'superseded')
    }
    this.busy = [this.#job?.action, action].some((each) => each && !isBackground(each))
    this.#setTimer(facts.now)
    context.onChange()
  }

  /** Lets blocked actions, by default all, be tried again at once. */
  unblock(chooses: (action: Action) => boolean = () => true): void {
    this.#blocked = this.#blocked.filter(({ action }) => !chooses(action))
  }

  interrupt(): void {
    this.#job?.cancellation.cancel('superseded')
  }

  /** Starts nothing more. Resolves when the running job has ended. */
  async stop(cause: 'stopped' | 'fenced'): Promise<void> {
    this.#stopped = true
    this.#timer.abort()
    this.#releaseSlot()
    this.#job?.cancellation.cancel(cause)
    await this.#job?.ended
  }

  #start(action: Action): void {
    const cancellation = new Cancellation(this.#stack.context.clock)
    const ended = this.#run(action, cancellation).then(
      () => {
        this.#job = undefined
        this.schedule()
      },
      (error: unknown) => this.#host.fail(error),
    )
    this.#job = { action, cancellation, ended: ended.finally(() => cancellation.finish()) }
  }

  async #run(action: Action, cancellation: Cancellation): Promise<void> {
    const { signal } = cancellation
    const slot = action.kind === 'start' || action.kind === 'run' ? this.#takeSlot() : undefined
    const { fresh, record } = this.#stack.context.state
    // A new stack's record shares a write with its first operation. Until that is stored, nothing is made.
    await (action.kind === 'start' && fresh && record.serial === 0 ? undefined : this.#host.commit())
    let block: JobBlock | void = undefined
    try {
      if (slot && !signal.aborted) await Promise.race([slot, once(signal, 'abort')])
      if (!signal.aborted) block = await runAction(this.#stack, action, cancellation)
    } catch (error) {
      if (!(error instanceof Interrupted) && !signal.aborted) block = blockOf(error)
    }
    const before = this.#blocked.find((blocked) => isSameAction(blocked.action, action))
    this.#blocked = this.#blocked.filter((blocked) => blocked !== before)
    if (block) this.#addBlock(action, block, before)
    await this.#host.commitJob()
  }

  #addBlock(action: Action, block: JobBlock, before: BlockedAction | undefined): void {
    const { state, clock } = this.#stack.context
    const failures = (before?.failures ?? 0) + 1
    const until = block.retry ? clock.now() + backoff(failures, ...block.retry) : Infinity
    this.#blocked = [...this.#blocked, { action, block, failures, until }]
    const { reason, message } = block.readiness
    if (block.failure && block.failure !== state.record.failure && before?.block.readiness.message !== message) {
      state.addEvent('', reason === 'Invalid' || block.yields ? 'VALIDATE_FAILED' : 'CONNECT_FAILED', message, true)
    }
  }

  /** Undefined if there is no need to wait. A stack that waits keeps no parsed templates in memory. */
  #takeSlot(): Promise<void> | undefined {
    if (this.#slot) return this.#slot.given
    this.#slot = this.#host.acquireSlot?.()
    if (this.#slot?.given) this.#stack.revisions.release()
    return this.#slot?.given
  }

  #releaseSlot(): void {
    this.#slot?.leave()
    this.#slot = undefined
  }

  /** `now` was read before `next` was asked, so that what has fallen due since then still gets a timer. */
  #setTimer(now: number): void {
    const { context, desired, resync } = this.#stack
    const { clock, state } = context
    // While a job runs, the timer only refreshes what the view says about long waits.
    const times: (number | undefined)[] = this.#job ? [now + LONG_WAIT / 2] : this.#blocked.map(({ until }) => until)
    if (!this.#job && !desired.deleting && !hasEnded(state.record)) {
      times.push(retryTime(state.record, desired), ...resync.dueTimes(desired))
    }
    const first = Math.min(...times.filter((time) => time !== undefined).filter((time) => time > now))
    this.#dueAt = first
    this.#timer.abort('set again')
    this.#timer = new AbortController()
    if (first === Infinity) return
    clock.sleep(first - clock.now(), this.#timer.signal).then(
      () => this.schedule(),
      () => undefined,
    )
  }
}
