import { CloudChanged } from '../context/connect.ts'
import type { JobBlock } from '../machine/action.ts'
import { Reported, reportFailure, summarise } from '../model/failure-report.ts'
import { isTransient, toFailure } from '../model/failure.ts'

/** How an error keeps an action from going on, and when the action is tried again. */
export function blockOf(error: unknown): JobBlock {
  if (error instanceof CloudChanged) {
    const hint = 'Point spec.cloud back, or set deletionPolicy: Abandon to let go of the resources.'
    const { message } = error
    return {
      readiness: { kind: 'stalled', reason: 'CloudChanged', message },
      failure: { category: 'Credentials', message, hint },
    }
  }
  const failure = error instanceof Reported ? error.report : reportFailure(toFailure(error))
  const message = summarise(failure)
  if (isTransient(error)) {
    return { readiness: { kind: 'working', reason: 'ProgressingWithRetry', message }, failure, retry: [1000, 30_000] }
  }
  if (failure.category === 'Template') {
    return { readiness: { kind: 'stalled', reason: 'Invalid', message }, failure, retry: [5000, 300_000], yields: true }
  }
  if (error instanceof Reported && failure.category === 'Rejected') {
    return {
      readiness: { kind: 'stalled', reason: 'Failed', message },
      failure,
      retry: [30_000, 600_000],
      yields: true,
    }
  }
  // Slowly, since Keystone may lock an account after a few wrong passwords.
  return { readiness: { kind: 'stalled', reason: 'Failed', message }, failure, retry: [30_000, 600_000] }
}
