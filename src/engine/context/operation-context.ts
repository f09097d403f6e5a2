import type { Operation, StackRecord } from '../machine/stack-record.ts'
import type { Cancellation } from './cancellation.ts'
import { Failures } from './failures.ts'
import type { JobContext } from './job-context.ts'

/** A job that runs an operation. */
export interface OperationContext extends JobContext {
  readonly operation: Operation
  readonly cancellation: Cancellation
  readonly failures: Failures
  /** Whatever does the work puts its own count here. */
  readonly progress: { read: () => StackRecord['progress'] }
}

export function createOperationContext(
  job: JobContext,
  operation: Operation,
  cancellation: Cancellation,
  willRollBack: () => boolean,
): OperationContext {
  const failures = new Failures(job.state, cancellation, willRollBack)
  return { ...job, operation, cancellation, failures, progress: { read: () => job.state.record.progress } }
}

export function noteTakenBack({ operation, state }: OperationContext): void {
  operation.tookBack = true
  state.touchRecord()
}

export function addNote({ operation, state }: OperationContext, text: string): void {
  if (operation.notes.includes(text)) return
  operation.notes.push(text)
  state.touchRecord()
}
