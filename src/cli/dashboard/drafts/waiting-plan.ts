import { z } from 'zod'
import { isCoveredBy, pendingPlan } from '../../../client/change/approval.ts'
import { phaseOf } from '../../../client/cluster/phase.ts'
import { planChange } from '../../../client/plan/plan-change.ts'
import { prepareSpecChange } from '../../../client/spec/spec-change.ts'
import { planView } from '../session/plan-view.ts'
import { stackName, task } from '../session/task.ts'

const NO_INPUT = { template: undefined, environments: [], files: [], parameters: new Map() }

/**
 * Status names the properties that a waiting plan changes, and not their values. A dry run of the spec gives those. The
 * changes are always the operator's, and the answer is null if the dry run is of something else, as for a rollback.
 */
export const planWithValues = task(stackName.extend({ id: z.string() }), async (session, { id, ...target }) => {
  const [cluster, stack] = [session.in(target), await session.details(target)]
  const plan = pendingPlan(stack, id)
  if (phaseOf(stack) === 'unobserved' || !stack.state?.isPlanOfInput(id)) return null
  const change = await prepareSpecChange(cluster, target.name, stack, NO_INPUT, { existing: true })
  const { changes } = await planChange(cluster, target.name, stack, change)
  if (!changes || !isCoveredBy(changes, stack.status)) return null
  const differences = new Map(changes.map((each) => [`${each.action} ${each.path}`, each.differences]))
  return planView(
    plan.changes.map((each) => ({ ...each, differences: differences.get(`${each.action} ${each.path}`) })),
  )
})
