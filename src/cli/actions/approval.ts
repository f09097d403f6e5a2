import type { Status } from '../../api/status.ts'
import { askYesNo, canPrompt } from '../terminal/confirm.ts'
import type { ChangeOptions } from '../options/options.ts'
import { terminalWidth } from '../terminal/layout.ts'
import { type Change, changeLines, describeLosses } from '../terminal/plan.ts'
import { kubectl } from '../../client/text/shell.ts'
import { note, printLines } from '../terminal/style.ts'
import { sendRequest } from '../../client/cluster/requests.ts'
import type { Cluster, LiveStack } from '../../client/cluster/cluster.ts'
import { condition, phaseOf } from '../../client/cluster/phase.ts'

const PLANNING_MILLIS = 30_000

export interface Consent extends ChangeOptions {
  /** A plan that the user has seen, and agreed to. */
  readonly confirmed?: readonly Change[]
}

/** Prints a plan from status, and gives the question to ask about it. */
export function showPlan({ metadata, status }: LiveStack, plan: NonNullable<Status['plan']>): string {
  printLines(changeLines(plan.changes, terminalWidth()))
  const omitted = status.omitted?.plan
  if (omitted) note(`status leaves out ${omitted} more changes; those that lose data come first`)
  return `Apply plan ${plan.id} to ${metadata.name}?${describeLosses(plan.changes)}`
}

function isCovered(confirmed: readonly Change[], { plan, omitted }: Status): boolean {
  const essence = ({ path, action, physicalId, losesData }: Change): string =>
    JSON.stringify([path, action, losesData && physicalId])
  const agreed = new Set(confirmed.map(essence))
  const fits = (plan?.changes.length ?? 0) + (omitted?.plan ?? 0) <= confirmed.length
  return fits && (plan?.changes ?? []).every((change) => agreed.has(essence(change)))
}

/** The stack if it comes to await approval. Undefined once it has begun the change, or is held up by something else. */
async function untilPlanned(cluster: Cluster, stack: LiveStack, patient: boolean): Promise<LiveStack | undefined> {
  const deadline = patient ? undefined : AbortSignal.timeout(PLANNING_MILLIS)
  for await (const now of cluster.watch(stack, deadline)) {
    const { reason } = condition(now.status, 'Ready') ?? {}
    if (phaseOf(now) === 'unseen') continue
    if (reason === 'AwaitingApproval') return now
    const { stackStatus, stackStatusReason } = now.status
    const begun = stackStatus?.endsWith('_IN_PROGRESS') && stackStatusReason !== stack.status.stackStatusReason
    if (begun || reason !== 'Progressing') return undefined
  }
  if (deadline?.aborted) {
    const diagnose = kubectl(cluster.kubectlFlags, 'heat', 'diagnose', stack.metadata.name)
    note(`the change has not begun, and may yet need approval: ${diagnose}`)
  }
  return undefined
}

/** After a change has been asked for: if the operator wants its plan approved, shows it and gets an answer if it can. */
export async function handleApproval(cluster: Cluster, changed: LiveStack, consent: Consent): Promise<void> {
  const { confirmed, yes, wait = false } = consent
  const stack = await untilPlanned(cluster, changed, wait && (yes === true || confirmed !== undefined))
  const plan = stack?.status.plan
  if (!stack || !plan) return
  if (!confirmed || !isCovered(confirmed, stack.status)) {
    if (confirmed) note("the operator's plan is not the one that you confirmed")
    const question = showPlan(stack, plan)
    if (!yes && !(canPrompt() && (await askYesNo(cluster, question)))) {
      const { name } = stack.metadata
      const command = kubectl(cluster.kubectlFlags, 'heat', 'approve', name, plan.id)
      return note(`${name} is not changed until this plan is approved: ${command}`, 'warning')
    }
  }
  await sendRequest(cluster, stack, { name: 'approve', value: plan.id }, wait)
  console.log(`plan ${plan.id} is approved`)
}
