import type { StackRecord } from '../machine/stack-record.ts'
import type { State } from '../state/state.ts'
import type { DesiredRevision } from './revisions.ts'

/**
 * Compares the first input of a stack whose state was in format 1 with the revision that its status showed for the same
 * spec. They differ if this release decodes a file otherwise, or if a URL had to be fetched again, since that format kept
 * no revision that had failed or was waiting. Nobody has asked for such a change.
 */
export function noteRereading(
  state: State,
  shown: StackRecord['fetched'],
  input: DesiredRevision,
  hasUrls: boolean,
): void {
  if (shown?.revision === undefined || shown.revision === input.revision) return
  state.dispatch({ kind: 'sources-reread', inputKey: hasUrls ? input.key : undefined })
}
