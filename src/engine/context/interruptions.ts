import { isTransient } from '../model/failure.ts'

/** For a step whose failure may be ignored: throws an error that says nothing about the step itself. */
export function rethrowIfInterrupted(error: unknown, signal: AbortSignal): void {
  if (isTransient(error) || signal.aborted) throw error
}
