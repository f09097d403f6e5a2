import { holdsData, requireLossAllowed } from '../context/data-loss.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { checkTakeovers } from '../context/other-owners.ts'
import type { Mode } from '../graph/decide.ts'
import type { Decision } from '../graph/evaluate-resource.ts'
import { isInherited, type ResourceNode } from '../graph/graph.ts'
import { appliesInput, type Takeover, unhealthyIn } from '../machine/operation.ts'
import { Failure, Forbidden, Unplanned } from '../model/failure.ts'
import { requireApproved } from './approved-plan.ts'
import { passHook } from './hooks.ts'

const ACTIONS = { create: 'Create', adopt: 'Adopt', update: 'Update', rebuild: 'Rebuild', replace: 'Replace' } as const

/** Why the type or the environment does not allow a step, if so. */
export function refusalOf({ definition }: ResourceNode, decision: Decision, mode: Mode): Failure | undefined {
  const property = 'because' in decision ? decision.because[0] : undefined
  if (decision.kind === 'refuse') {
    const hint = 'Put the value back, or mark the resource unhealthy to have it replaced.'
    return new Failure('Rejected', decision.message, { property, hint })
  }
  const action =
    decision.kind === 'replace'
      ? 'replace'
      : decision.kind === 'update' || decision.kind === 'rebuild'
        ? 'update'
        : undefined
  if (!action || mode === 'rollback' || !definition.restrictedActions.includes(action)) return undefined
  const hint = "Undo the change, or take the action out of the environment's restricted_actions."
  return new Forbidden('Rejected', `the environment has restricted the action "${action}" for this resource`, {
    property,
    hint,
    restricted: action,
  })
}

/** What stands between a decision and its effect: a refusal, the approved plan, another owner and the pre hook. */
export async function checkStep(
  context: OperationContext,
  node: ResourceNode,
  decision: Decision,
  mode: Mode,
): Promise<void> {
  const { path, definition, type } = node
  const refusal = refusalOf(node, decision, mode)
  if (refusal) throw refusal
  // In Heat, every update stops at this hook. An update that nobody asked for stops only if the resource changes.
  const isRequested = appliesInput(context.operation) && context.operation.requested
  if (decision.kind === 'keep' && isRequested && context.state.isEstablished(decision.instance))
    await passHook(context, path, definition.hooks, 'pre-update')
  if (decision.kind === 'keep' || decision.kind === 'finish' || decision.kind === 'refuse') return
  if (decision.kind === 'adopt' && context.state.at(path).some(({ id }) => id === decision.id)) return
  const fresh = decision.kind === 'create' || decision.kind === 'adopt'
  const destroys = decision.kind === 'update' && decision.destroys !== undefined
  if (type.kind !== 'composite')
    requireApproved(context.operation, path, isInherited(node) ? 'Adopt' : ACTIONS[decision.kind], destroys)
  await checkObject(context, decision)
  await passHook(context, path, definition.hooks, fresh ? 'pre-create' : 'pre-update')
}

/** Stops a step that would lose data without approval, or change or replace what another stack has taken. */
async function checkObject(context: OperationContext, decision: Decision): Promise<void> {
  const { operation } = context
  if (!('instance' in decision) || decision.instance.kind !== 'object') return
  const { instance } = decision
  const replaced = decision.kind === 'replace'
  const lost = replaced ? holdsData(context, instance) : 'losesData' in decision && decision.losesData
  if (lost) requireLossAllowed(context.state, operation, instance)
  if (!replaced || !unhealthyIn(operation).includes(instance.key)) await context.ownership.require(instance)
}

/** A plan does not see every adoption: it cannot look into a group whose size is not known yet. */
export async function requireTakeover(context: OperationContext, takeover: Takeover): Promise<void> {
  const { operation } = context
  const { id, marker } = takeover
  if (operation.takeovers?.some((planned) => planned.id === id && planned.marker === marker)) return
  if ((await checkTakeovers(context, [takeover], false)).length === 0) return
  throw new Unplanned(`${id} has the marker of a stack that this cluster does not know, which no approved plan showed`)
}
