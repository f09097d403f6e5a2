import { type Category, Failure, type FailureDetails } from '../../engine/model/failure.ts'

/** A request that failed. `status` is undefined if no response came. */
export class CloudFailure extends Failure {
  readonly status: number | undefined
  /** The service's own name for the error, such as Neutron's `SubnetInUse`. */
  readonly code: string | undefined
  constructor(category: Category, message: string, details: FailureDetails & { status?: number; code?: string }) {
    super(category, message, details)
    this.status = details.status
    this.code = details.code
  }
}

export function hasStatus(error: unknown, ...statuses: readonly number[]): error is CloudFailure {
  return error instanceof CloudFailure && error.status !== undefined && statuses.includes(error.status)
}
