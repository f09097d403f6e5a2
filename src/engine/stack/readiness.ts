import type { OperationContext } from '../context/operation-context.ts'
import type { JobBlock } from '../machine/action.ts'
import { retryTime } from '../machine/next-operation.ts'
import { hasEnded, operationOf, stallOf } from '../machine/stack-record.ts'
import type { DesiredState, InputNotReady } from '../model/desired-state.ts'
import { reportFailure } from '../model/failure-report.ts'
import { Failure } from '../model/failure.ts'
import { type FailureReport, LONG_WAIT, type Readiness } from '../model/stack-status.ts'
import type { State } from '../state/state.ts'

export interface ReadinessReport {
  readonly readiness: Readiness
  readonly failure?: FailureReport
}

interface ReadinessFacts {
  readonly state: State
  readonly desired: DesiredState | undefined
  /** Why the most urgent job is not running. */
  readonly block: JobBlock | undefined
  readonly busy: boolean
  readonly context: OperationContext | undefined
  readonly now: number
}

/** The one place that decides which row of the table of conditions a stack is in. */
export function readinessOf(facts: ReadinessFacts): ReadinessReport {
  const { state, desired, block, busy } = facts
  const { record } = state
  const { failure } = record
  const working = (message: string): ReadinessReport => ({
    readiness: { kind: 'working', reason: 'Progressing', message },
    failure,
  })
  const { writeError: error } = state.writer
  if (error !== undefined) return retrying(`The stack's state cannot be written: ${error}`, failure)
  if (!desired || hasEnded(record)) return working(record.reason ?? 'Starting')
  const notReady = desired.notReady && notReadyReport(desired.notReady)
  if (notReady?.readiness.kind === 'stalled' && desired.notReady?.outlook === undefined) return notReady
  if (block && !(busy && desired.notReady)) return { readiness: block.readiness, failure: block.failure ?? failure }
  if (busy) return { readiness: progressing(facts), failure }
  if (desired.policy.paused) {
    return {
      readiness: { kind: 'needs-person', reason: 'Paused', message: 'spec.paused is set, so nothing starts' },
      failure,
    }
  }
  if (notReady) return { readiness: notReady.readiness, failure: notReady.failure ?? failure }
  const stalled = record.maintenanceStall ?? stallOf(record)
  if (!stalled) return { readiness: { kind: 'done', reason: 'Succeeded', message: record.reason ?? '' } }
  const again = retryTime(record, desired)
  if (again === undefined)
    return { readiness: { kind: 'stalled', reason: stalled.reason, message: stalled.message }, failure }
  return retrying(`${stalled.message} (next try at ${new Date(again).toISOString()})`, failure)
}

function retrying(message: string, failure: FailureReport | undefined): ReadinessReport {
  return { readiness: { kind: 'working', reason: 'ProgressingWithRetry', message }, failure }
}

function notReadyReport({ reason, message, category, outlook }: InputNotReady): ReadinessReport {
  const kind = reason === 'Invalid' ? (category ?? 'Template') : category
  const failure = kind && reportFailure(new Failure(kind, message))
  const canStall = reason === 'SourceNotReady' || reason === 'DependencyNotReady' || reason === 'WaitingForSync'
  if (reason === 'Invalid' || reason === 'DependencyCycle' || (outlook === 'stalled' && canStall))
    return { readiness: { kind: 'stalled', reason, message }, failure }
  return { readiness: { kind: 'working', reason, message }, failure }
}

function progressing({ state: { record }, context, now }: ReadinessFacts): Readiness {
  const operation = operationOf(record)
  if (operation?.waiting.length && !operation.cancelled && !context?.failures.first) {
    const hooks = operation.waiting.slice(0, 5).map(({ path, hook }) => `${hook} of ${path}`)
    return {
      kind: 'needs-person',
      reason: 'AwaitingHook',
      message: `Set heatstack.dev/clear-hook to pass ${hooks.join(', ')}`,
    }
  }
  const message = (operation ? record.reason : undefined) ?? 'Checking the input'
  if (!context) return { kind: 'working', reason: 'Progressing', message }
  for (const [path, error] of context.activity.transientErrors) {
    return { kind: 'working', reason: 'ProgressingWithRetry', message: `${path}: ${error.message}` }
  }
  const [longest] = [...context.activity.waits]
    .filter(([, { since }]) => now - since >= LONG_WAIT)
    .toSorted(([, a], [, b]) => a.since - b.since)
  const wait = longest ? `; ${longest[0]} is waiting for ${longest[1].what}` : ''
  return { kind: 'working', reason: 'Progressing', message: message + wait }
}
