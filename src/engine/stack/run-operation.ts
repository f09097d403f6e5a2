import type { OperationContext } from '../context/operation-context.ts'
import type { StackContext } from '../context/stack-context.ts'
import type { Policy } from '../model/desired-state.ts'
import { reportFailure, summarise } from '../model/failure-report.ts'
import { Failure } from '../model/failure.ts'
import type { FailureReport } from '../model/stack-status.ts'
import { converge } from '../operations/converge.ts'
import { rereadOutputs } from '../operations/outputs.ts'
import { forEachPart, removeSnapshot } from '../operations/snapshots.ts'
import { switchPower } from '../operations/suspend.ts'
import type { Operation } from '../machine/stack-record.ts'
import { letGo } from './abandonment.ts'
import type { JobBlock } from './blocks.ts'
import type { Compiled, Revisions } from './revisions.ts'
import { arrive, open, setStatus, stall, succeed } from './transitions.ts'

const FORCE_MILLIS = 120_000
const TIMER_STEP = 10_000

export function rollsBack({ kind }: Operation, policy: Policy): boolean {
  return policy.rollbackOnFailure && ['create', 'update', 'mend'].includes(kind)
}

/** Carries the current operation as far as it will go. One that is merely interrupted stays current. */
export async function runOperation(
  context: OperationContext,
  inputs: Revisions,
  policy: () => Policy,
): Promise<JobBlock | void> {
  const { operation, cancellation } = context
  const { state } = context
  const forced = state.record.pending.force === true
  let late: FailureReport | undefined
  const limit = (): number => (forced ? FORCE_MILLIS : policy().timeoutMillis)
  watchTime(context, limit, () => (late = timedOut(context, limit())), forced ? 0 : operation.spentMillis)

  const conclusion = await work(context, inputs).catch((error: unknown) => void context.failures.add(error))
  state.record.progress = context.progress.read()
  if (cancellation.causes.has('stopped')) state.touchRecord()
  await state.flush()
  if (operation.cancelled || (state.writer.incomplete && operation.kind !== 'delete')) return undefined
  if (conclusion) {
    conclusion()
    succeed(context, operation, inputs.current?.revision)
  } else if (cancellation.causes.has('superseded') || cancellation.causes.has('stopped')) return undefined
  else if (forced) letGo(context, 'Deleted by force')
  else {
    const failure =
      context.failures.first ?? late ?? reportFailure(new Failure('Internal', 'the operation ended for no reason'))
    if (operation.kind === 'delete') return failDelete(context, failure)
    stall(context, operation, failure)
    if (!context.failures.unplanned) considerRollback(context, operation, policy())
  }
  return undefined
}

/** Gives what is left to record if all went well. */
async function work(context: OperationContext, inputs: Revisions): Promise<(() => void) | undefined> {
  const { operation } = context
  const { kind } = operation
  const { snapshots } = context.state.record
  const snapshot = snapshots.find(({ name }) => name === operation.snapshot)
  switch (kind) {
    case 'suspend':
    case 'resume':
      return (await switchPower(context, kind)) ? refresh(context, inputs) : undefined
    case 'delete-snapshot':
      return !snapshot || (await removeSnapshot(context, snapshot)) ? (): void => undefined : undefined
    case 'snapshot':
      if (!snapshot) throw new Failure('Internal', `the record of snapshot "${operation.snapshot}" is missing`)
      return (await forEachPart(context, snapshot, 'take'))
        ? (): void => void (snapshot.status = 'COMPLETE')
        : undefined
    case 'delete':
      for (const each of snapshots) await removeSnapshot(context, each)
      return convergeTo(context, undefined)
    case 'rollback':
      // Going back from a first create that failed leaves nothing.
      if (operation.revision === undefined && context.state.record.applied === undefined)
        return convergeTo(context, undefined)
      return convergeTo(context, targetOf(operation, inputs))
    case 'restore': {
      if (!snapshot) throw new Failure('Internal', `the record of snapshot "${operation.snapshot}" is missing`)
      const conclusion = await convergeTo(context, targetOf(operation, inputs))
      return conclusion && (await forEachPart(context, snapshot, 'restore')) ? conclusion : undefined
    }
    case 'create':
    case 'update':
    case 'mend':
    case 'repair':
    case 'scale':
      return convergeTo(context, targetOf(operation, inputs))
    default:
      return kind satisfies never
  }
}

