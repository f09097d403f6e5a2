import { isDeepStrictEqual } from 'node:util'
import { movesOf } from './move-records.ts'
import {
  deleteFailed,
  operationFailed,
  operationStarted,
  operationSucceeded,
  rollbackImpossible,
  targetReached,
} from './operation-transitions.ts'
import { abandoned, loggedIn, takenBack } from './owner-transitions.ts'
import { DELETING, statusOf, withRunState } from './phase.ts'
import type { RecordEvent } from './record-event.ts'
import {
  awaitedInputRead,
  cancelRequested,
  hooksCleared,
  requestAnswered,
  retryRequested,
  rollbackConfirmed,
  rollbackRequested,
  withUnhealthy,
} from './request-transitions.ts'
import { operationOf, type StackRecord, stallOf } from './stack-record.ts'

/** The only writer of a stack's record. It is pure, and gives the same record if the event changes nothing. */
export function apply(record: StackRecord, event: RecordEvent): StackRecord {
  const { pending } = record
  switch (event.kind) {
    case 'input-accepted':
      return { ...record, attempted: event.key, description: event.description }
    case 'snapshot-begun':
      return { ...record, snapshots: [...record.snapshots, event.snapshot] }
    case 'operation-started':
      return operationStarted(record, event)
    case 'hook-reached':
      return withRunState(record, ({ waiting }) => ({ waiting: [...waiting, event.hook] }))
    case 'note-added':
      if (operationOf(record)?.notes.includes(event.note)) return record
      return withRunState(record, ({ notes }) => ({ notes: [...notes, event.note] }))
    case 'marked-object-adopted':
      return operationOf(record)?.tookBack ? record : withRunState(record, () => ({ tookBack: true }))
    case 'adoption-undone':
      return { ...record, adopted: record.adopted.filter((key) => key !== event.key) }
    case 'data-deleted':
      return record.pointOfNoReturn === undefined ? { ...record, pointOfNoReturn: event.path } : record
    case 'snapshot-removed':
      return { ...record, snapshots: record.snapshots.filter(({ name }) => name !== event.name) }
    case 'step-failed':
      // The failure that caused a rollback stays the root cause.
      return operationOf(record)?.kind === 'rollback' && record.failure ? record : { ...record, failure: event.failure }
    case 'progress-made':
      return { ...withRunState(record, () => ({ spentMillis: event.spentMillis })), progress: event.progress }
    case 'target-reached':
      return targetReached(record, event)
    case 'operation-succeeded':
      return operationSucceeded(record, event)
    case 'operation-failed':
      return operationFailed(record, event)
    case 'delete-failed':
      return deleteFailed(record, event)
    case 'rollback-postponed':
      return { ...record, pending: { ...pending, rollback: event.rollback } }
    case 'rollback-impossible':
      return rollbackImpossible(record, event)

    case 'request-answered':
      return requestAnswered(record, event)
    case 'request-withdrawn':
      if (!record.answers[event.name] || record.withdrawn?.includes(event.name)) return record
      return { ...record, withdrawn: [...(record.withdrawn ?? []), event.name] }
    case 'cancel-requested':
      return cancelRequested(record, event)
    case 'awaited-input-read':
      return pending.cancelAt === undefined ? record : awaitedInputRead(record, event)
    case 'rollback-requested':
      return rollbackRequested(record, event)
    case 'rollback-confirmed':
      return rollbackConfirmed(record)
    case 'retry-requested':
      return retryRequested(record)
    case 'update-requested':
      return retryRequested({ ...record, pending: { ...pending, update: event.update } })
    case 'delete-retried':
      return { ...record, status: statusOf('delete', 'IN_PROGRESS'), reason: DELETING }
    case 'refetch-requested':
      return record.fetched ? { ...record, fetched: { id: '' } } : record
    case 'marked-unhealthy':
      return withUnhealthy(record, [...new Set([...record.unhealthy, ...event.keys])], !event.waitsForUpdate)
    case 'marked-healthy':
      return withUnhealthy(
        record,
        record.unhealthy.filter((key) => !event.keys.includes(key)),
        false,
      )
    case 'plan-approved':
      return { ...record, plan: record.plan && { ...record.plan, approved: true } }
    case 'hooks-cleared':
      return hooksCleared(record, event)
    case 'snapshot-requested':
      return { ...record, pending: { ...pending, queue: [...pending.queue, event.request] } }
    case 'abandon-requested':
      return pending.abandon ? record : { ...record, pending: { ...pending, abandon: true } }
    case 'force-requested':
      return { ...record, pending: { ...pending, force: true } }
    case 'recovery-chosen':
      return { ...record, recovery: event.choice, found: event.choice === 'claim' ? record.found : undefined }

    case 'owner-set':
      return { ...record, owner: event.owner }
    case 'deleted':
      return {
        ...record,
        phase: { kind: 'deleted' },
        status: statusOf('delete', 'COMPLETE'),
        reason: event.reason,
        deletedAt: event.time,
      }
    case 'abandoned':
      return abandoned(record, event)
    case 'taken-back':
      return takenBack(record, event)
    case 'owners-checked':
      return { ...record, ownersUnchecked: undefined }
    case 'claimed-elsewhere':
      return record.claimedElsewhereAt === undefined ? { ...record, claimedElsewhereAt: record.serial } : record

    case 'stack-id-adopted':
      return { ...record, stackId: event.stackId }
    case 'identity-set':
      return { ...record, stackId: event.stackId, stackName: event.stackName }
    case 'moves-set': {
      const { snapshots = record.snapshots, power = record.power } = event
      return { ...record, moves: { ...movesOf(record), ...event.moves }, snapshots, power }
    }
    case 'tags-set':
      return isDeepStrictEqual(record.tags ?? [], event.tags) ? record : { ...record, tags: event.tags }
    case 'sources-fetched':
      return { ...record, fetched: event.fetched }
    case 'sources-reread':
      return { ...record, reread: true, attempted: (stallOf(record) && event.inputKey) ?? record.attempted }
    case 'logged-in':
      return loggedIn(record, event)
    case 'plan-set':
      return { ...record, plan: event.plan }
    case 'drift-set':
      return { ...record, drift: event.drift }
    case 'objects-searched':
      if (!event.found && record.serial > 0) return { ...record, found: undefined, recovery: undefined }
      return JSON.stringify(record.found) === JSON.stringify(event.found) ? record : { ...record, found: event.found }
    case 'lost-requests-set':
      return { ...record, lostRequests: event.lostRequests }
    case 'event-sinks-set':
      return isDeepStrictEqual(record.eventSinks, event.eventSinks)
        ? record
        : { ...record, eventSinks: event.eventSinks }
  }
}
