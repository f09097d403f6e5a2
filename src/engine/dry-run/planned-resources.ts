import type { Dict } from '../../hot/value/value.ts'
import type { JobContext } from '../context/job-context.ts'
import type { StackNode } from '../graph/graph.ts'
import { maskDict } from '../masking/mask-dict.ts'
import type { PlanResult } from '../plan/plan.ts'
import { type DeclaredMember, outlineOf, type StackOutline } from './outline.ts'

export interface PlannedResource extends DeclaredMember {
  /** Masked, and null where a value is not known yet. Empty for a nested stack. */
  readonly properties: Dict
  readonly nested: PlannedStack | undefined
}

/** A stack as a plan would leave it, with the resources that do not change. */
export interface PlannedStack extends Omit<StackOutline, 'members'> {
  readonly members: readonly PlannedResource[]
}

export function plannedStack(context: JobContext, wanted: PlanResult['wanted'], stackNode: StackNode): PlannedStack {
  const { secrets } = context.state
  const outline = outlineOf(stackNode, secrets, false)
  const nodes = [...stackNode.nodes.values()]
  const members = outline.members.map((member, index) => {
    const { path = '', child } = nodes[index] ?? {}
    const properties = maskDict(secrets.markOutputs(wanted.get(path)?.properties ?? new Map()))
    return { ...member, properties, nested: child && plannedStack(context, wanted, child) }
  })
  return { ...outline, members }
}
