import type { SourceFile, StackInput } from '../../hot/core/definition.ts'
import { MASK } from '../../hot/value/value.ts'
import type { State } from '../state/state.ts'

/** The text of a file that came from a Secret is the mask. */
export type StoredInput = Pick<StackInput, 'template' | 'environments' | 'files'>

/** Not masked. */
export function appliedInput(state: State): StackInput | undefined {
  const { applied } = state.record
  return applied === undefined ? undefined : state.revision(applied)
}

export function maskedFile(file: SourceFile): SourceFile {
  return file.secret ? { ...file, text: MASK } : file
}

/** An environment can give a hidden parameter its value. */
export function maskedSources({ secrets }: State, { template, environments, files }: StackInput): StoredInput {
  return {
    template: maskedFile(template),
    environments: environments.map(maskedFile).map((file) => ({ ...file, text: secrets.scrub(file.text) })),
    files: files.map(maskedFile),
  }
}
