import { converge } from './converge.ts'
import type { Policy } from './desire.ts'
import type { Effort } from './effort.ts'
import { reportFailure, summarise } from './failure-report.ts'
import { Failure } from './failure.ts'
import type { Operation } from './head.ts'
import type { Inputs } from './inputs.ts'
import type { Block } from './job.ts'
import { arrive, open, setStatus, stall, succeed } from './outcome.ts'
import { rereadOutputs } from './outputs.ts'
import { switchPower } from './power.ts'
import type { Workshop } from './run.ts'
import { secretsIn } from './secrecy.ts'
import { removeSnapshot, throughSnapshot } from './snapshots.ts'
import type { FailureReport } from './view.ts'

const FORCE_MILLIS = 120_000
const TIMER_STEP = 10_000

export function rollsBack({ kind }: Operation, policy: Policy): boolean {
  return policy.rollbackOnFailure && ['create', 'update', 'mend'].includes(kind)
}

/** Carries the current operation as far as it will go. One that is merely interrupted stays current. */
export async function perform<C>(effort: Effort<C>, inputs: Inputs<C>, policy: () => Policy): Promise<Block | void> {
  const { run, operation, brake } = effort
  const { state, shop } = run
  const forced = state.head.pending.force === true
  let late: FailureReport | undefined
  const limit = (): number => (forced ? FORCE_MILLIS : policy().timeoutMillis)
  watchTime(effort, limit, () => (late = timedOut(effort, limit())))

  const conclusion = await work(effort, inputs).catch((error: unknown) => void effort.fail(error))
  state.head.progress = effort.progress()
  await state.flush()
  if (operation.cancelled) return undefined
  if (conclusion) {
    conclusion()
    succeed(shop, operation, inputs.current?.revision)
  } else if (brake.causes.has('superseded') || brake.causes.has('stopped')) return undefined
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
async function work<C>(effort: Effort<C>, inputs: Inputs<C>): Promise<(() => void) | undefined> {
  const { run, operation } = effort
  const { kind, revision } = operation
  const { snapshots } = run.state.head
  const snapshot = snapshots.find(({ name }) => name === operation.snapshot)
  const nothing = (done: boolean): (() => void) | undefined => (done ? (): void => undefined : undefined)
  if (kind === 'suspend' || kind === 'resume')
    return (await switchPower(effort, kind)) ? refresh(effort, inputs) : undefined
  if (kind === 'delete-snapshot') return nothing(!snapshot || (await removeSnapshot(effort, snapshot)))
  if (kind === 'snapshot' && snapshot) {
    return (await throughSnapshot(effort, snapshot, 'take'))
      ? (): void => void (snapshot.status = 'COMPLETE')
      : undefined
  }
  if (kind === 'delete') for (const each of snapshots) await removeSnapshot(effort, each)
  const target = revision === undefined ? undefined : inputs.compile(revision)
  const outputs = await converge(effort, target)
  if (!outputs || (snapshot && !(await throughSnapshot(effort, snapshot, 'restore')))) return undefined
  return (): void => arrive(run.shop, operation, target, outputs)
}

/** A failed stack keeps its last good outputs. */
async function refresh<C>(effort: Effort<C>, inputs: Inputs<C>): Promise<() => void> {
  const { state } = effort.run
  const { clean, applied } = state.head
  const outputs =
    clean && applied !== undefined ? await rereadOutputs(effort, inputs.compile(applied).stack) : undefined
  return (): void => outputs && state.setOutputs(outputs)
}

/** Time spent waiting for a person does not count, and neither does time in which the operator was not running. */
function watchTime<C>(effort: Effort<C>, limit: () => number, onLate: () => void, spent = 0): void {
  const { run, operation, brake } = effort
  const step = Math.min(limit() - spent, operation.waiting.length > 0 || limit() < 10 * TIMER_STEP ? 250 : TIMER_STEP)
  const began = run.shop.clock.now()
  const waiting = operation.waiting.length > 0
  brake.after(step, () => {
    const total = spent + (waiting || operation.waiting.length > 0 ? 0 : run.shop.clock.now() - began)
    if (total < limit()) return watchTime(effort, limit, onLate, total)
    onLate()
    brake.pull('timeout')
  })
}

function timedOut<C>({ run }: Effort<C>, limit: number): FailureReport {
  const working = run.state.all().filter(({ status, kind }) => status === 'IN_PROGRESS' && kind !== 'composite')
  const since = ({ path }: { path: string }): number => run.waits.get(path)?.since ?? Infinity
  const [slowest] = working.toSorted((a, b) => since(a) - since(b))
  const path = slowest?.path ?? [...run.troubles.keys()][0]
  const trouble = path === undefined ? undefined : run.troubles.get(path)
  const what = path === undefined ? undefined : run.waits.get(path)?.what
  const cause = trouble ? `: ${trouble.message}` : what ? ` while waiting for ${what}` : ''
  const failure = new Failure('Timeout', `timed out after ${Math.round(limit / 1000)} s${cause}`, trouble?.details)
  const place = path === undefined ? undefined : run.places.get(path)
  return reportFailure(failure, {
    path,
    type: slowest?.declaredType,
    place,
    secrets: run.secretsAt(path ?? ''),
  })
}

function failDelete<C>({ run: { state }, operation }: Effort<C>, failure: FailureReport): Block {
  state.head.failure = failure
  setStatus(state, operation, 'FAILED', summarise(failure))
  const message = `Deleting failed and will be tried again. ${summarise(failure)}`
  return { situation: { kind: 'working', reason: 'ProgressingWithRetry', message }, failure, retry: [2000, 60_000] }
}

function considerRollback<C>(shop: Workshop<C>, failed: Operation, policy: Policy): void {
  const { head } = shop.state
  if (!head.hold || !rollsBack(failed, policy)) return
  const way = { revision: head.applied, automatic: true }
  if (head.pointOfNoReturn !== undefined) {
    const message = `${head.hold.message}. Not rolled back: ${head.pointOfNoReturn} and its data are already deleted`
    head.hold = { ...head.hold, message }
    setStatus(shop.state, failed, 'FAILED', message)
  } else if (policy.paused || policy.dryRun) head.pending.rollback = way
  else open(shop, { kind: 'rollback', ...way }, `Rolling back after: ${head.reason}`)
}

/** Ends the stack without deleting what is left of it, and lists that. */
export function letGo<C>({ state }: Workshop<C>, how: string): void {
  const objects = state.all().filter(({ kind, id, intended }) => kind === 'object' && (id !== '' || intended))
  const left = [
    ...objects.map(
      (each) =>
        `${each.path} (${each.type} ${each.id === '' ? `with marker ${each.key}` : secretsIn([each]).scrubWhole(each.id)})`,
    ),
    ...state.head.snapshots.flatMap(({ name, parts }) =>
      parts.map(({ path, token }) => `snapshot ${name} of ${path} (${token})`),
    ),
  ]
  Object.assign(state.head, { operation: undefined, released: true })
  setStatus(
    state,
    { kind: 'delete' },
    'COMPLETE',
    left.length > 0 ? `${how}; left in the cloud: ${left.join(', ')}` : how,
  )
}
