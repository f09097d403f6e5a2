import { letGo } from './abandonment.ts'
import { converge } from '../operations/converge.ts'
import type { Policy } from '../model/desired-state.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { reportFailure, summarise } from '../model/failure-report.ts'
import { Failure } from '../model/failure.ts'
import type { Operation } from '../state/stack-record.ts'
import type { Compiled, Revisions } from './revisions.ts'
import type { JobBlock } from './job.ts'
import { arrive, open, setStatus, stall, succeed } from './transitions.ts'
import { rereadOutputs } from '../operations/outputs.ts'
import { switchPower } from '../operations/suspend.ts'
import type { StackContext } from '../context/job-context.ts'
import { removeSnapshot, throughSnapshot } from '../operations/snapshots.ts'
import type { FailureReport } from '../model/stack-status.ts'

const FORCE_MILLIS = 120_000
const TIMER_STEP = 10_000

export function rollsBack({ kind }: Operation, policy: Policy): boolean {
  return policy.rollbackOnFailure && ['create', 'update', 'mend'].includes(kind)
}

/** Carries the current operation as far as it will go. One that is merely interrupted stays current. */
export async function runOperation<C>(
  effort: OperationContext<C>,
  inputs: Revisions<C>,
  policy: () => Policy,
): Promise<JobBlock | void> {
  const { run, operation, cancellation } = effort
  const { state, shop } = run
  const forced = state.record.pending.force === true
  let late: FailureReport | undefined
  const limit = (): number => (forced ? FORCE_MILLIS : policy().timeoutMillis)
  watchTime(effort, limit, () => (late = timedOut(effort, limit())), forced ? 0 : operation.spentMillis)

  const conclusion = await work(effort, inputs).catch((error: unknown) => void effort.fail(error))
  state.record.progress = effort.progress()
  if (cancellation.causes.has('stopped')) state.touchRecord()
  await state.flush()
  if (operation.cancelled || (state.writer.incomplete && operation.kind !== 'delete')) return undefined
  if (conclusion) {
    conclusion()
    succeed(shop, operation, inputs.current?.revision)
  } else if (cancellation.causes.has('superseded') || cancellation.causes.has('stopped')) return undefined
  else if (forced) letGo(shop, 'Deleted by force')
  else {
    const failure =
      effort.failure ?? late ?? reportFailure(new Failure('Internal', 'the operation ended for no reason'))
    if (operation.kind === 'delete') return failDelete(effort, failure)
    stall(shop, operation, failure)
    if (!effort.unplanned) considerRollback(shop, operation, policy())
  }
  return undefined
}

/** Gives what is left to record if all went well. */
async function work<C>(effort: OperationContext<C>, inputs: Revisions<C>): Promise<(() => void) | undefined> {
  const { run, operation } = effort
  const { kind } = operation
  const { snapshots } = run.state.record
  const snapshot = snapshots.find(({ name }) => name === operation.snapshot)
  switch (kind) {
    case 'suspend':
    case 'resume':
      return (await switchPower(effort, kind)) ? refresh(effort, inputs) : undefined
    case 'delete-snapshot':
      return !snapshot || (await removeSnapshot(effort, snapshot)) ? (): void => undefined : undefined
    case 'snapshot':
      if (!snapshot) throw new Failure('Internal', `the record of snapshot "${operation.snapshot}" is missing`)
      return (await throughSnapshot(effort, snapshot, 'take'))
        ? (): void => void (snapshot.status = 'COMPLETE')
        : undefined
    case 'delete':
      for (const each of snapshots) await removeSnapshot(effort, each)
      return convergeTo(effort, undefined)
    case 'rollback':
      // Going back from a first create that failed leaves nothing.
      if (operation.revision === undefined && run.state.record.applied === undefined)
        return convergeTo(effort, undefined)
      return convergeTo(effort, targetOf(operation, inputs))
    case 'restore': {
      if (!snapshot) throw new Failure('Internal', `the record of snapshot "${operation.snapshot}" is missing`)
      const conclusion = await convergeTo(effort, targetOf(operation, inputs))
      return conclusion && (await throughSnapshot(effort, snapshot, 'restore')) ? conclusion : undefined
    }
    case 'create':
    case 'update':
    case 'mend':
    case 'repair':
    case 'scale':
      return convergeTo(effort, targetOf(operation, inputs))
    default:
      return kind satisfies never
  }
}

