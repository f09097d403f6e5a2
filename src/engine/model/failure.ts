import { type Place, TemplateError } from '../../hot/core/template-error.ts'

/** What to fix. */
export const CATEGORIES = [
  'Template',
  'Credentials',
  'Quota',
  'Capacity',
  'Rejected',
  'InUse',
  'Transport',
  'Timeout',
  'Cancelled',
  'Internal',
] as const
export type Category = (typeof CATEGORIES)[number]

export interface Blocker {
  readonly type: string
  readonly id: string
}

export interface FailureDetails {
  readonly hint?: string
  readonly requestId?: string
  /** The service itself gave the error. A request id shows that too, but not every service sends one. */
  readonly answered?: boolean
  readonly blockedBy?: readonly Blocker[]
  /** The property at fault, so that the report can point at its line. */
  readonly property?: string
  readonly place?: Place
  /** The action that the environment's `restricted_actions` forbids. */
  readonly restricted?: string
  /** A request may have taken effect although it failed: a time-out, a lost response or a 5xx. */
  readonly uncertain?: boolean
}

/** Why a step failed, in the backend's words where there are any. */
export class Failure extends Error {
  readonly category: Category
  readonly details: FailureDetails
  constructor(category: Category, message: string, details: FailureDetails = {}) {
    super(message)
    this.name = 'Failure'
    this.category = category
    this.details = details
  }
}

/** A step was not allowed, so the resource is as healthy as before. */
export class Forbidden extends Failure {}

export class Unplanned extends Forbidden {
  constructor(why: string) {
    const hint = 'Something changed after the plan was made. Set the retry annotation for a new plan.'
    super('Rejected', `${why}, so it was not done`, { hint })
  }
}

export function toFailure(error: unknown): Failure {
  if (error instanceof Failure) return error
  if (error instanceof TemplateError) {
    return new Failure('Template', error.message, { place: error.problems.find((problem) => problem.place)?.place })
  }
  const failure = new Failure('Internal', error instanceof Error ? error.message : String(error), { uncertain: true })
  failure.cause = error
  return failure
}

/** The error says nothing about the request itself, so the same request may succeed later. */
export function isTransient(error: unknown): error is Failure {
  if (!(error instanceof Failure)) return false
  return error.category === 'Transport' || (error.details.uncertain === true && error.category !== 'Internal')
}
