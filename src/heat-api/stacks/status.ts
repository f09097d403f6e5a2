import { type HeatStack, requestValue } from '../../api/heat-stack.ts'
import type { Status } from '../../api/status.ts'
import type { RequestName } from '../../engine/model/desired-state.ts'
import { isBroken } from '../../engine/model/stack-status.ts'
import { splitStatus } from '../protocol/query.ts'
import { framedFailure, stackReason } from '../protocol/reasons.ts'
import type { Command } from './notes.ts'

/** A stack's status as Heat's clients expect it. */
export interface ShownStatus {
  readonly status: string
  readonly reason: string
  /** It failed before any operation began, so the engine has no event for that. */
  readonly isBlocked?: boolean
}

const WORKING = ['Progressing', 'ProgressingWithRetry', 'AwaitingHook']
/** The reasons of the Ready condition after an operation has ended. */
const ENDED = ['Succeeded', 'Failed', 'Cancelled', 'RolledBack']
const OPERATION_EVENT = /^(CREATE|UPDATE|DELETE|ROLLBACK|SUSPEND|RESUME|SNAPSHOT|RESTORE)_/

export function isUnanswered(object: HeatStack, status: Status, request: RequestName): boolean {
  const value = requestValue(object, request)
  const answered = status.requests?.[request]?.value
  // The status cuts a long value short, and the start of each value that the API sets is its own.
  return value !== undefined && (answered === undefined || answered.slice(0, 200) !== value.slice(0, 200))
}

function shown(status: string, cause = ''): ShownStatus {
  return { status, reason: stackReason(status, cause) }
}

function ended(status: string, { failure, stackStatusReason = '' }: Status, reason: string | undefined): ShownStatus {
  const { action } = splitStatus(status)
  if (!failure || reason === 'Cancelled') return shown(status, stackStatusReason)
  if (status !== 'ROLLBACK_COMPLETE') return shown(status, framedFailure(action, failure))
  return { status, reason: `${stackReason(status, '')} after: ${framedFailure('change', failure)}` }
}

/** For a HeatStack that the API did not make, whose operations no command began. */
export function plainStatus({ metadata }: HeatStack, status: Status): ShownStatus {
  const ready = status.conditions?.find(({ type }) => type === 'Ready')
  const isStalled = status.conditions?.some(({ type, status: holds }) => type === 'Stalled' && holds === 'True')
  if (metadata.deletionTimestamp && status.stackStatus !== 'DELETE_FAILED') return shown('DELETE_IN_PROGRESS')
  if (status.stackStatus) return ended(status.stackStatus, status, ready?.reason)
  return isStalled ? shown('CREATE_FAILED', ready?.message) : shown('CREATE_IN_PROGRESS')
}

function checked({ requests, drift = [] }: Status): ShownStatus {
  const broken = drift.filter(isBroken).map(({ path, kind, reason }) => `${path}: ${reason ?? kind.toLowerCase()}`)
  if (requests?.check?.result === 'Refused') return shown('CHECK_FAILED', requests.check.message)
  return broken.length > 0
    ? shown('CHECK_FAILED', `Resource CHECK failed: ${broken.slice(0, 10).join('; ')}`)
    : shown('CHECK_COMPLETE')
}

/**
 * A command is in progress from the moment that it is stored until the conditions say that the stack is at rest, which
 * they do only once its state is durable.
 */
export function commandStatus(
  object: HeatStack,
  status: Status,
  { action: given, time, request, outcome }: Command,
): ShownStatus {
  const { generation, deletionTimestamp } = object.metadata
  if (outcome && !deletionTimestamp && status.stackStatus?.startsWith('SNAPSHOT')) return outcome
  const action = deletionTimestamp ? 'DELETE' : given
  const ready = status.conditions?.find(({ type }) => type === 'Ready')
  const isPending =
    status.observedGeneration !== generation || (request !== undefined && isUnanswered(object, status, request))
  if (isPending || !ready) return shown(`${action}_IN_PROGRESS`)

  const own = status.events?.filter((event) => !event.path) ?? []
  const last = own.findLast((event) => OPERATION_EVENT.test(event.status) || event.status.match(/^(CONNECT|VALIDATE)_/))
  const isWorking = WORKING.includes(ready.reason)
  const neverBegan = ready.reason === 'Failed' && last !== undefined && !OPERATION_EVENT.test(last.status)
  if (neverBegan || !(isWorking || ENDED.includes(ready.reason)))
    return { ...shown(`${action}_FAILED`, ready.message), isBlocked: true }

  // The engine's first operation is a create, whichever command it answers.
  const stored = status.stackStatus?.replace(/^CREATE/, action === 'ADOPT' || action === 'UPDATE' ? action : 'CREATE')
  if (deletionTimestamp)
    return stored === 'DELETE_FAILED' ? ended(stored, status, ready.reason) : shown('DELETE_IN_PROGRESS')
  if (isWorking)
    return shown(stored?.endsWith('_IN_PROGRESS') && action !== 'ROLLBACK' ? stored : `${action}_IN_PROGRESS`)
  if (action === 'CHECK' && !(last && Date.parse(last.time) > time)) return checked(status)
  return stored ? ended(stored, status, ready.reason) : { ...shown(`${action}_FAILED`, ready.message), isBlocked: true }
}
