import { requireUpdatable } from '../../../client/change/submit.ts'
import { readFiles } from '../../../client/cluster/sources.ts'
import { splitEnvironment } from '../../../client/spec/draft.ts'
import { findHiddenNames } from '../../../client/spec/hidden-names.ts'
import type { SourceFile, StackInput } from '../../../hot/core/definition.ts'
import { TemplateError } from '../../../hot/core/template-error.ts'
import { summaryOf } from '../session/summary.ts'
import { stackName, task } from '../session/task.ts'

/** One of a stack's files. It has no text if that is, or may hold, a secret. */
export interface OwnFile {
  readonly path: string
  readonly text?: string
}

function mayHoldHiddenValues(input: Omit<StackInput, 'parameters'>, { path, text }: SourceFile): boolean {
  try {
    return splitEnvironment({ path, inline: text }, findHiddenNames(input)) !== undefined
  } catch (error) {
    if (error instanceof TemplateError) return true
    throw error
  }
}

/** What the editor starts from, for a stack that exists. */
export const openDraft = task(stackName, async (session, name) => {
  const stack = await session.live(name)
  const { metadata, spec } = stack
  requireUpdatable(stack)
  const input = await readFiles(session.in(name), spec)
  const own = ({ path, text, secret }: SourceFile): OwnFile => (secret ? { path } : { path, text })
  // The editor knows a file by its path, and environments may share one.
  const isAmbiguous = (file: SourceFile): boolean =>
    input.environments.some((other) => other !== file && other.path === file.path)
  return {
    base: { uid: metadata.uid, generation: metadata.generation ?? 0 },
    managedBy: summaryOf(stack).managedBy,
    template: own(input.template),
    environments: input.environments.map((file) =>
      own({ ...file, secret: file.secret || isAmbiguous(file) || mayHoldHiddenValues(input, file) }),
    ),
    files: input.files.filter(({ path }) => path !== input.template.path).map(own),
    parameters: Object.keys(spec.parameters ?? {}).concat(spec.parametersFrom?.map((source) => source.name) ?? []),
    settings: {
      cloudSecret: spec.cloud?.secretRef.name ?? '',
      cloud: spec.cloud?.name ?? '',
      region: spec.cloud?.region ?? '',
      timeout: spec.timeout,
      rollbackOnFailure: spec.rollbackOnFailure,
    },
  }
})
