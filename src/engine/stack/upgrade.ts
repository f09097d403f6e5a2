import type { Head } from '../state/stack-record.ts'
import type { Input } from './revisions.ts'
import type { State } from '../state/state.ts'

/**
 * Compares the first input of a stack whose state was in format 1 with the revision that its status showed for the same
 * spec. They differ if this release decodes a file otherwise, or if a URL had to be fetched again, since that format kept
 * no revision that had failed or was waiting. Nobody has asked for such a change.
 */
export function noteRereading(state: State, shown: Head['fetched'], input: Input, hasUrls: boolean): void {
  const { head } = state
  if (shown?.revision === undefined || shown.revision === input.revision) return
  if (hasUrls && head.hold) head.attempted = input.key
  head.reread = true
  state.touchHead()
}
