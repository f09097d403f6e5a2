import { z } from 'zod'
import type { Cluster, LiveStack } from '../../../client/cluster/cluster.ts'
import { refusePlaceholder } from '../../../client/cluster/placeholder.ts'
import { readFiles } from '../../../client/cluster/sources.ts'
import type { GivenInput, SpecEdit } from '../../../client/spec/edit-spec.ts'
import { prepareSpecChange, type SpecChange } from '../../../client/spec/spec-change.ts'
import { UserError } from '../../../client/user-error.ts'
import { loadLocalInput } from '../../files/load.ts'
import { namespaceName } from '../../options/options.ts'
import type { Session } from '../session/session.ts'
import { checkedBy } from '../session/task.ts'
import { DraftFiles } from './draft-files.ts'

/** The input that a person is editing. For a stack that exists, it holds only what differs from the spec. */
export const draftSchema = z.object({
  namespace: checkedBy(namespaceName),
  name: z.string(),
  /** The version of the HeatStack that the edit began from. */
  base: z.object({ uid: z.string(), generation: z.number() }).optional(),
  /** These two are paths in `files`, or URLs. */
  template: z.string().min(1),
  environments: z.array(z.string().min(1)),
  /** The URLs that the person has chosen. They and the files that they name are fetched, even if the stack has a copy. */
  chosenUrls: z.array(z.string()),
  /** Positions in the stack's own environments. */
  removedEnvironments: z.array(z.number()),
  files: z.array(z.object({ path: z.string().min(1), base64: z.base64() })),
  parameters: z.array(z.tuple([z.string(), z.string()])),
  clearedParameters: z.array(z.string()),
})

export type Draft = z.output<typeof draftSchema>

/** A draft with the stack that it changes, and a reader for the files of both. */
export interface OpenedDraft {
  readonly draft: Draft
  readonly cluster: Cluster
  readonly old: LiveStack | undefined
  readonly oldInput: Awaited<ReturnType<typeof readFiles>> | undefined
  readonly files: DraftFiles
}

export async function openedDraft(session: Session, draft: Draft): Promise<OpenedDraft> {
  const { base, name } = draft
  const cluster = session.in(draft)
  const old = base && (await session.live({ ...draft, uid: base.uid }))
  if (old && old.metadata.generation !== base.generation) {
    throw new UserError(`someone else has changed ${name} since you began; reload the page to start from their version`)
  }
  const oldInput = old && (await readFiles(cluster, old.spec))
  const own = oldInput ? [oldInput.template, ...oldInput.environments, ...oldInput.files] : []
  return { draft, cluster, old, oldInput, files: new DraftFiles(cluster, draft.files, own) }
}

export async function requireFreeName({ cluster, draft: { name }, old }: OpenedDraft): Promise<void> {
  const existing = old ? undefined : await cluster.find(name)
  if (!existing) return
  refusePlaceholder(existing)
  throw new UserError(`${name} exists already in namespace ${cluster.namespace}`)
}

/** The stack's own files are left out, so that each keeps its source. Throws TemplateError or UserError. */
export async function changeOf(opened: OpenedDraft, settings: SpecEdit = {}): Promise<SpecChange> {
  const { draft, cluster, old, oldInput, files } = opened
  const own = (oldInput?.environments ?? []).map(({ path }, index) => ({ path, index }))
  const edited = own.filter(
    ({ path, index }) =>
      files.isGiven(path) && !draft.removedEnvironments.includes(index) && !draft.environments.includes(path),
  )
  const environment = [...edited.map(({ path }) => path), ...draft.environments]
  // Each template or environment is read with all that it names before the next.
  let entry = draft.template
  const loaded = await loadLocalInput({ template: draft.template, environment }, 'as-given', (location) => {
    if (environment.includes(location)) entry = location
    return files.read(location, location === entry, draft.chosenUrls.includes(entry))
  })
  const keepsTemplate = draft.template === oldInput?.template.path && !files.isGiven(draft.template)
  const given: GivenInput = {
    ...loaded,
    template: keepsTemplate ? undefined : loaded.template,
    environments: loaded.environments.slice(edited.length),
    files: [
      ...loaded.files.filter(({ path }) => files.isGiven(path)),
      ...files.editedBeside(loaded.files, oldInput?.files ?? []),
    ],
    parameters: new Map(draft.parameters),
  }
  const environmentTexts = new Map<number, string | null>([
    ...edited.map(({ index }, position) => [index, loaded.environments[position]?.text ?? null] as const),
    ...draft.removedEnvironments.map((index) => [index, null] as const),
  ])
  const edit = { ...settings, existing: old !== undefined, clearParameter: draft.clearedParameters, environmentTexts }
  return prepareSpecChange(cluster, draft.name, old, given, edit)
}