function targetOf<C>({ kind, revision }: Operation, inputs: Revisions<C>): Compiled {
  if (revision === undefined) throw new Failure('Internal', `this ${kind} has no revision to go to`)
  return inputs.compile(revision)
}

async function convergeTo<C>(
  effort: OperationContext<C>,
  target: Compiled | undefined,
): Promise<(() => void) | undefined> {
  const outputs = await converge(effort, target)
  return outputs && ((): void => arrive(effort.run.shop, effort.operation, target, outputs))
}

/** A failed stack keeps its last good outputs. */
async function refresh<C>(effort: OperationContext<C>, inputs: Revisions<C>): Promise<() => void> {
  const { state } = effort.run
  const { clean, applied } = state.record
  const outputs =
    clean && applied !== undefined ? await rereadOutputs(effort, inputs.compile(applied).stack) : undefined
  return (): void => outputs && state.setOutputs(outputs)
}

/** Time spent waiting for a person does not count, and neither does time in which the operator was not running. */
function watchTime<C>(effort: OperationContext<C>, limit: () => number, onLate: () => void, spent = 0): void {
  const { run, operation, cancellation } = effort
  const step = Math.min(limit() - spent, operation.waiting.length > 0 || limit() < 10 * TIMER_STEP ? 250 : TIMER_STEP)
  const began = run.shop.clock.now()
  const waiting = operation.waiting.length > 0
  cancellation.after(step, () => {
    const total = spent + (waiting || operation.waiting.length > 0 ? 0 : run.shop.clock.now() - began)
    operation.spentMillis = total
    // Stored now and then, so that restarts cannot renew the time-out.
    const stride = Math.max(limit() / 20, TIMER_STEP)
    if (Math.floor(total / stride) > Math.floor(spent / stride)) {
      run.state.touchRecord()
      run.state.flushSoon()
    }
    if (total < limit()) return watchTime(effort, limit, onLate, total)
    onLate()
    cancellation.cancel('timeout')
  })
}

function timedOut<C>({ run }: OperationContext<C>, limit: number): FailureReport {
  const working = run.state.all().filter(({ status, kind }) => status === 'IN_PROGRESS' && kind !== 'composite')
  const since = ({ path }: { path: string }): number => run.waits.get(path)?.since ?? Infinity
  const [slowest] = working.toSorted((a, b) => since(a) - since(b))
  const path = slowest?.path ?? [...run.troubles.keys()][0]
  const trouble = path === undefined ? undefined : run.troubles.get(path)
  const what = path === undefined ? undefined : run.waits.get(path)?.what
  const cause = trouble ? `: ${trouble.message}` : what ? ` while waiting for ${what}` : ''
  const failure = new Failure('Timeout', `timed out after ${Math.round(limit / 1000)} s${cause}`, trouble?.details)
  const place = path === undefined ? undefined : run.places.get(path)
  return reportFailure(failure, { path, type: slowest?.declaredType, place })
}

function failDelete<C>({ run: { state }, operation }: OperationContext<C>, failure: FailureReport): JobBlock {
  state.record.failure = failure
  operation.spentMillis = undefined
  setStatus(state, operation, 'FAILED', summarise(failure))
  const message = `Deleting failed and will be tried again. ${summarise(failure)}`
  return { readiness: { kind: 'working', reason: 'ProgressingWithRetry', message }, failure, retry: [2000, 60_000] }
}

function considerRollback<C>(shop: StackContext<C>, failed: Operation, policy: Policy): void {
  const { record } = shop.state
  if (!record.hold || !rollsBack(failed, policy)) return
  const way = { revision: record.applied, automatic: true }
  if (record.pointOfNoReturn !== undefined) {
    const message = `${record.hold.message}. Not rolled back: ${record.pointOfNoReturn} and its data are already deleted`
    record.hold = { ...record.hold, message }
    setStatus(shop.state, failed, 'FAILED', message)
  } else if (policy.paused || policy.dryRun) record.pending.rollback = way
  else
    open(
      shop,
      { kind: 'rollback', ...way, allowedLosses: failed.allowedLosses && [] },
      `Rolling back after: ${record.reason}`,
    )
}
