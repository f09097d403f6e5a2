import { describeFound, describeLostValues } from '../graph/found-objects.ts'
import { pendingSubjects } from '../machine/next.ts'
import { appliesInput, rollbackTarget } from '../machine/operation.ts'
import { isConverged, operationOf, type SnapshotRequest, stallOf, type StoredPlan } from '../machine/stack-record.ts'
import type { State } from '../state/state.ts'
import { accepted, ignored, refused, type Reply, withoutToken } from './answers.ts'
import { factsOf, type LiveStack } from './facts.ts'
import { transition, withdrawMarks } from './transitions.ts'

function subjectsWaiting(stack: LiveStack): string[] {
  return pendingSubjects(stack.context.state.record, stack.desired, factsOf(stack))
}

export function cancel(stack: LiveStack): Reply {
  const { context, desired, revisions } = stack
  const { state, clock } = context
  const { record } = state
  const running = operationOf(record) !== undefined
  const awaited = desired.notReady !== undefined && desired.notReady.reason !== 'Invalid'
  const waiting =
    awaited || subjectsWaiting(stack).length > 0 || record.pending.queue.length > 0 || stallOf(record)?.retryable
  if (!running && !waiting && record.unhealthy.length === 0) return ignored('Nothing is running')
  withdrawMarks(state)
  const awaitedGeneration = awaited ? desired.generation : undefined
  state.dispatch({ kind: 'cancel-requested', input: revisions.current, awaitedGeneration, time: clock.now() })
  return accepted(running ? 'Cancelling the operation' : 'What was waiting to start will not')
}

export function rollback(stack: LiveStack): Reply {
  const { state } = stack.context
  const { record } = state
  // There is nothing to go back from, and the first operation must be the create, which searches the cloud.
  if (record.serial === 0) return cancel(stack)
  const [operation, stall, input] = [operationOf(record), stallOf(record), stack.revisions.current]
  const isRunning = operation?.kind === 'rollback' && !operation.cancelled
  if (isRunning || (isConverged(record) && stall && record.rollbackTo)) {
    state.dispatch({ kind: 'rollback-confirmed' })
    withdrawMarks(state)
    return ignored(isRunning ? 'A rollback is running already' : 'The stack is rolled back already')
  }
  // A revision that is invalid, or has not begun, is the one to back away from.
  const healthy = isConverged(record) && !stall && input?.revision === record.applied
  if (healthy && record.previous === undefined) return refused('There is no earlier good revision to go back to')
  withdrawMarks(state)
  const target = record.rollbackTo ?? rollbackTarget(healthy ? record.previous : record.applied)
  state.dispatch({ kind: 'rollback-requested', target, inputKey: input?.key })
  return accepted('Rolling back')
}

export function retry({ context: { state }, desired }: LiveStack): Reply {
  const operation = operationOf(state.record)
  const running = operation?.cancelled ? undefined : operation
  if (running?.kind === 'delete') transition(state, { kind: 'delete-retried' })
  if (desired.deleting) return accepted('Trying the deletion again')
  state.dispatch({ kind: 'refetch-requested' })
  if (appliesInput(running) && !state.record.failure) return accepted('The stack is converging already')
  state.dispatch({ kind: 'retry-requested' })
  return accepted('Converging again')
}

/** Unlike a retry, it starts an update in the place of one that is running. */
export function update(state: State, value: string): Reply {
  const compares = withoutToken(value) === 'compare'
  state.dispatch({ kind: 'refetch-requested' })
  state.dispatch({ kind: 'update-requested', update: compares ? 'compare' : 'plain' })
  return accepted(compares ? 'Comparing with the cloud, and updating' : 'Updating')
}

export function approve(stack: LiveStack, value: string): Reply {
  const { state } = stack.context
  const { plan } = state.record
  if (!plan || !subjectsWaiting(stack).includes(plan.subject)) return refused('No such plan is awaiting approval')
  if (plan.id !== value.trim()) return refused(`The plan that is awaiting approval is ${plan.id}`)
  if (stack.desired.policy.dryRun) {
    // The id is used up, so the plan needs a new one.
    state.dispatch({ kind: 'plan-set', plan: undefined })
    return refused('spec.dryRun is set, so nothing is applied')
  }
  state.dispatch({ kind: 'plan-approved' })
  return accepted(`Applying plan ${plan.id}`)
}

const SNAPSHOT_VERBS = { snapshot: 'Taking', restore: 'Restoring', 'delete-snapshot': 'Deleting' }

/** There is room for one plan, so a restore could not be planned beside this one. */
function planOfUpdate(stack: LiveStack): StoredPlan | undefined {
  const { plan } = stack.context.state.record
  return plan?.ofInput && !plan.approved && subjectsWaiting(stack).includes(plan.subject) ? plan : undefined
}

export function queueSnapshotRequest(stack: LiveStack, kind: SnapshotRequest['kind'], value: string): Reply {
  const { state } = stack.context
  const { record } = state
  const name = withoutToken(value)
  const found = record.snapshots.find((snapshot) => snapshot.name === name)
  const queued = record.pending.queue.some((entry) => entry.kind === 'snapshot' && entry.snapshot === name)
  if (name === '') return refused('The value must begin with the name of the snapshot')
  if (kind === 'snapshot' && (found || queued)) return refused(`There is a snapshot "${name}" already`)
  if (kind === 'snapshot' && (!isConverged(record) || record.applied === undefined)) {
    return refused('Only a stack whose last operation completed can have a snapshot taken')
  }
  if (kind !== 'snapshot' && !found) return refused(`There is no snapshot "${name}"`)
  if (kind === 'restore' && found?.status !== 'COMPLETE') return refused(`Snapshot "${name}" is not complete`)
  const plan = kind === 'restore' && planOfUpdate(stack)
  if (plan) return refused(`An update is waiting with plan ${plan.id}. Approve, revert or cancel it first`)
  state.dispatch({ kind: 'snapshot-requested', request: { kind, snapshot: name } })
  return accepted(`${SNAPSHOT_VERBS[kind]} snapshot "${name}"`)
}

export function forceDelete({ context: { state }, desired }: LiveStack): Reply {
  if (!desired.deleting) return refused('The stack is not being deleted')
  state.dispatch({ kind: 'force-requested' })
  return accepted('Deleting what can be deleted, then letting go')
}

export function chooseRecovery(state: State, choice: 'claim' | 'start-over', value: string): Reply {
  const { found, serial, stackId, owner = value } = state.record
  if (serial > 0) {
    const claimed = choice === 'claim' && value === owner
    return claimed ? accepted('This HeatStack is in charge of its state.') : ignored('This HeatStack has its state')
  }
  if (value !== owner && value !== stackId) return refused(`The value must be this HeatStack's uid, ${owner}`)
  state.dispatch({ kind: 'recovery-chosen', choice })
  if (choice === 'start-over')
    return accepted(found ? `Building anew, and leaving ${describeFound(found.objects)}` : 'Building anew')
  const lost = found?.lostValues.length ? `; ${describeLostValues(found.lostValues)}` : ''
  return accepted(`Taking back the objects that a stack of this name made${lost}`)
}
