import { summarise } from '../model/failure-report.ts'
import {
  converges,
  isUnattended,
  type Operation,
  OPERATION_WORDS,
  type OperationSpec,
  revisionOf,
} from './operation.ts'
import { atRest, CANCELLED, statusOf, withRunState, withStall } from './phase.ts'
import type { EventOf } from './record-event.ts'
import type { Snapshot } from './snapshot.ts'
import { isClaiming, operationOf, type StackRecord, type Stall, stallOf } from './stack-record.ts'

const NOTES_SHOWN = 10

function running(record: StackRecord): Operation {
  const operation = operationOf(record)
  if (!operation) throw new Error(`an operation cannot end while the stack is ${record.phase.kind}`)
  return operation
}

function withSnapshot({ snapshots }: StackRecord, name: string, change: Partial<Snapshot>): readonly Snapshot[] {
  return snapshots.map((snapshot) => (snapshot.name === name ? { ...snapshot, ...change } : snapshot))
}

/** Makes an operation the running one, in place of any other. */
export function operationStarted(record: StackRecord, event: EventOf<'operation-started'>): StackRecord {
  const { spec, grant, reason, time } = event
  const stall = outlastsStart(record, spec) ? stallOf(record) : undefined
  const isEdit = converges(spec) && spec.kind !== 'scale' && spec.kind !== 'correct-drift'
  const updates = converges(spec) && spec.kind !== 'create' && spec.kind !== 'delete'
  return {
    ...record,
    phase: { kind: 'running', operation: { ...spec, ...grant, waiting: [], cleared: [], notes: [] }, stall },
    serial: record.serial + 1,
    convergence: converges(spec) ? 'partial' : record.convergence,
    status: statusOf(spec.kind, 'IN_PROGRESS'),
    reason,
    // The failure that caused a rollback or a stall stays the root cause.
    failure: spec.kind === 'rollback' || stall ? record.failure : undefined,
    maintenanceStall: undefined,
    plan: isEdit ? undefined : record.plan,
    takenBack: operationOf(record)?.tookBack || record.takenBack,
    createdAt: spec.kind === 'create' ? time : record.createdAt,
    updatedAt: updates ? time : record.updatedAt,
    latest: revisionOf(spec) ?? record.latest,
    ...requestsTaken(record, spec),
  }
}

function outlastsStart({ convergence, rollbackTo }: StackRecord, { kind }: OperationSpec): boolean {
  if (kind === 'scale') return convergence !== 'scale-failed' || rollbackTo !== undefined
  return kind !== 'create' && kind !== 'update' && kind !== 'restore' && kind !== 'delete'
}

/** Takes the request that an operation answers off the pending ones. */
function requestsTaken(record: StackRecord, spec: OperationSpec): Partial<StackRecord> {
  const { pending } = record
  switch (spec.kind) {
    case 'create':
    case 'update':
      return { pending: { queue: pending.queue }, rollbackTo: undefined }
    case 'replace-unhealthy':
      return { pending: { ...pending, replaceUnhealthy: undefined } }
    case 'rollback':
      return { pending: { ...pending, rollback: undefined }, rollbackTo: spec.target }
    case 'restore':
      return { pending: { ...pending, queue: pending.queue.slice(1) }, rollbackTo: undefined }
    case 'snapshot':
      return { pending: { ...pending, queue: pending.queue.slice(1) } }
    case 'delete-snapshot':
      return {
        pending: { ...pending, queue: pending.queue.filter(({ snapshot }) => snapshot !== spec.snapshot) },
        snapshots: withSnapshot(record, spec.snapshot, { status: 'DELETE_IN_PROGRESS', reason: undefined }),
      }
    case 'suspend':
    case 'resume':
      return { power: 'Mixed', powerAttempted: spec.kind === 'suspend' ? 'Suspended' : 'Running' }
    case 'delete':
      return { rollbackTo: undefined }
    case 'scale':
    case 'correct-drift':
      return {}
  }
}

