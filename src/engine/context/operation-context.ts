import type { Grant, OperationSpec } from '../machine/operation.ts'
import type { StackRecord } from '../machine/stack-record.ts'
import type { Cancellation } from './cancellation.ts'
import { Failures } from './failures.ts'
import type { JobContext } from './job-context.ts'

/** A job that runs an operation. */
export interface OperationContext extends JobContext {
  /** What never changes while it runs. The rest is in the stack's record. */
  readonly operation: OperationSpec & Grant
  readonly cancellation: Cancellation
  readonly failures: Failures
  /** Whatever does the work puts its own count here. */
  readonly progress: { read: () => StackRecord['progress'] }
}

export function createOperationContext(
  job: JobContext,
  operation: OperationSpec & Grant,
  cancellation: Cancellation,
  willRollBack: () => boolean,
): OperationContext {
  const failures = new Failures(job.state, cancellation, willRollBack)
  return { ...job, operation, cancellation, failures, progress: { read: () => job.state.record.progress } }
}
