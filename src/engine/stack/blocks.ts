import type { Cancellation } from '../context/cancellation.ts'
import { CloudChanged } from '../context/connect.ts'
import { Reported, reportFailure, summarise } from '../model/failure-report.ts'
import { isTransient, toFailure } from '../model/failure.ts'
import type { FailureReport, Readiness } from '../model/stack-status.ts'

/** Why a job cannot go on. It stands until the job's id changes, or its time to try again comes. */
export interface JobBlock {
  readonly readiness: Readiness
  readonly failure?: FailureReport
  /** The first and the longest wait before another try. */
  readonly retry?: readonly [first: number, longest: number]
  /** Less urgent jobs may run meanwhile. */
  readonly yields?: boolean
}

/** One thing that a stack can be busy with. It runs one at a time, and a more urgent one stops it. */
export interface Job {
  /** Changes with whatever the job depends on. */
  readonly id: string
  /** Does not show in the stack's conditions, not even when it fails. */
  readonly quiet?: boolean
  /** Waits for a seat. */
  readonly demanding?: boolean
  /** Known without running it. */
  readonly block?: JobBlock
  run(cancellation: Cancellation): Promise<JobBlock | void>
}

export function blockOf(error: unknown): JobBlock {
  if (error instanceof CloudChanged) {
    const hint = 'Point spec.cloud back, or set deletionPolicy: Abandon to let go of the resources.'
    const { message } = error
    return {
      readiness: { kind: 'holding', reason: 'CloudChanged', message },
      failure: { category: 'Credentials', message, hint },
    }
  }
  const failure = error instanceof Reported ? error.report : reportFailure(toFailure(error))
  const message = summarise(failure)
  if (isTransient(error)) {
    return { readiness: { kind: 'working', reason: 'ProgressingWithRetry', message }, failure, retry: [1000, 30_000] }
  }
  if (failure.category === 'Template') {
    return { readiness: { kind: 'holding', reason: 'Invalid', message }, failure, retry: [5000, 300_000], yields: true }
  }
  // Slowly, since Keystone may lock an account after a few wrong passwords.
  return { readiness: { kind: 'holding', reason: 'Failed', message }, failure, retry: [30_000, 600_000] }
}
