import type { Place } from '../../hot/core/template-error.ts'
import type { Category, Failure } from './failure.ts'
import type { FailureReport } from './stack-status.ts'

const LONGEST_MESSAGE = 4000

const HINTS: Readonly<Record<Category, string>> = {
  Template: 'Correct the template or its parameters; the stack goes on when its input changes.',
  Credentials: 'Correct spec.cloud, or the credentials in the Secret that it names.',
  Quota: "Free some of the project's quota or have it raised, then set the retry annotation.",
  Capacity: 'The cloud has no room for this. Choose another flavor or zone, or set the retry annotation later.',
  Rejected: 'The cloud refused the request. Correct what its message names, then change the input or retry.',
  InUse: 'Something outside the stack still uses it. Remove that, and the stack goes on at its next try.',
  Transport: 'The cloud did not answer properly. Check its endpoints and the network between it and the operator.',
  Timeout: 'Find out what it was waiting for, then raise spec.timeout or set the retry annotation.',
  Cancelled: 'Set the retry annotation to go on, or the rollback annotation to go back.',
  Internal: "This is a fault in the operator; please report it with the operator's log.",
}

export interface FailureLocation {
  readonly path?: string
  readonly type?: string
  readonly place?: Place
}

/** Drops a word that would be cut, since the first few characters of a secret are not recognised. */
function shortened(text: string): string {
  if (text.length <= LONGEST_MESSAGE) return text
  const space = text.lastIndexOf(' ', LONGEST_MESSAGE)
  return text.slice(0, space > LONGEST_MESSAGE / 2 ? space : LONGEST_MESSAGE)
}

export function reportFailure(failure: Failure, { path, type, place }: FailureLocation = {}): FailureReport {
  const { category, details } = failure
  const source = details.place ?? place
  return {
    path,
    type,
    category,
    message: shortened(failure.message),
    hint: shortened(details.hint ?? HINTS[category]),
    requestId: details.requestId,
    source: source && { file: source.file, line: source.line, column: source.column },
    blockedBy: details.blockedBy,
  }
}

/** A failure that has been located already. */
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
