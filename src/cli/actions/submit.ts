import { checkManagedEdit } from '../../client/change/managed-edit.ts'
import { createStack, requireUpdatable, updateStack, validateChange } from '../../client/change/submit.ts'
import type { Cluster, LiveStack } from '../../client/cluster/cluster.ts'
import { phaseOf } from '../../client/cluster/phase.ts'
import type { Change } from '../../client/plan/report.ts'
import type { SpecChange } from '../../client/spec/spec-change.ts'
import { UserError } from '../../client/user-error.ts'
import { describeProblem, TemplateError } from '../../hot/core/template-error.ts'
import type { SpecOptions } from '../options/spec-options.ts'
import { canPrompt, confirm } from '../terminal/confirm.ts'
import { terminalWidth } from '../terminal/layout.ts'
import { describeLosses, planLines } from '../terminal/plan.ts'
import { note, printLines, warn } from '../terminal/style.ts'
import { handleApproval } from './approval.ts'
import { changeFromFlags } from './spec-change.ts'
import { waitWithProgress } from './wait.ts'

async function validatedChange(
  cluster: Cluster,
  name: string,
  old: LiveStack | undefined,
  options: SpecOptions,
): Promise<SpecChange> {
  const change = await changeFromFlags(cluster, name, old, options)
  const { skippedBecause, warnings = [] } = await validateChange(cluster, name, change)
  for (const problem of warnings) warn(describeProblem(problem))
  if (skippedBecause !== undefined) note(`left to the operator to validate, because of ${skippedBecause}`)
  return change
}

/**
 * Asks before the spec is written, so that a "no" leaves the stack as it is. It does not ask if `requireApproval` is
 * `Destructive` or `Always`, since someone else may be meant to approve. If the plan cannot be made here, the operator's
 * plan is shown afterwards.
 */
async function confirmPlan(
  cluster: Cluster,
  old: LiveStack,
  change: SpecChange,
  { yes }: SpecOptions,
): Promise<readonly Change[] | undefined> {
  const { name } = old.metadata
  const { cloud, requireApproval = 'DataLoss', dryRun, paused } = change.after.spec
  if (yes || !canPrompt() || !cloud || requireApproval !== 'DataLoss' || dryRun || paused) return undefined
  const { planChange } = await import('../../client/plan/plan-change.ts')
  const report = await planChange(cluster, name, old, change).catch((error: unknown) => {
    if (!(error instanceof UserError || error instanceof TemplateError)) throw error
  })
  if (!report?.changes || !report.needsApproval) return undefined
  printLines(planLines(report, terminalWidth()))
  await confirm(cluster, {}, `Update ${name}?${describeLosses(report.changes)}`)
  return report.changes
}

/** Without `--wait`, the command waits for the operator's plan only if one is running and may ask for approval. */
function mayNeedApproval({ spec }: LiveStack, old: LiveStack, { wait }: SpecOptions): boolean {
  if (wait) return true
  if (phaseOf(old) === 'unobserved' || spec.requireApproval === 'Never') return false
  return spec.cloud !== undefined || spec.requireApproval !== undefined
}

export async function create(cluster: Cluster, name: string, options: SpecOptions): Promise<void> {
  const change = await validatedChange(cluster, name, undefined, options)
  const { stack, wasAbandoned } = await createStack(cluster, name, change, { onWarning: warn })
  console.log(`${name} is being created`)
  if (wasAbandoned) {
    note(`an abandoned stack has this name; if it is in the same cloud, ${name} takes its resources back`)
    await handleApproval(cluster, stack, { wait: options.wait })
  }
  if (options.wait) await waitWithProgress(cluster, stack)
}

export async function update(cluster: Cluster, old: LiveStack, options: SpecOptions): Promise<void> {
  const { name } = old.metadata
  requireUpdatable(old)
  const change = await validatedChange(cluster, name, old, options)
  const warning = checkManagedEdit(old, change.hiddenValues.specOf(change.after), options.override)
  const confirmed = await confirmPlan(cluster, old, change, options)
  const { stack, changed } = await updateStack(cluster, old, change, { onWarning: warn, waitForever: options.wait })
  if (warning !== undefined) warn(warning)
  console.log(changed ? `${name} is being updated` : `${name} has this spec already`)
  if (confirmed || mayNeedApproval(stack, old, options)) await handleApproval(cluster, stack, { ...options, confirmed })
  if (options.wait) await waitWithProgress(cluster, stack)
}
