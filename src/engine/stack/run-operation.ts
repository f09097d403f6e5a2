import type { OperationContext } from '../context/operation-context.ts'
import type { JobBlock } from '../machine/action.ts'
import { appliesInput, type OperationSpec, rollbackTarget } from '../machine/operation.ts'
import type { Snapshot } from '../machine/snapshot.ts'
import { isConverged, operationOf } from '../machine/stack-record.ts'
import type { Policy } from '../model/desired-state.ts'
import { reportFailure, summarise } from '../model/failure-report.ts'
import { Failure } from '../model/failure.ts'
import type { FailureReport } from '../model/stack-status.ts'
import { converge, convergeToEmpty } from '../operations/converge.ts'
import { rereadOutputs } from '../operations/outputs.ts'
import { forEachPart, removeSnapshot } from '../operations/snapshots.ts'
import { switchPower } from '../operations/suspend.ts'
import type { State } from '../state/state.ts'
import type { Validated } from '../validate/validate.ts'
import { abandonStack, dropStack } from './abandonment.ts'
import { useEventSinks } from './event-sinks.ts'
import type { Revisions } from './revisions.ts'
import { OperationTimeout } from './timeout.ts'
import { failOperation, recordApplied, startOperation, transition } from './transitions.ts'

const FORCE_MILLIS = 120_000

/** What is left to record once the work is durable. */
type Conclusion = () => void

export function rollsBack(spec: OperationSpec, policy: Policy): boolean {
  return policy.rollbackOnFailure && (appliesInput(spec) || spec.kind === 'replace-unhealthy')
}

/** Carries the running operation as far as it will go. One that is only interrupted stays the running one. */
export async function runOperation(
  context: OperationContext,
  revisions: Revisions,
  policy: () => Policy,
): Promise<JobBlock | void> {
  const { state, clock, operation, cancellation, failures } = context
  const forced = state.record.pending.force === true
  const timeout = forced
    ? new OperationTimeout(context, () => FORCE_MILLIS, 0)
    : new OperationTimeout(context, () => policy().timeoutMillis, operationOf(state.record)?.spentMillis ?? 0)
  const conclusion = await work(context, revisions).catch((error: unknown) => void failures.add(error))
  if (cancellation.causes.has('stopped')) timeout.save()
  await state.flush()
  timeout.stop()
  timeout.save()
  if (operationOf(state.record)?.cancelled || (state.writer.incomplete && operation.kind !== 'delete')) return undefined
  if (conclusion && operation.kind === 'delete' && state.all().length + state.record.snapshots.length > 0 && !forced) {
    return abandonStack(context, 'another stack takes resources from it by spec.moved')
  }
  if (conclusion) {
    conclusion()
    return transition(state, {
      kind: 'operation-succeeded',
      desiredRevision: revisions.current?.revision,
      time: clock.now(),
    })
  }
  if (cancellation.causes.has('superseded') || cancellation.causes.has('stopped')) return undefined
  if (forced) return dropStack(context, 'Deleted by force')
  const failure =
    failures.first ?? timeout.failure ?? reportFailure(new Failure('Internal', 'the operation ended for no reason'))
  if (operation.kind === 'delete') return failDelete(state, failure)
  failOperation(context, failure)
  return !failures.unplanned && rollsBack(operation, policy()) ? rollBack(context, policy()) : undefined
}

/** Gives undefined unless all went well. */
async function work(context: OperationContext, revisions: Revisions): Promise<Conclusion | undefined> {
  const { operation, state } = context
  const nothingMore = (done: boolean): Conclusion | undefined => (done ? (): void => undefined : undefined)
  switch (operation.kind) {
    case 'create':
    case 'update':
    case 'replace-unhealthy':
    case 'correct-drift':
    case 'scale':
      return convergeTo(context, revisions.compile(operation.revision))
    case 'rollback':
      return convergeTo(context, revisions.compileTarget(operation.target))
    case 'restore': {
      const snapshot = requireSnapshot(state, operation.snapshot)
      const conclusion = await convergeTo(context, revisions.compile(operation.revision))
      return conclusion && (await forEachPart(context, snapshot, 'restore')) ? conclusion : undefined
    }
    case 'delete':
      return deleteStack(context)
    case 'suspend':
    case 'resume':
      return (await switchPower(context, operation.kind)) ? refreshOutputs(context, revisions) : undefined
    case 'snapshot':
      return nothingMore(await forEachPart(context, requireSnapshot(state, operation.snapshot), 'take'))
    case 'delete-snapshot': {
      const snapshot = state.record.snapshots.find(({ name }) => name === operation.snapshot)
      return nothingMore(!snapshot || (await removeSnapshot(context, snapshot)))
    }
  }
}

async function deleteStack(context: OperationContext): Promise<Conclusion | undefined> {
  const { state, reservations, activity, cancellation } = context
  await activity.retry('', cancellation.draining, () => reservations.refresh())
  if (reservations.takerOfAll === undefined)
    for (const snapshot of state.record.snapshots) await removeSnapshot(context, snapshot)
  return convergeTo(context, 'empty')
}

function requireSnapshot({ record }: State, name: string): Snapshot {
  const snapshot = record.snapshots.find((each) => each.name === name)
  if (!snapshot) throw new Failure('Internal', `the record of snapshot "${name}" is missing`)
  return snapshot
}

async function convergeTo(context: OperationContext, target: Validated | 'empty'): Promise<Conclusion | undefined> {
  if (target !== 'empty') useEventSinks(context.state, target.eventSinks)
  const outputs = await (target === 'empty' ? convergeToEmpty(context) : converge(context, target))
  return outputs && ((): void => recordApplied(context, context.operation, target, outputs))
}

/** A failed stack keeps its last good outputs. */
async function refreshOutputs(context: OperationContext, revisions: Revisions): Promise<Conclusion> {
  const { state } = context
  const { applied } = state.record
  const readable = isConverged(state.record) && applied !== undefined
  const outputs = readable ? await rereadOutputs(context, revisions.compile(applied).stack) : undefined
  return (): void => outputs && state.setOutputs(outputs)
}

function failDelete(state: State, failure: FailureReport): JobBlock {
  transition(state, { kind: 'delete-failed', failure })
  const message = `Deleting failed and will be tried again. ${summarise(failure)}`
  return { readiness: { kind: 'working', reason: 'ProgressingWithRetry', message }, failure, retry: [2000, 60_000] }
}

/** What `rollbackOnFailure` does after a failure. */
function rollBack(context: OperationContext, { paused, dryRun }: Policy): void {
  const { state, operation } = context
  const { applied, pointOfNoReturn, reason } = state.record
  if (pointOfNoReturn !== undefined) {
    return transition(state, {
      kind: 'rollback-impossible',
      why: `${pointOfNoReturn} and its data are already deleted`,
    })
  }
  const rollback = { target: rollbackTarget(applied), automatic: true }
  // Moves are worked out when an operation starts, which may have to read other stacks.
  if (paused || dryRun || state.record.moves) return state.dispatch({ kind: 'rollback-postponed', rollback })
  const pending = { spec: { kind: 'rollback', ...rollback }, reason: `Rolling back after: ${reason}` } as const
  return startOperation(context, pending, { allowedLosses: operation.allowedLosses && [] })
}
