import { approvalOf, isCoveredBy, type PublishedPlan, waitForPlan } from '../../client/change/approval.ts'
import type { Cluster, LiveStack } from '../../client/cluster/cluster.ts'
import { sendRequest } from '../../client/cluster/requests.ts'
import type { Change } from '../../client/plan/report.ts'
import { kubectl } from '../../client/text/shell.ts'
import type { ChangeOptions } from '../options/options.ts'
import { askYesNo, canPrompt } from '../terminal/confirm.ts'
import { terminalWidth } from '../terminal/layout.ts'
import { changeLines, describeLosses } from '../terminal/plan.ts'
import { note, printLines } from '../terminal/style.ts'

const PLANNING_MILLIS = 30_000

interface ApprovalOptions extends ChangeOptions {
  /** A plan that the user has already seen and confirmed. */
  readonly confirmed?: readonly Change[]
}

/** Prints a plan from status, and returns the question to ask about it. */
export function showPlan({ metadata, status }: LiveStack, plan: PublishedPlan): string {
  printLines(changeLines(plan.changes, terminalWidth()))
  const omitted = status.omitted?.plan
  if (omitted) note(`status leaves out ${omitted} more changes; those that lose data come first`)
  return `Apply plan ${plan.id} to ${metadata.name}?${describeLosses(plan.changes)}`
}

/** After a change has been asked for: if the operator wants its plan approved, shows it and asks the user. */
export async function handleApproval(cluster: Cluster, changed: LiveStack, options: ApprovalOptions): Promise<void> {
  const { confirmed, yes, wait = false } = options
  const { name } = changed.metadata
  const waitForever = wait && (yes === true || confirmed !== undefined)
  const result = await waitForPlan(cluster, changed, waitForever ? undefined : AbortSignal.timeout(PLANNING_MILLIS))
  if (result.kind === 'aborted') {
    note(
      `the change has not begun, and may yet need approval: ${kubectl(cluster.kubectlFlags, 'heat', 'diagnose', name)}`,
    )
  }
  if (result.kind !== 'awaiting-approval') return
  const { stack, plan } = result
  if (!confirmed || !isCoveredBy(confirmed, stack.status)) {
    if (confirmed) note("the operator's plan is not the one that you confirmed")
    const question = showPlan(stack, plan)
    if (!yes && !(canPrompt() && (await askYesNo(cluster, question)))) {
      const command = kubectl(cluster.kubectlFlags, 'heat', 'approve', name, plan.id)
      return note(`${name} is not changed until this plan is approved: ${command}`, 'warning')
    }
  }
  await sendRequest(cluster, stack, approvalOf(plan), wait)
  console.log(`plan ${plan.id} is approved`)
}
