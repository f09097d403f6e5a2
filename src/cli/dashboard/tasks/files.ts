import { splitEnvironment } from '../../../client/spec/draft.ts'
import { findHiddenNames } from '../../../client/spec/hidden-names.ts'
import { secretMasker } from '../../../engine/index.ts'
import type { SourceFile, StackInput } from '../../../hot/core/definition.ts'
import { TemplateError } from '../../../hot/core/template-error.ts'
import { stackName, task } from '../session/task.ts'

export interface ShownFile {
  readonly path: string
  readonly role: 'template' | 'environment' | 'file'
  readonly text?: string
  /** Why the text is missing, or is not the whole file. */
  readonly note?: string
}

/** Only a template that loads can tell which of an environment's values are hidden. */
function shownEnvironment(input: Omit<StackInput, 'parameters'>, { path, text }: SourceFile): Partial<ShownFile> {
  try {
    const split = splitEnvironment({ path, inline: text }, findHiddenNames(input))
    return split ? { text: split.visible.inline, note: 'Its hidden values are left out.' } : { text }
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error
    return { note: 'It may have hidden values, and the input has an error, so it is not shown.' }
  }
}

/** The spec's files, which a failure's line refers to, or else those of the last revision that completed. */
export const files = task(stackName, async (session, name): Promise<ShownFile[]> => {
  const details = await session.details(name)
  const { input: wanted, staticGraph } = await session.sources(details)
  const input = wanted ?? details.state?.input()
  if (!input) return []
  const terms = [wanted?.parameters ?? null, staticGraph?.parameters ?? null]
  const maskSecrets = details.state?.secretMasker(terms) ?? secretMasker(terms)
  const show = (file: SourceFile, role: ShownFile['role']): ShownFile => {
    if (file.secret) return { path: file.path, role, note: 'It comes from a Secret, so it is not shown.' }
    const { text, note }: Partial<ShownFile> = role === 'environment' ? shownEnvironment(input, file) : file
    return { path: file.path, role, text: text && maskSecrets(text), note }
  }
  return [
    show(input.template, 'template'),
    ...input.environments.map((file) => show(file, 'environment')),
    ...input.files.filter(({ path }) => path !== input.template.path).map((file) => show(file, 'file')),
  ]
})
