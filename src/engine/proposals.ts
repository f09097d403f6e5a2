import { adoptionKey } from './adoption.ts'
import type { Desire } from './desire.ts'
import type { Drift } from './drift.ts'
import { converges, type Head } from './head.ts'
import type { Input } from './inputs.ts'
import type { Opening } from './outcome.ts'
import type { Proposal } from './prepare.ts'
import type { Workshop } from './run.ts'
import { describeSnapshot } from './snapshots.ts'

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
  const unfinished = head.operation ? ['create', 'update'].includes(head.operation.kind) : !head.clean
  const due = head.hold !== undefined && (retryTime(head, desire) ?? Infinity) <= clock.now()
  return head.pending.retry === true || due || (head.pending.mend === true && unfinished)
}

/** The next operation that changes what the stack consists of. Only new input or a rollback takes over from another. */
export function proposeChange<C>({ shop, desire, input, repairable }: Circumstances<C>): Proposal | undefined {
  const { head } = shop.state
  const { operation, pending, applied } = head
  const { dryRun, drift } = desire.policy
  if (operation && (dryRun || !converges(operation.kind) || operation.kind === 'restore')) return undefined
  if (input && wantsInput(shop, desire, input)) return forward(shop, desire, input)
  if (operation) return undefined
  if (pending.rollback) {
    const { revision } = head.rollbackTo ?? { revision: head.clean ? head.previous : applied }
    return proposal({ kind: 'rollback', revision }, 'Rolling back on request', () => (pending.rollback = undefined))
  }
  const [next] = pending.queue
  const snapshot = head.snapshots.find(({ name }) => next?.kind === 'restore' && name === next.snapshot)
  if (snapshot) {
    const opening = { kind: 'restore', revision: snapshot.revision, snapshot: snapshot.name } as const
    return proposal(opening, `Restoring snapshot "${snapshot.name}"`, () => pending.queue.shift())
  }
  if (pending.mend && head.clean && applied !== undefined) {
    const opening = { kind: 'mend', revision: applied, marks: head.marks } as const
    return proposal(opening, 'Replacing what is marked unhealthy', () => (pending.mend = undefined))
  }
  if (dryRun) return input && forward(shop, desire, input)
  // After a failed attempt to scale, the next signal may try again: the revision is still the applied one.
  if ((head.clean || head.unscaled) && applied !== undefined && shop.state.current().some(({ rescale }) => rescale)) {
    return proposal({ kind: 'scale', revision: applied }, 'Scaling on a signal', () => undefined)
  }
  if (drift.mode !== 'Correct' || repairable.length === 0 || !head.clean || applied === undefined) return undefined
  return proposal({ kind: 'repair', revision: applied, drift: repairable }, 'Correcting drift', () => undefined)
}

function proposal(opening: Opening, reason: string, accept: () => unknown): Proposal {
  const { kind, revision, snapshot, marks, adopt } = opening
  return { opening, reason, accept, subject: JSON.stringify([kind, revision, snapshot, marks, adopt]) }
}

function forward<C>({ state }: Workshop<C>, { policy }: Desire<C>, { revision, key }: Input): Proposal {
  const { head } = state
  const kind = head.serial === 0 ? 'create' : 'update'
  const adopt = [...policy.adopt].filter(([path, id]) => !head.adopted.includes(adoptionKey(path, id)))
  const reason = `${kind === 'create' ? 'Creating' : 'Updating to'} revision ${revision}`
  return proposal({ kind, revision, adopt, marks: head.marks }, reason, () => {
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
