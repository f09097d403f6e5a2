import type { StackInput } from '../../hot/core/definition.ts'
import { readState } from '../state/state.ts'

/** Not masked. */
export interface StoredInputs {
  /** Of the last revision that completed. */
  readonly applied: StackInput | undefined
  /** The input that holds what the spec's URLs served, with the `fetchId` that it was given. */
  readonly fetched: { readonly id: string; readonly input: StackInput } | undefined
}

export function storedInputs(documents: ReadonlyMap<string, string>): StoredInputs {
  const state = readState(documents)
  const inputOf = (revision: string | undefined): StackInput | undefined =>
    revision !== undefined && state.hasRevision(revision) ? state.revision(revision) : undefined
  const { applied, fetched } = state.record
  const input = inputOf(fetched?.revision)
  return { applied: inputOf(applied), fetched: fetched && input && { id: fetched.id, input } }
}
