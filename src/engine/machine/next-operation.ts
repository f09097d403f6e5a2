import type { StackContext } from '../context/stack-context.ts'
import type { DesiredState } from '../model/desired-state.ts'
import type { Drift } from '../operations/drift.ts'
import { describeSnapshot } from '../operations/snapshots.ts'
import { converges, type StackRecord } from './stack-record.ts'
import { adoptEntryKey, adoptionKey } from '../steps/adopt.ts'
import type { PendingOperation } from '../stack/preflight.ts'
import type { DesiredRevision } from '../stack/revisions.ts'
import type { OperationSpec } from '../stack/transitions.ts'

export interface Circumstances {
  readonly context: StackContext
  readonly desired: DesiredState
  /** Absent while it is missing or invalid. */
  readonly input: DesiredRevision | undefined
  readonly repairable: Drift['repairable']
}

/** When `retryInterval` next lets a failed stack try again. */
export function retryTime(
  { hold, setback, operation }: StackRecord,
  { policy }: DesiredState<unknown>,
): number | undefined {
  const stalled = hold ?? setback
  const interval = policy.retryIntervalMillis
  return stalled?.retryable && interval !== undefined && !operation ? stalled.since + interval : undefined
}

/** Whether the input is to be applied: it is new, or something asks for it again. */
export function wantsInput(
  { state: { record }, clock }: StackContext,
  desired: DesiredState,
  input: DesiredRevision,
): boolean {
  if (input.key !== record.attempted) return true
  if (record.pending.rollback) return false
  const due = record.hold !== undefined && (retryTime(record, desired) ?? Infinity) <= clock.now()
  return record.pending.retry === true || due || (record.pending.mend === true && goesOnForMarks(record))
}

/** A mark carries an unfinished update on, unless a person has stopped it or the stack is going back. */
export function goesOnForMarks({ operation, clean, hold, rollbackTo }: StackRecord): boolean {
  return operation ? ['create', 'update'].includes(operation.kind) : !clean && hold?.reason === 'Failed' && !rollbackTo
}

/** The operations that would change what the stack consists of. Only new input or a rollback takes over from another. */
export function nextChanges(circumstances: Circumstances): PendingOperation[] {
  const { context, desired, input } = circumstances
  const { operation, plan } = context.state.record
  const { dryRun } = desired.policy
  if (operation && (dryRun || !converges(operation.kind) || operation.kind === 'restore')) return []
  const wanted = input && wantsInput(context, desired, input) ? forward(context, desired, input) : undefined
  // The second runs while the first waits for a person or for the cloud. There is room for only one plan.
  const planned = wanted !== undefined && (dryRun || plan?.subject === wanted.subject)
  const other = operation ? undefined : ((planned ? undefined : requested(context)) ?? unattended(circumstances))
  const proposals = [wanted, other].filter((each) => each !== undefined)
  return proposals.length === 0 && dryRun && input ? [forward(context, desired, input)] : proposals
}

function requested({ state: { record } }: StackContext): PendingOperation | undefined {
  const { pending, applied } = record
  if (pending.rollback) {
    const reason = pending.rollback.automatic ? 'Rolling back after a failure' : 'Rolling back on request'
    return proposal({ kind: 'rollback', ...pending.rollback }, reason, () => (pending.rollback = undefined))
  }
  const [next] = pending.queue
  const snapshot = record.snapshots.find(({ name }) => next?.kind === 'restore' && name === next.snapshot)
  if (snapshot) {
    const opening = { kind: 'restore', revision: snapshot.revision, snapshot: snapshot.name } as const
    return proposal(opening, `Restoring snapshot "${snapshot.name}"`, () => pending.queue.shift())
  }
  if (!pending.mend || !record.clean || applied === undefined) return undefined
  const opening = { kind: 'mend', revision: applied, marks: record.marks } as const
  return proposal(opening, 'Replacing what is marked unhealthy', () => (pending.mend = undefined))
}

/** What needs no approval. */
function unattended({
  context: { state },
  desired: { policy },
  repairable,
}: Circumstances): PendingOperation | undefined {
  const { applied: revision, clean, unscaled } = state.record
  if (policy.dryRun || revision === undefined) return undefined
  // After a failed attempt to scale, the next signal may try again: the revision is still the applied one.
  if ((clean || unscaled) && state.current().some(({ rescale }) => rescale)) {
    return proposal({ kind: 'scale', revision }, 'Scaling on a signal', () => undefined)
  }
  if (policy.drift.mode !== 'Correct' || repairable.length === 0 || !clean) return undefined
  return proposal({ kind: 'repair', revision, drift: repairable }, 'Correcting drift', () => undefined)
}

function proposal(opening: OperationSpec, reason: string, accept: () => unknown): PendingOperation {
  const { kind, revision, snapshot, marks, adopt } = opening
  return { opening, reason, accept, subject: JSON.stringify([kind, revision, snapshot, marks, adopt]) }
}

export function forward(
  { state }: StackContext,
  { policy, adoptData: given = new Map() }: DesiredState,
  { revision, key }: DesiredRevision,
): PendingOperation {
  const { record } = state
  const kind = record.serial === 0 ? 'create' : 'update'
  const adopt = [...policy.adopt].filter(([path, id]) => !record.adopted.includes(adoptionKey(path, id)))
  const used = new Set(record.adopted)
  const heritage = [...given].filter((entry) => entry[0] !== '' && !used.has(adoptEntryKey(state, entry)))
  const reason = `${kind === 'create' ? 'Creating' : 'Updating to'} revision ${revision}`
  return proposal({ kind, revision, adopt, heritage, marks: record.marks }, reason, () => {
    record.attempted = key
    record.pending = { queue: record.pending.queue }
  })
}

/** The next operation that leaves the stack's make-up as it is. */
export function nextMaintenance({ context, desired }: Circumstances): PendingOperation | undefined {
  const { record } = context.state
  const { queue } = record.pending
  const { powerState, dryRun } = desired.policy
  if (record.operation || dryRun) return undefined
  const due = record.setback !== undefined && (retryTime(record, desired) ?? Infinity) <= context.clock.now()
  if (record.power !== powerState && (record.powerAttempted !== powerState || due) && record.applied !== undefined) {
    const [kind, reason] =
      powerState === 'Running' ? (['resume', 'Resuming'] as const) : (['suspend', 'Suspending'] as const)
    return proposal({ kind }, reason, () => Object.assign(record, { power: 'Mixed', powerAttempted: powerState }))
  }
  const [next] = queue
  if (!next) return undefined
  const { kind, snapshot: name } = next
  const found = record.snapshots.find((snapshot) => snapshot.name === name)
  if (kind === 'snapshot') {
    const { applied } = record
    if (applied === undefined || !record.clean) return undefined
    return proposal({ kind, snapshot: name }, `Taking snapshot "${name}"`, () => {
      queue.shift()
      record.snapshots.push(describeSnapshot(context, name, applied))
    })
  }
  if (kind === 'restore') return undefined
  return proposal({ kind, snapshot: name }, `Deleting snapshot "${name}"`, () => {
    if (found) found.status = 'DELETE_IN_PROGRESS'
    record.pending.queue = queue.filter((entry) => entry.snapshot !== name)
  })
}
