import { isSamePlace } from '../model/desired-state.ts'
import { converges } from './operation.ts'
import { atRest, statusOf } from './phase.ts'
import type { EventOf } from './record-event.ts'
import { isConverged, operationOf, type StackRecord, stallOf } from './stack-record.ts'

export function abandoned(record: StackRecord, { reason }: EventOf<'abandoned'>): StackRecord {
  return {
    ...record,
    phase: { kind: 'abandoned', stall: stallOf(record), status: record.status, reason: record.reason },
    convergence: operationOf(record) && isConverged(record) ? 'partial' : record.convergence,
    status: statusOf('delete', 'COMPLETE'),
    reason,
  }
}

/** Gives state that another HeatStack left, or that was restored from a backup, to this one. */
export function takenBack(record: StackRecord, { holder }: EventOf<'taken-back'>): StackRecord {
  const stall = stallOf(record)
  const taken: StackRecord = {
    ...record,
    ...phaseAfterTakeBack(record),
    // Resources may have moved away while no HeatStack had the state.
    attempted: (isConverged(record) && !record.moves) || stall ? record.attempted : undefined,
    takenBack: true,
    ownersUnchecked: true,
    plan: undefined,
    pending: { ...record.pending, force: undefined, abandon: undefined },
  }
  // The original may still be running. It finds that its objects are taken once they carry another marker.
  if (holder !== undefined) return { ...taken, holder, claimedElsewhereAt: undefined, recovery: 'claim' }
  // What was asked of the earlier HeatStack, and not done, is not asked of this one. A rollback request had set
  // the input aside.
  return {
    ...taken,
    attempted: stall || record.pending.rollback ? undefined : taken.attempted,
    pending: { queue: [] },
    unhealthy: [],
    handled: {},
    answers: {},
    maintenanceStall: undefined,
  }
}

function phaseAfterTakeBack({ phase }: StackRecord): Partial<StackRecord> {
  switch (phase.kind) {
    case 'abandoned':
      return { phase: atRest(phase.stall), status: phase.status, reason: phase.reason }
    case 'running':
      // What was under way is planned again, since it may now need approval.
      return converges(phase.operation) ? { phase: atRest(phase.stall) } : {}
    case 'idle':
    case 'stalled':
    case 'deleted':
      return {}
  }
}

/** Pins the cloud. New credentials let a stack that failed for want of them try again. */
export function loggedIn(record: StackRecord, { cloud, credentials }: EventOf<'logged-in'>): StackRecord {
  const stall = stallOf(record)
  const fixed = record.failure?.category === 'Credentials' || record.failure?.category === 'Transport'
  return {
    ...record,
    cloud,
    credentials,
    ...(fixed && stall?.reason === 'Failed' && stall.retryable && { pending: { ...record.pending, retry: true } }),
    ...(!isSamePlace(record.cloud, cloud) && { verified: [], lostRequests: undefined }),
  }
}
