import { converges, hookKey } from './operation.ts'
import { CANCELLED, withRunState, withStall } from './phase.ts'
import type { EventOf, InputName } from './record-event.ts'
import { isConverged, operationOf, type StackRecord, stallOf } from './stack-record.ts'

const VALUES_REMEMBERED = 100

export function requestAnswered(record: StackRecord, { name, answer }: EventOf<'request-answered'>): StackRecord {
  const values = [...new Set([...(record.handled[name] ?? []), answer.value])].slice(-VALUES_REMEMBERED)
  return {
    ...record,
    handled: { ...record.handled, [name]: values },
    answers: { ...record.answers, [name]: answer },
    withdrawn: record.withdrawn?.filter((other) => other !== name),
  }
}

/** Drops every pending request. A running operation is flagged, and `next` then stops it. */
export function cancelRequested(
  record: StackRecord,
  { input, awaitedGeneration, time }: EventOf<'cancel-requested'>,
): StackRecord {
  const emptied = { ...record, pending: { queue: [], cancelAt: awaitedGeneration } }
  const operation = operationOf(record)
  if (!operation) return inputCancelled(emptied, input, time)
  const flagged = withRunState(emptied, () => ({ cancelled: true }))
  // The stall of a cancelled suspend or snapshot ends with the next operation, and the input is still not applied then.
  if (!converges(operation) && input && input.key !== record.attempted) return inputCancelled(flagged, input, time)
  return { ...flagged, attempted: input?.key ?? record.attempted }
}

export function awaitedInputRead(
  record: StackRecord,
  { input, generation, time }: EventOf<'awaited-input-read'>,
): StackRecord {
  const { pending } = record
  const settled = { ...record, pending: { ...pending, cancelAt: undefined } }
  return pending.cancelAt === generation ? inputCancelled(settled, input, time) : settled
}

/** Keeps the stack from going to this input. */
function inputCancelled(record: StackRecord, input: InputName | undefined, time: number): StackRecord {
  const skipped = { ...record, attempted: input?.key ?? record.attempted }
  if (isConverged(record) && record.applied === (input?.revision ?? record.applied)) return withoutRetries(skipped)
  return withStall(skipped, { reason: 'Cancelled', message: CANCELLED, since: time, retryable: false })
}

function withoutRetries(record: StackRecord): StackRecord {
  const stall = stallOf(record)
  return stall ? withStall(record, { ...stall, retryable: false }) : record
}

export function rollbackRequested(
  record: StackRecord,
  { target, inputKey }: EventOf<'rollback-requested'>,
): StackRecord {
  return {
    ...withRunState(record, () => ({ cancelled: true })),
    pending: { rollback: { target, automatic: false }, queue: record.pending.queue },
    attempted: inputKey ?? record.attempted,
  }
}

export function rollbackConfirmed(record: StackRecord): StackRecord {
  const { phase } = record
  if (phase.kind !== 'running' || phase.operation.kind !== 'rollback') return withoutRetries(record)
  return { ...record, phase: { ...phase, operation: { ...phase.operation, automatic: false } } }
}

export function retryRequested(record: StackRecord): StackRecord {
  const pending = { ...record.pending, retry: true, cancelAt: undefined }
  return { ...record, pending, maintenanceStall: undefined, powerAttempted: undefined }
}

export function withUnhealthy(record: StackRecord, unhealthy: readonly string[], added: boolean): StackRecord {
  const replaceUnhealthy = added || (unhealthy.length > 0 ? record.pending.replaceUnhealthy : undefined)
  return { ...record, unhealthy, pending: { ...record.pending, replaceUnhealthy } }
}

export function hooksCleared(record: StackRecord, { hooks }: EventOf<'hooks-cleared'>): StackRecord {
  const keys = new Set(hooks.map(hookKey))
  return withRunState(record, ({ waiting, cleared }) => ({
    waiting: waiting.filter((each) => !keys.has(hookKey(each))),
    cleared: [...cleared, ...keys],
  }))
}
