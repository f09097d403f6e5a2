import type { Mode } from './decide.ts'
import type { Effort } from './effort.ts'
import { Failure, Forbidden } from './failure.ts'
import type { Node } from './graph.ts'
import type { Choice } from './wanted.ts'

const ACTIONS = { create: 'Create', adopt: 'Adopt', update: 'Update', rebuild: 'Rebuild', replace: 'Replace' } as const

/** What stands between a decision and its effect: the type's refusal, restrictions, the approved plan and the pre hook. */
export async function admit<C>(effort: Effort<C>, node: Node<C>, choice: Choice, mode: Mode): Promise<void> {
  const { path, definition, type } = node
  if (choice.kind === 'keep' || choice.kind === 'finish') return
  if (choice.kind === 'adopt' && effort.run.state.at(path).some(({ id }) => id === choice.id)) return
  const property = 'because' in choice ? choice.because[0] : undefined
  if (choice.kind === 'refuse') {
    const hint = 'Put the value back, or mark the resource unhealthy to have it replaced.'
    throw new Failure('Rejected', choice.message, { property, hint })
  }
  const fresh = choice.kind === 'create' || choice.kind === 'adopt'
  const action = choice.kind === 'replace' ? 'replace' : 'update'
  if (!fresh && mode !== 'undo' && definition.restrictedActions.includes(action)) {
    const hint = "Undo the change, or take the action out of the environment's restricted_actions."
    throw new Forbidden('Rejected', `the environment has restricted the action "${action}" for this resource`, {
      property,
      hint,
    })
  }
  if (type.kind !== 'composite') effort.permit(path, ACTIONS[choice.kind])
  await effort.passHook(path, definition.hooks, fresh ? 'pre-create' : 'pre-update')
}
