import { z } from 'zod'
import { API_VERSION, KIND } from '../../../api/names.ts'
import type { Source } from '../../../api/spec.ts'
import { isCoveredBy } from '../../../client/change/approval.ts'
import { checkManagedEdit, ManagedElsewhere } from '../../../client/change/managed-edit.ts'
import { createStack, requireUpdatable, updateStack, validateChange } from '../../../client/change/submit.ts'
import type { LiveStack } from '../../../client/cluster/cluster.ts'
import { planChange } from '../../../client/plan/plan-change.ts'
import { NO_SUBSTITUTION } from '../../../client/spec/manifest.ts'
import type { SpecChange } from '../../../client/spec/spec-change.ts'
import { serialize } from '../../../client/text/serialize.ts'
import { UserError } from '../../../client/user-error.ts'
import { describeProblem } from '../../../hot/core/template-error.ts'
import { objectName } from '../../options/options.ts'
import { timeoutOf } from '../../options/spec-options.ts'
import { planView } from '../session/plan-view.ts'
import type { Session } from '../session/session.ts'
import { checkedBy, task } from '../session/task.ts'
import { changeOf, draftSchema, type OpenedDraft, openedDraft, requireFreeName } from './draft.ts'

const settingsSchema = z.object({
  cloudSecret: checkedBy((name) => name && objectName(name)),
  cloud: z.string(),
  region: z.string(),
  timeout: checkedBy(timeoutOf),
  rollbackOnFailure: z.boolean(),
})

export type Settings = z.output<typeof settingsSchema>

const completeDraft = draftSchema.extend({ name: checkedBy(objectName), settings: settingsSchema })

async function validated(
  session: Session,
  draft: z.output<typeof completeDraft>,
): Promise<OpenedDraft & { readonly change: SpecChange; readonly warnings: string[] }> {
  const { cloudSecret, cloud, region, timeout, rollbackOnFailure } = draft.settings
  const opened = await openedDraft(session, draft)
  await requireFreeName(opened)
  if (opened.old) requireUpdatable(opened.old)
  const rollback = { enableRollback: rollbackOnFailure }
  const change = await changeOf(opened, { ...(cloudSecret && { cloudSecret, cloud, region }), timeout, ...rollback })
  const { skippedBecause, warnings = [] } = await validateChange(opened.cluster, draft.name, change)
  const skipped =
    skippedBecause === undefined ? [] : [`It is left to the operator to validate, because of ${skippedBecause}`]
  return { ...opened, change, warnings: [...warnings.map(describeProblem), ...skipped] }
}

/** `refusal` is set if the change belongs in a commit. */
function managedEdit(old: LiveStack | undefined, change: SpecChange): { warning?: string; refusal?: string } {
  try {
    return { warning: old && checkManagedEdit(old, change.hiddenValues.specOf(change.after)) }
  } catch (error) {
    if (error instanceof ManagedElsewhere) return { refusal: error.advice }
    throw error
  }
}

/** An edited text goes into the spec, in the place of a reference to a ConfigMap, a URL or a folder. */
function copyWarnings({ draft, old, oldInput, files }: OpenedDraft): string[] {
  if (!old || !oldInput) return []
  const { template, environments = [], files: listed = {} } = old.spec
  const sources = new Map<string, Source | undefined>([
    ...oldInput.files.map(({ path }) => [path, listed[path]] as const),
    ...oldInput.environments.map(({ path }, index) => [path, environments[index]] as const),
    [draft.template, template],
  ])
  return [...sources]
    .filter(([path, source]) => files.isGiven(path) && source?.inline === undefined)
    .map(([path]) => `The HeatStack gets its own copy of ${path}, and no longer follows the source that it had.`)
}

/** What a draft would do, and its manifest, in which hidden values are references to a Secret. It writes nothing. */
export const planDraft = task(completeDraft, async (session, draft) => {
  const { namespace, name } = draft
  const opened = await validated(session, draft)
  const { cluster, old, change, warnings } = opened
  const { changes, ...report } = await planChange(cluster, name, old, change)
  const { warning, refusal } = managedEdit(old, change)
  const spec = change.hiddenValues.specOf(change.after)
  const metadata = { name, namespace, annotations: NO_SUBSTITUTION }
  return {
    ...report,
    warnings: [...new Set([...warnings, ...report.warnings, ...copyWarnings(opened), ...(warning ? [warning] : [])])],
    plan: changes && planView(changes),
    refusal,
    manifest: serialize({ apiVersion: API_VERSION, kind: KIND, metadata, spec }, 'yaml'),
    hasHiddenValues: change.after.secretParameters.size + change.after.secretEnvironments.size > 0,
  }
})

const plannedChange = z.object({
  path: z.string(),
  type: z.string(),
  action: z.string(),
  physicalId: z.string().optional(),
  losesData: z.boolean().optional(),
})

/** With the changes of the plan that the person has read. */
const plannedDraft = completeDraft.extend({ planned: z.array(plannedChange) })

export const submitDraft = task(plannedDraft, async (session, draft) => {
  const { name } = draft
  const { cluster, old, change } = await validated(session, draft)
  const { changes = [] } = await planChange(cluster, name, old, change)
  const plan = { id: '', changes: changes.map((each) => plannedChange.parse(each)) }
  if (!isCoveredBy(draft.planned, { observedGeneration: 0, plan })) {
    throw new UserError('the plan has changed since you read it, so nothing was done. Read the new one.')
  }
  const warnings: string[] = []
  const options = { onWarning: (message: string): void => void warnings.push(message) }
  if (!old) {
    const { wasAbandoned } = await createStack(cluster, name, change, options)
    if (wasAbandoned)
      warnings.push('An abandoned stack has this name. In the same cloud, its resources are taken back.')
    return { message: `Creating ${name}`, warnings }
  }
  checkManagedEdit(old, change.hiddenValues.specOf(change.after))
  const { changed } = await updateStack(cluster, old, change, options)
  return { message: changed ? `Updating ${name}` : `${name} has this spec already`, warnings }
})
