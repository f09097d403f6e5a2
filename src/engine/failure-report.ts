import type { Place } from '../hot/problem.ts'
import type { Category, Failure } from './failure.ts'
import type { Secrets } from './secrecy.ts'
import type { FailureReport } from './view.ts'

const LONGEST_MESSAGE = 4000

const HINTS: Readonly<Record<Category, string>> = {
  Template: 'Correct the template or its parameters; the stack goes on when its input changes.',
  Credentials: 'Correct the credentials in the Secret that spec.cloud.secretRef names.',
  Quota: "Free some of the project's quota or have it raised, then set the retry annotation.",
  Capacity: 'The cloud has no room for this. Choose another flavor or zone, or set the retry annotation later.',
  Rejected: 'The cloud refused the request. Correct what its message names, then change the input or retry.',
  InUse: 'Something outside the stack still uses it. Remove that, and the stack goes on at its next try.',
  Transport: 'The cloud did not answer properly. Check its endpoints and the network between it and the operator.',
  Timeout: 'Find out what it was waiting for, then raise spec.timeout or set the retry annotation.',
  Cancelled: 'Set the retry annotation to go on, or the rollback annotation to go back.',
  Internal: "This is a fault in the operator; please report it with the operator's log.",
}

export interface Culprit {
  readonly path?: string
  readonly type?: string
  readonly place?: Place
  readonly secrets?: Secrets
}

export function reportFailure(failure: Failure, { path, type, place, secrets }: Culprit = {}): FailureReport {
  const shown = (text: string): string => (secrets?.scrub(text) ?? text).slice(0, LONGEST_MESSAGE)
  const { category, details } = failure
  const source = details.place ?? place
  return {
    path,
    type,
    category,
    message: shown(failure.message),
    hint: shown(details.hint ?? HINTS[category]),
    requestId: details.requestId,
    source: source && { file: source.file, line: source.line, column: source.column },
    blockedBy: details.blockedBy,
  }
}

/** A failure that has been located and masked already. */
export class Reported extends Error {
  readonly report: FailureReport
  constructor(report: FailureReport) {
    super(summarise(report))
    this.report = report
  }
}

export function summarise({ path, message }: FailureReport): string {
  return path ? `${path}: ${message}` : message
}
