import type { AbandonedStack } from '../../../client/cluster/abandoned.ts'
import type { LiveStack } from '../../../client/cluster/cluster.ts'
import { managingTool } from '../../../client/cluster/managing-tool.ts'
import { condition, type Phase, phaseOf } from '../../../client/cluster/phase.ts'
import { rowOf, type StackRow } from '../../../client/inspect/list.ts'
import { summary } from '../../../client/plan/wording.ts'

/** A row of the list of stacks, and the heading of a stack's page. */
export interface StackSummary extends StackRow {
  /** It changes whenever the HeatStack does. */
  readonly version: string
  readonly phase: Phase | 'abandoned'
  readonly message: string
  readonly managedBy?: string
  /** A waiting plan would destroy data. */
  readonly losesData?: boolean
  readonly tags?: readonly string[]
}

export function summaryOf(stack: LiveStack): StackSummary {
  const { metadata, spec, status } = stack
  const tool = managingTool(stack)
  return {
    ...rowOf(stack),
    version: metadata.resourceVersion,
    phase: phaseOf(stack),
    // The condition's own message tells how to approve with an annotation.
    message:
      status.plan && !status.omitted?.plan ? summary(status.plan.changes) : (condition(status, 'Ready')?.message ?? ''),
    managedBy: tool?.tracks ? tool.name : undefined,
    losesData: status.plan?.changes.some(({ losesData }) => losesData),
    tags: spec.tags,
  }
}

export function abandonedSummary({ namespace, name, created }: Omit<AbandonedStack, 'movedWith'>): StackSummary {
  const message = 'Its resources and state remain, without a HeatStack.'
  return { namespace, name, created, version: 'abandoned', phase: 'abandoned', state: 'Abandoned', message }
}
