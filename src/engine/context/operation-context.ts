import type { Hook } from '../../hot/core/definition.ts'
import { type Cancellation, Interrupted } from './cancellation.ts'
import { type FailureLocation, reportFailure } from '../model/failure-report.ts'
import { Forbidden, toFailure, Unplanned } from '../model/failure.ts'
import type { Operation } from '../state/stack-record.ts'
import type { Action, Instance } from '../state/instance.ts'
import { isWithin } from '../model/path.ts'
import type { JobContext } from './job-context.ts'
import type { FailureReport, PlannedChange } from '../model/stack-status.ts'

/** How long resources that are under way may go on after another has failed. */
const PATIENCE = 30_000

const COVERED_BY: Partial<Record<PlannedChange['action'], readonly PlannedChange['action'][]>> = {
  Rebuild: ['Rebuild', 'Replace'],
  Replace: ['Replace'],
  Delete: ['Delete', 'Replace'],
}

/** The running operation, as its steps see it. */
export class OperationContext<C> {
  readonly run: JobContext<C>
  readonly operation: Operation
  readonly cancellation: Cancellation
  /** The first, and so the root cause. */
  failure: FailureReport | undefined
  /** A step was refused because the plan did not list it. */
  unplanned = false
  progress: () => { done: number; total: number } = () => this.run.state.record.progress
  /** Whether a failure is followed by a rollback, so that nothing is gained by waiting for the rest. */
  private readonly willRollBack: () => boolean
  private permitted: Map<string, (readonly [string, PlannedChange['action']])[]> | undefined

  constructor(run: JobContext<C>, operation: Operation, cancellation: Cancellation, willRollBack: () => boolean) {
    this.run = run
    this.operation = operation
    this.cancellation = cancellation
    this.willRollBack = willRollBack
  }

  /** Records a failure. Undefined if the error only says that the work was stopped. */
  fail(error: unknown, location: FailureLocation = {}): FailureReport | undefined {
    if (error instanceof Interrupted || this.cancellation.signal.aborted) return undefined
    const report = reportFailure(toFailure(error), location)
    this.unplanned ||= error instanceof Unplanned
    if (!this.failure) {
      this.failure = report
      const { state } = this.run
      // The failure that caused a rollback stays the root cause.
      if (this.operation.kind !== 'rollback' || !state.record.failure) state.record.failure = report
      state.touchRecord()
    }
    return report
  }

  /** Fails an instance that a hook was working on. */
  failInstance(instance: Instance, error: unknown, action: Action = instance.action): void {
    const report = this.fail(error, { path: instance.path, type: instance.declaredType })
    if (report && !(error instanceof Forbidden)) this.run.transition(instance, action, 'FAILED', report.message)
  }

  /** Starts nothing more, and gives what is under way a while to finish. */
  windDown(): void {
    if (this.cancellation.draining.aborted) return
    this.cancellation.drain()
    this.cancellation.after(this.willRollBack() ? 0 : PATIENCE, () => this.cancellation.cancel('failed'))
  }

  /** An update that `destroys` something must be listed like a destructive step. */
  permit(path: string, action: PlannedChange['action'], destroys = false): void {
    const { permit } = this.operation
    const covering = COVERED_BY[action]
    if (!permit || (!covering && !destroys && !permit.strict) || permit.open.some((open) => isWithin(path, open)))
      return
    this.permitted ??= Map.groupBy(permit.changes, ([listed]) => listed)
    if (this.permitted.get(path)?.some(([, listed]) => covering?.includes(listed) ?? true)) return
    throw new Unplanned(`the plan did not list "${action}" for this resource`)
  }

  /** Waits until a person clears the hook, if the resource has it. */
  async passHook(path: string, hooks: readonly Hook[], hook: Hook): Promise<void> {
    const { operation, run } = this
    const cleared = (): boolean => operation.cleared.includes(`${hook} ${path}`)
    if (!hooks.includes(hook) || cleared() || operation.kind === 'rollback' || run.state.record.pending.force) return
    if (!operation.waiting.some((waiting) => waiting.path === path && waiting.hook === hook)) {
      operation.waiting.push({ path, hook })
      run.state.addEvent(path, 'HOOK_WAITING', `waiting for its ${hook} hook to be cleared`, true)
      run.state.touchRecord()
      run.state.flushSoon()
    }
    while (!cleared()) await run.shop.notifier.wait(this.cancellation.draining)
  }

  /** The operation has adopted an object that a stack had marked. */
  tookBack(): void {
    this.operation.tookBack = true
    this.run.state.touchRecord()
  }

  note(text: string): void {
    if (this.operation.notes.includes(text)) return
    this.operation.notes.push(text)
    this.run.state.touchRecord()
  }
}
