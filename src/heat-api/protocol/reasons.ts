import { nameOf } from '../../engine/model/path.ts'
import { splitStatus } from './query.ts'

/** The names of the exceptions that Heat gives for each category of failure. */
const EXCEPTIONS = new Map([
  ['Template', 'ValueError'],
  ['Credentials', 'Unauthorized'],
  ['Quota', 'OverQuotaClient'],
  ['Capacity', 'ResourceInError'],
  ['Rejected', 'BadRequest'],
  ['InUse', 'Conflict'],
  ['Transport', 'ConnectFailure'],
  ['Timeout', 'Timeout'],
])

export interface RootCause {
  readonly path?: string
  readonly category: string
  readonly message: string
}

/** A root cause in Heat's frame, as in `Resource CREATE failed: Conflict: resources.web.resources.port: ...`. */
export function framedFailure(action: string, { path, category, message }: RootCause): string {
  if (!path) return message
  const place = path.split('/').map((step) => `resources.${nameOf(step)}`)
  return `Resource ${action} failed: ${EXCEPTIONS.get(category) ?? 'Error'}: ${place.join('.')}: ${message}`
}

/** The engine begins a nested stack's failure with the path of its cause, which Heat spells `resources.web.resources.port`. */
export function framedNestedFailure(path: string, reason: string): string {
  const end = reason.indexOf(': ', path.length)
  if (!reason.startsWith(`${path}/`) || end < 0) return reason
  const place = reason
    .slice(0, end)
    .split('/')
    .map((step) => `resources.${nameOf(step)}`)
  return `Error: ${place.join('.')}${reason.slice(end)}`
}

/** Clients match these texts. `cause` is used for a failure. */
export function stackReason(status: string, cause: string): string {
  const { action, progress } = splitStatus(status)
  if (progress === 'FAILED') return cause
  return `Stack ${action} ${progress === 'COMPLETE' ? 'completed successfully' : 'started'}`
}

/** Heat gives every change of a resource's status a reason. */
export function resourceReason(reason: string | undefined): string {
  return reason || 'state changed'
}
