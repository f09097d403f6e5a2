import { adoptionKey, heritageKey } from '../steps/adopt.ts'
import type { Desire } from '../model/desired-state.ts'
import type { Drift } from '../operations/drift.ts'
import { converges, type Head } from '../state/stack-record.ts'
import type { Input } from './revisions.ts'
import type { Opening } from './transitions.ts'
import type { Proposal } from './preflight.ts'
import type { Workshop } from '../context/job-context.ts'
import { describeSnapshot } from '../operations/snapshots.ts'

export interface Circumstances<C> {
  readonly shop: Workshop<C>
  readonly desire: Desire<C>
  /** Absent while it is missing or invalid. */
  readonly input: Input | undefined
  readonly repairable: Drift['repairable']
}

/** When `retryInterval` next lets a failed stack try again. */
export function retryTime({ hold, setback, operation }: Head, { policy }: Desire<unknown>): number | undefined {
  const stalled = hold ?? setback
  const interval = policy.retryIntervalMillis
  return stalled?.retryable && interval !== undefined && !operation ? stalled.since + interval : undefined
}

/** Whether the input is to be applied: it is new, or something asks for it again. */
export function wantsInput<C>({ state: { head }, clock }: Workshop<C>, desire: Desire<C>, input: Input): boolean {
  if (input.key !== head.attempted) return true
  if (head.pending.rollback) return false
  const due = head.hold !== undefined && (retryTime(head, desire) ?? Infinity) <= clock.now()
  return head.pending.retry === true || due || (head.pending.mend === true && goesOnForMarks(head))
}

/** A mark carries an unfinished update on, unless a person has stopped it or the stack is going back. */
export function goesOnForMarks({ operation, clean, hold, rollbackTo }: Head): boolean {
  return operation ? ['create', 'update'].includes(operation.kind) : !clean && hold?.reason === 'Failed' && !rollbackTo
}

/** The operations that would change what the stack consists of. Only new input or a rollback takes over from another. */
export function proposeChanges<C>(circumstances: Circumstances<C>): Proposal[] {
  const { shop, desire, input } = circumstances
  const { operation, plan } = shop.state.head
  const { dryRun } = desire.policy
  if (operation && (dryRun || !converges(operation.kind) || operation.kind === 'restore')) return []
  const wanted = input && wantsInput(shop, desire, input) ? forward(shop, desire, input) : undefined
  // The second runs while the first waits for a person or for the cloud. There is room for only one plan.
  const planned = wanted !== undefined && (dryRun || plan?.subject === wanted.subject)
  const other = operation ? undefined : ((planned ? undefined : requested(shop)) ?? unattended(circumstances))
  const proposals = [wanted, other].filter((each) => each !== undefined)
  return proposals.length === 0 && dryRun && input ? [forward(shop, desire, input)] : proposals
}

function requested<C>({ state: { head } }: Workshop<C>): Proposal | undefined {
  const { pending, applied } = head
  if (pending.rollback) {
    const reason = pending.rollback.automatic ? 'Rolling back after a failure' : 'Rolling back on request'
    return proposal({ kind: 'rollback', ...pending.rollback }, reason, () => (pending.rollback = undefined))
  }
  const [next] = pending.queue
  const snapshot = head.snapshots.find(({ name }) => next?.kind === 'restore' && name === next.snapshot)
  if (snapshot) {
    const opening = { kind: 'restore', revision: snapshot.revision, snapshot: snapshot.name } as const
    return proposal(opening, `Restoring snapshot "${snapshot.name}"`, () => pending.queue.shift())
  }
  if (!pending.mend || !head.clean || applied === undefined) return undefined
  const opening = { kind: 'mend', revision: applied, marks: head.marks } as const
  return proposal(opening, 'Replacing what is marked unhealthy', () => (pending.mend = undefined))
}

/** What needs no approval. */
function unattended<C>({ shop: { state }, desire: { policy }, repairable }: Circumstances<C>): Proposal | undefined {
  const { applied: revision, clean, unscaled } = state.head
  if (policy.dryRun || revision === undefined) return undefined
  // After a failed attempt to scale, the next signal may try again: the revision is still the applied one.
  if ((clean || unscaled) && state.current().some(({ rescale }) => rescale)) {
    return proposal({ kind: 'scale', revision }, 'Scaling on a signal', () => undefined)
  }
  if (policy.drift.mode !== 'Correct' || repairable.length === 0 || !clean) return undefined
  return proposal({ kind: 'repair', revision, drift: repairable }, 'Correcting drift', () => undefined)
}

function proposal(opening: Opening, reason: string, accept: () => unknown): Proposal {
  const { kind, revision, snapshot, marks, adopt } = opening
  return { opening, reason, accept, subject: JSON.stringify([kind, revision, snapshot, marks, adopt]) }
}

export function forward<C>(
  { state }: Workshop<C>,
  { policy, heritage: given = new Map() }: Desire<C>,
  { revision, key }: Input,
): Proposal {
  const { head } = state
  const kind = head.serial === 0 ? 'create' : 'update'
  const adopt = [...policy.adopt].filter(([path, id]) => !head.adopted.includes(adoptionKey(path, id)))
  const used = new Set(head.adopted)
  const heritage = [...given].filter((entry) => entry[0] !== '' && !used.has(heritageKey(state, entry)))
  const reason = `${kind === 'create' ? 'Creating' : 'Updating to'} revision ${revision}`
  return proposal({ kind, revision, adopt, heritage, marks: head.marks }, reason, () => {
    head.attempted = key
    head.pending = { queue: head.pending.queue }
  })
}

/** The next operation that leaves the stack's make-up as it is. */
export function proposeChore<C>({ shop, desire }: Circumstances<C>): Proposal | undefined {
  const { head } = shop.state
  const { queue } = head.pending
  const { powerState, dryRun } = desire.policy
  if (head.operation || dryRun) return undefined
  const due = head.setback !== undefined && (retryTime(head, desire) ?? Infinity) <= shop.clock.now()
  if (head.power !== powerState && (head.powerAttempted !== powerState || due) && head.applied !== undefined) {
    const [kind, reason] =
      powerState === 'Running' ? (['resume', 'Resuming'] as const) : (['suspend', 'Suspending'] as const)
    return proposal({ kind }, reason, () => Object.assign(head, { power: 'Mixed', powerAttempted: powerState }))
  }
  const [next] = queue
  if (!next) return undefined
  const { kind, snapshot: name } = next
  const found = head.snapshots.find((snapshot) => snapshot.name === name)
  if (kind === 'snapshot') {
    const { applied } = head
    if (applied === undefined || !head.clean) return undefined
    return proposal({ kind, snapshot: name }, `Taking snapshot "${name}"`, () => {
      queue.shift()
      head.snapshots.push(describeSnapshot(shop, name, applied))
    })
  }
  if (kind === 'restore') return undefined
  return proposal({ kind, snapshot: name }, `Deleting snapshot "${name}"`, () => {
    if (found) found.status = 'DELETE_IN_PROGRESS'
    head.pending.queue = queue.filter((entry) => entry.snapshot !== name)
  })
}