export function targetReached(record: StackRecord, event: EventOf<'target-reached'>): StackRecord {
  const { resources, description, immutable, verified, adopted, unhealthy, drift } = event
  const operation = running(record)
  const revision = revisionOf(operation)
  const earlier = operation.kind === 'rollback' ? undefined : record.applied
  const unattended = isUnattended(operation)
  return {
    ...record,
    convergence: 'converged',
    applied: revision,
    previous: revision === record.applied ? record.previous : earlier,
    completedSerial: record.serial,
    pointOfNoReturn: undefined,
    progress: { done: resources, total: resources },
    description,
    immutable,
    verified,
    adopted,
    unhealthy,
    drift,
    // New resources run, so a suspended stack must be suspended again.
    power: record.power === 'Running' ? 'Running' : 'Mixed',
    powerAttempted: undefined,
    takenBack: operation.tookBack || (unattended ? record.takenBack : undefined),
    reread: unattended ? record.reread : undefined,
    ...(isClaiming(record, operation) && { found: undefined, recovery: undefined, takenBack: true }),
  }
}

export function operationSucceeded(
  record: StackRecord,
  { desiredRevision, time }: EventOf<'operation-succeeded'>,
): StackRecord {
  const operation = running(record)
  const { kind, notes } = operation
  const cause = kind === 'rollback' && record.failure ? ` after: ${summarise(record.failure)}` : ''
  const more = notes.length > NOTES_SHOWN ? [`and ${notes.length - NOTES_SHOWN} more`] : []
  const message = [OPERATION_WORDS[kind].done + cause, ...notes.slice(0, NOTES_SHOWN), ...more].join('; ')
  const wentBack = kind === 'rollback' || (operation.kind === 'restore' && operation.revision !== desiredRevision)
  const retryable = isUnattended(operation) && stallOf(record)?.retryable !== false
  const stall: Stall | undefined = wentBack
    ? { reason: 'RolledBack', message, since: time, retryable }
    : stallOf(record)
  return {
    ...record,
    phase: atRest(stall),
    status: statusOf(kind, 'COMPLETE'),
    reason: message,
    failure: stall && record.failure,
    ...(kind === 'suspend' && { power: 'Suspended' }),
    ...(kind === 'resume' && { power: 'Running' }),
    ...(kind === 'snapshot' && { snapshots: withSnapshot(record, operation.snapshot, { status: 'COMPLETE' }) }),
    ...(kind === 'delete' && { phase: { kind: 'deleted' }, deletedAt: time }),
  }
}

/** Ends an operation that failed or was cancelled. The next one picks up what it left under way. */
export function operationFailed(record: StackRecord, { failure, time }: EventOf<'operation-failed'>): StackRecord {
  const operation = running(record)
  const { kind, cancelled = false } = operation
  const message = cancelled ? CANCELLED : summarise(failure)
  const requested = operation.kind === 'rollback' ? !operation.automatic : 'snapshot' in operation
  // A failure on top of a cancel or a requested rollback must not let the retry interval undo it.
  const retryable = !cancelled && !requested && !(converges(operation) && stallOf(record)?.retryable === false)
  const stall: Stall = { reason: cancelled ? 'Cancelled' : 'Failed', message, since: time, retryable }
  const ended: StackRecord = {
    ...record,
    status: statusOf(kind, 'FAILED'),
    reason: message,
    failure: record.failure ?? failure,
    takenBack: record.takenBack || operation.tookBack,
  }
  if (converges(operation)) {
    const queue = record.pending.queue.filter((request) => request.kind !== 'snapshot')
    const convergence = kind === 'scale' && !cancelled ? 'scale-failed' : record.convergence
    return { ...ended, phase: atRest(stall), convergence, pending: { ...record.pending, queue } }
  }
  const status = kind === 'snapshot' ? 'FAILED' : 'DELETE_FAILED'
  const snapshots =
    'snapshot' in operation ? withSnapshot(record, operation.snapshot, { status, reason: message }) : record.snapshots
  return { ...ended, phase: atRest(stallOf(record)), maintenanceStall: stall, snapshots }
}

export function deleteFailed(record: StackRecord, { failure }: EventOf<'delete-failed'>): StackRecord {
  const timed = withRunState(record, () => ({ spentMillis: undefined }))
  return { ...timed, failure, status: statusOf('delete', 'FAILED'), reason: summarise(failure) }
}

export function rollbackImpossible(record: StackRecord, { why }: EventOf<'rollback-impossible'>): StackRecord {
  const stall = stallOf(record)
  if (!stall) return record
  const message = `${stall.message}. Not rolled back: ${why}`
  return { ...withStall(record, { ...stall, message }), reason: message }
}
