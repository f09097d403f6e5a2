import { type Spec, type SpecInput, specSchema } from '../../api/spec.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { conceal } from '../../hot/value/value.ts'
import { UserError } from '../user-error.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { readFiles, readInput } from '../cluster/sources.ts'
import { findHiddenNames, type HiddenNames } from './hidden-names.ts'
import { type SpecDraft, draftOf, withHiddenEnvironments, withHiddenParameters } from './draft.ts'
import { HiddenValues } from './hidden-values.ts'
import { editSpec, type GivenInput, type SpecEdit } from './edit-spec.ts'

/** A stack's spec before and after a change, with the hidden values in place. `before` is undefined for a new stack. */
export interface SpecChange {
  readonly hiddenValues: HiddenValues
  readonly before: SpecDraft | undefined
  /** With the environments as the user wrote them, so that a message has the right line. */
  readonly written: SpecDraft
  /** With the environments' hidden values set apart. */
  readonly after: SpecDraft
}

export function withDefaults(spec: SpecInput): Spec {
  const { data, error } = specSchema.safeParse(spec)
  if (data) return data
  throw new UserError(error.issues.map(({ path, message }) => `spec.${path.join('.')}: ${message}`).join('\n'))
}

async function readHiddenNames(cluster: Cluster, spec: SpecInput, given: GivenInput): Promise<HiddenNames | undefined> {
  try {
    return findHiddenNames(await readFiles(cluster, withDefaults(spec)))
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    if (given.template) return findHiddenNames({ ...given, template: given.template })
    if (given.parameters.size === 0 && given.environments.length === 0) return undefined
    throw new UserError(`cannot tell which values are hidden, because of ${error.message}. Give --template too.`)
  }
}

/** Works out the new spec, and which of its values belong in a Secret. It writes nothing. */
export async function prepareSpecChange(
  cluster: Cluster,
  name: string,
  old: LiveStack | undefined,
  given: GivenInput,
  edit: SpecEdit,
): Promise<SpecChange> {
  const hiddenValues = await HiddenValues.read(cluster, name, old?.spec)
  const before = old && hiddenValues.toDraft(old.spec)
  const spec = editSpec(before?.spec, given, edit)
  const kept = [...(before?.secretParameters ?? [])].filter((key) => !given.parameters.has(key))
  const draft = { ...(before ?? draftOf(spec)), spec, secretParameters: new Set(kept) }
  const hidden = await readHiddenNames(cluster, spec, given)
  if (!hidden) return { hiddenValues, before, written: draft, after: draft }
  const written = withHiddenParameters(draft, hidden)
  return { hiddenValues, before, written, after: withHiddenEnvironments(written, hidden) }
}

/** The input as the operator will read it once the draft's hidden values are in their Secret. */
export async function readDraftInput(cluster: Cluster, draft: SpecDraft): Promise<StackInput> {
  const { spec, secretParameters, secretEnvironments } = draft
  const input = await readInput(cluster, withDefaults(spec))
  const secret = spec.environments?.map((source) => secretEnvironments.has(source)) ?? []
  return {
    ...input,
    environments: input.environments.map((file, index) => (secret[index] ? { ...file, secret: true } : file)),
    parameters: new Map(
      [...input.parameters].map(([key, term]) => [key, secretParameters.has(key) ? conceal(term) : term]),
    ),
    referenced: new Set([...(input.referenced ?? []), ...secretParameters]),
  }
}
