import { holdsData } from '../context/data-loss.ts'
import { objectTypeOf, type StackContext } from '../context/stack-context.ts'
import type { ResourceNode, StackNode } from '../graph/graph.ts'
import { isReady } from '../machine/instance-phase.ts'
import { isWithin } from '../model/path.ts'
import type { PlannedChange } from '../model/stack-status.ts'

function undecidedIn(stackNode: StackNode | undefined): ResourceNode[] {
  return [...(stackNode?.nodes.values() ?? [])].flatMap((node) =>
    node.definition.undecided ? node : undecidedIn(node.child),
  )
}

/**
 * A resource's condition may depend on another stack's future output. The operator's plan takes a condition that is not known
 * for true. This adds what happens if it is false.
 */
export function withOpenConditions(
  context: StackContext,
  root: StackNode | undefined,
  changes: readonly PlannedChange[],
): readonly PlannedChange[] {
  const open = undecidedIn(root)
  const isOpen = ({ path }: { readonly path: string }): boolean => open.some((node) => isWithin(path, node.path))
  const deleted = new Set(changes.flatMap(({ action, path }) => (action === 'Delete' ? path : [])))
  const deletions = context.state
    .current()
    .filter((each) => isOpen(each) && isReady(each) && each.kind !== 'composite' && !deleted.has(each.path))
    .filter(({ ownership, deletionPolicy }) => ownership !== 'external' && deletionPolicy !== 'Retain')
    .map((instance): PlannedChange => {
      const isObject = instance.kind === 'object'
      const losesData = isObject && (holdsData(context, instance) || objectTypeOf(context, instance).hasDisks === true)
      return {
        path: instance.path,
        type: instance.declaredType,
        action: 'Delete',
        conditional: true,
        reason: 'its condition may turn out false',
        ...(isObject && { physicalId: instance.id }),
        ...(losesData && { losesData }),
      }
    })
  return [
    ...changes.map((change) =>
      isOpen(change) && change.action !== 'Delete' ? { ...change, conditional: true } : change,
    ),
    ...deletions,
  ]
}
