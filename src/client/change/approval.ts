import type { Status } from '../../api/status.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { condition, phaseOf } from '../cluster/phase.ts'
import type { StackRequest } from '../cluster/requests.ts'
import type { ExpectedResult } from '../cluster/wait.ts'
import type { Change } from '../plan/report.ts'
import { UserError } from '../user-error.ts'

export type PublishedPlan = NonNullable<Status['plan']>

export type PlanningResult =
  | { readonly kind: 'awaiting-approval'; readonly stack: LiveStack; readonly plan: PublishedPlan }
  /** The change has begun, or something other than approval delays it. */
  | { readonly kind: 'no-approval' }
  | { readonly kind: 'aborted' }

/** After a change has been asked for, waits until it is clear whether the operator wants its plan approved. */
export async function waitForPlan(cluster: Cluster, changed: LiveStack, signal?: AbortSignal): Promise<PlanningResult> {
  for await (const stack of cluster.watch(changed, signal)) {
    if (phaseOf(stack) === 'unobserved') continue
    const { reason } = condition(stack.status, 'Ready') ?? {}
    const { plan, stackStatus, stackStatusReason } = stack.status
    if (reason === 'AwaitingApproval' && plan) return { kind: 'awaiting-approval', stack, plan }
    const begun = stackStatus?.endsWith('_IN_PROGRESS') && stackStatusReason !== changed.status.stackStatusReason
    if (begun || reason !== 'Progressing') return { kind: 'no-approval' }
  }
  return { kind: signal?.aborted ? 'aborted' : 'no-approval' }
}

/** Whether the plan in status does nothing beyond the changes that a user has confirmed. */
export function isCoveredBy(confirmed: readonly Change[], { plan, omitted }: Status): boolean {
  const keyOf = ({ path, action, physicalId, losesData }: Change): string =>
    JSON.stringify([path, action, losesData && physicalId])
  const keys = new Set(confirmed.map(keyOf))
  const fits = (plan?.changes.length ?? 0) + (omitted?.plan ?? 0) <= confirmed.length
  return fits && (plan?.changes ?? []).every((change) => keys.has(keyOf(change)))
}

/** The plan that awaits approval. Throws UserError if there is none, or if it does not have the given id. */
export function pendingPlan({ metadata, status: { plan } }: LiveStack, id?: string): PublishedPlan {
  if (!plan) throw new UserError(`${metadata.name} has no plan that awaits approval`)
  if (id !== undefined && id !== plan.id) throw new UserError(`the plan that awaits approval is ${plan.id}, not ${id}`)
  return plan
}

export function approvalOf(plan: PublishedPlan): StackRequest {
  return { name: 'approve', value: plan.id }
}

/** The plan may be that of a delete, a rollback or a restore. Only rollbackOnFailure makes a rollback a failure. */
export function expectedAfterApproval({ metadata, spec }: LiveStack): ExpectedResult {
  if (metadata.deletionTimestamp) return { gone: 'unless-it-fails' }
  return spec.rollbackOnFailure ? { status: 'RESTORE_COMPLETE' } : { reason: 'RolledBack' }
}
