import { holdsData, requireLossAllowed } from '../context/data-loss.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { checkTakeovers } from '../context/other-owners.ts'
import type { Mode } from '../graph/decide.ts'
import type { Decision } from '../graph/evaluate-resource.ts'
import { isInherited, type ResourceNode } from '../graph/graph.ts'
import { Failure, Forbidden, Unplanned } from '../model/failure.ts'
import type { Takeover } from '../state/stack-record.ts'
import { requireApproved } from './approved-plan.ts'
import { passHook } from './hooks.ts'

const ACTIONS = { create: 'Create', adopt: 'Adopt', update: 'Update', rebuild: 'Rebuild', replace: 'Replace' } as const

/** Why the type or the environment does not allow a step, if so. */
export function refusalOf({ definition }: ResourceNode, choice: Decision, mode: Mode): Failure | undefined {
  const property = 'because' in choice ? choice.because[0] : undefined
  if (choice.kind === 'refuse') {
    const hint = 'Put the value back, or mark the resource unhealthy to have it replaced.'
    return new Failure('Rejected', choice.message, { property, hint })
  }
  const action =
    choice.kind === 'replace' ? 'replace' : choice.kind === 'update' || choice.kind === 'rebuild' ? 'update' : undefined
  if (!action || mode === 'undo' || !definition.restrictedActions.includes(action)) return undefined
  const hint = "Undo the change, or take the action out of the environment's restricted_actions."
  return new Forbidden('Rejected', `the environment has restricted the action "${action}" for this resource`, {
    property,
    hint,
  })
}

/** What stands between a decision and its effect: a refusal, the approved plan, another owner and the pre hook. */
export async function checkStep(
  context: OperationContext,
  node: ResourceNode,
  choice: Decision,
  mode: Mode,
): Promise<void> {
  const { path, definition, type } = node
  const refusal = refusalOf(node, choice, mode)
  if (refusal) throw refusal
  if (choice.kind === 'keep' || choice.kind === 'finish' || choice.kind === 'refuse') return
  if (choice.kind === 'adopt' && context.state.at(path).some(({ id }) => id === choice.id)) return
  const fresh = choice.kind === 'create' || choice.kind === 'adopt'
  const destroys = choice.kind === 'update' && choice.destroys !== undefined
  if (type.kind !== 'composite')
    requireApproved(context.operation, path, isInherited(node) ? 'Adopt' : ACTIONS[choice.kind], destroys)
  await guardObject(context, choice)
  await passHook(context, path, definition.hooks, fresh ? 'pre-create' : 'pre-update')
}

/** Stops a step that would lose data without approval, or change or replace what another stack has taken. */
async function guardObject(context: OperationContext, choice: Decision): Promise<void> {
  const { operation } = context
  if (!('instance' in choice) || choice.instance.kind !== 'object') return
  const { instance } = choice
  const replaced = choice.kind === 'replace'
  const lost = replaced ? holdsData(context, instance) : 'losesData' in choice && choice.losesData
  if (lost) requireLossAllowed(context.state, operation, instance)
  if (!replaced || !operation.marks?.includes(instance.key)) await context.ownership.require(instance)
}

/** A plan does not see every adoption: it cannot look into a group whose size is not known yet. */
export async function requireTakeover(context: OperationContext, takeover: Takeover): Promise<void> {
  const { operation } = context
  const { id, marker } = takeover
  if (operation.takeovers?.some((planned) => planned.id === id && planned.marker === marker)) return
  if ((await checkTakeovers(context, [takeover], false)).length === 0) return
  throw new Unplanned(`${id} has the marker of a stack that this cluster does not know, which no approved plan showed`)
}
