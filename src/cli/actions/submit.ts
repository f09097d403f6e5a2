import { isDeepStrictEqual } from 'node:util'
import { API_VERSION, KIND } from '../../api/names.ts'
import type { Spec } from '../../api/spec.ts'
import { validateStack } from '../../engine/validate/validate.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS as limits } from '../../hot/core/limits.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { UNKNOWN } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { UserError } from '../../client/user-error.ts'
import { listAbandoned } from '../../client/cluster/abandoned.ts'
import { handleApproval } from './approval.ts'
import type { Cluster, LiveStack } from '../../client/cluster/cluster.ts'
import { sendRequest } from '../../client/cluster/requests.ts'
import { refusePlaceholder } from '../../client/cluster/placeholder.ts'
import { phaseOf } from '../../client/cluster/phase.ts'
import { waitUntilSettled } from '../../client/cluster/wait.ts'
import { canPrompt, confirm } from '../terminal/confirm.ts'
import type { SpecDraft } from '../../client/spec/draft.ts'
import { terminalWidth } from '../terminal/layout.ts'
import { type Change, describeLosses, planLines } from '../terminal/plan.ts'
import { note, printLines } from '../terminal/style.ts'
import type { SpecOptions } from '../options/spec-options.ts'
import { readDraftInput, prepareSpecChange, type SpecChange } from '../../client/spec/spec-change.ts'

/** Refuses what the operator would call invalid, so that a mistake never replaces a good spec. */
async function validateDraft(cluster: Cluster, name: string, draft: SpecDraft): Promise<void> {
  let input: StackInput
  try {
    input = await readDraftInput(cluster, draft)
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return note(`left to the operator to validate, because of ${error.message}`)
  }
  const identity = { name, id: UNKNOWN, projectId: UNKNOWN, region: UNKNOWN } as const
  const { needsCloud } = validateStack(input, identity, { catalogue, limits, parametersFromManifest: true })
  if (needsCloud && !draft.spec.cloud)
    throw new UserError('the template uses the cloud; name its credentials with --cloud-secret')
}

/**
 * Asks before the spec is written, so that a "no" leaves the stack as it is. A stated `Destructive` or `Always` may be meant
 * for someone else to approve, and where the plan cannot be made here, the operator's is shown afterwards.
 */
async function confirmPlan(
  cluster: Cluster,
  old: LiveStack,
  change: SpecChange,
  { yes }: SpecOptions,
): Promise<Change[] | undefined> {
  const { name } = old.metadata
  const { cloud, requireApproval = 'DataLoss', dryRun, paused } = change.after.spec
  if (yes || !canPrompt() || !cloud || requireApproval !== 'DataLoss' || dryRun || paused) return undefined
  const report = await (
    await import('../../client/plan/plan-change.ts')
  )
    .planChange(cluster, name, old, change)
    .catch((error: unknown) => {
      if (!(error instanceof UserError || error instanceof TemplateError)) throw error
    })
  if (!report?.changes || !report.needsApproval) return undefined
  printLines(planLines(report, terminalWidth()))
  await confirm(cluster, {}, `Update ${name}?${describeLosses(report.changes)}`)
  return [...report.changes]
}

/** Without `--wait` a command lingers only where there may be something to approve, and an operator to say so. */
function mayNeedApproval({ spec }: LiveStack, old: LiveStack, { wait }: SpecOptions): boolean {
  if (wait) return true
  if (phaseOf(old) === 'unseen' || spec.requireApproval === 'Never') return false
  return spec.cloud !== undefined || spec.requireApproval !== undefined
}

export async function create(cluster: Cluster, name: string, options: SpecOptions): Promise<void> {
  const { hiddenValues, written, after } = await prepareSpecChange(cluster, name, undefined, options)
  await validateDraft(cluster, name, written)
  const abandoned = (await listAbandoned(cluster.client, cluster.namespace))?.some((each) => each.name === name)
  const stack = await hiddenValues.save(after, (spec) =>
    cluster.create({ apiVersion: API_VERSION, kind: KIND, metadata: { name }, spec }),
  )
  console.log(`${name} is being created`)
  if (abandoned) {
    note(`an abandoned stack has this name; if it is in the same cloud, ${name} takes its resources back`)
    await handleApproval(cluster, stack, { wait: options.wait })
  }
  if (options.wait) await waitUntilSettled(cluster, stack)
}

export async function update(cluster: Cluster, old: LiveStack, options: SpecOptions): Promise<void> {
  const { name, deletionTimestamp } = old.metadata
  refusePlaceholder(old)
  if (deletionTimestamp) throw new UserError(`${name} is being deleted`)
  const change = await prepareSpecChange(cluster, name, old, options)
  await validateDraft(cluster, name, change.written)
  const confirmed = await confirmPlan(cluster, old, change, options)
  const stack = await change.hiddenValues.save(change.after, (spec) => cluster.replaceSpec(old, spec))
  // As in Heat, updating a failed stack with the same input tries again.
  const again = phaseOf(old) === 'holding' && isDeepStrictEqual(inputOf(old.spec), inputOf(stack.spec))
  if (again) await sendRequest(cluster, stack, { name: 'retry' }, options.wait)
  const changed = again || stack.metadata.generation !== old.metadata.generation
  console.log(changed ? `${name} is being updated` : `${name} has this spec already`)
  if (confirmed || mayNeedApproval(stack, old, options)) await handleApproval(cluster, stack, { ...options, confirmed })
  if (options.wait) await waitUntilSettled(cluster, stack)
}

function inputOf({ template, environments, files, parameters, parametersFrom }: Spec): unknown {
  return [template, environments, files, parameters, parametersFrom]
}