function targetOf({ kind, revision }: Operation, inputs: Revisions): Compiled {
  if (revision === undefined) throw new Failure('Internal', `this ${kind} has no revision to go to`)
  return inputs.compile(revision)
}

async function convergeTo(context: OperationContext, target: Compiled | undefined): Promise<(() => void) | undefined> {
  const outputs = await converge(context, target)
  return outputs && ((): void => arrive(context, context.operation, target, outputs))
}

/** A failed stack keeps its last good outputs. */
async function refresh(context: OperationContext, inputs: Revisions): Promise<() => void> {
  const { state } = context
  const { clean, applied } = state.record
  const outputs =
    clean && applied !== undefined ? await rereadOutputs(context, inputs.compile(applied).stack) : undefined
  return (): void => outputs && state.setOutputs(outputs)
}

/** Time spent waiting for a person does not count, and neither does time in which the operator was not running. */
function watchTime(context: OperationContext, limit: () => number, onLate: () => void, spent = 0): void {
  const { operation, cancellation } = context
  const step = Math.min(limit() - spent, operation.waiting.length > 0 || limit() < 10 * TIMER_STEP ? 250 : TIMER_STEP)
  const began = context.clock.now()
  const waiting = operation.waiting.length > 0
  cancellation.after(step, () => {
    const total = spent + (waiting || operation.waiting.length > 0 ? 0 : context.clock.now() - began)
    operation.spentMillis = total
    // Stored now and then, so that restarts cannot renew the time-out.
    const stride = Math.max(limit() / 20, TIMER_STEP)
    if (Math.floor(total / stride) > Math.floor(spent / stride)) {
      context.state.touchRecord()
      context.state.flushSoon()
    }
    if (total < limit()) return watchTime(context, limit, onLate, total)
    onLate()
    cancellation.cancel('timeout')
  })
}

function timedOut(context: OperationContext, limit: number): FailureReport {
  const working = context.state.all().filter(({ status, kind }) => status === 'IN_PROGRESS' && kind !== 'composite')
  const since = ({ path }: { path: string }): number => context.activity.waits.get(path)?.since ?? Infinity
  const [slowest] = working.toSorted((a, b) => since(a) - since(b))
  const path = slowest?.path ?? [...context.activity.transientErrors.keys()][0]
  const trouble = path === undefined ? undefined : context.activity.transientErrors.get(path)
  const what = path === undefined ? undefined : context.activity.waits.get(path)?.what
  const cause = trouble ? `: ${trouble.message}` : what ? ` while waiting for ${what}` : ''
  const failure = new Failure('Timeout', `timed out after ${Math.round(limit / 1000)} s${cause}`, trouble?.details)
  const place = path === undefined ? undefined : context.activity.places.get(path)
  return reportFailure(failure, { path, type: slowest?.declaredType, place })
}

function failDelete({ state, operation }: OperationContext, failure: FailureReport): JobBlock {
  state.record.failure = failure
  operation.spentMillis = undefined
  setStatus(state, operation, 'FAILED', summarise(failure))
  const message = `Deleting failed and will be tried again. ${summarise(failure)}`
  return { readiness: { kind: 'working', reason: 'ProgressingWithRetry', message }, failure, retry: [2000, 60_000] }
}

function considerRollback(context: StackContext, failed: Operation, policy: Policy): void {
  const { record } = context.state
  if (!record.hold || !rollsBack(failed, policy)) return
  const way = { revision: record.applied, automatic: true }
  if (record.pointOfNoReturn !== undefined) {
    const message = `${record.hold.message}. Not rolled back: ${record.pointOfNoReturn} and its data are already deleted`
    record.hold = { ...record.hold, message }
    setStatus(context.state, failed, 'FAILED', message)
  } else if (policy.paused || policy.dryRun) record.pending.rollback = way
  else
    open(
      context,
      { kind: 'rollback', ...way, allowedLosses: failed.allowedLosses && [] },
      `Rolling back after: ${record.reason}`,
    )
}
