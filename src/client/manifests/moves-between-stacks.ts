import type { MoveEntry } from '../../engine/model/moves.ts'
import type { PlannedChange } from '../../engine/model/stack-status.ts'
import { keyOf } from '../../kube/objects.ts'
import type { LiveStack } from '../cluster/cluster.ts'
import type { StackPlan } from '../plan/report.ts'

type LiveStacks = ReadonlyMap<string, LiveStack>
type Resource = Pick<PlannedChange, 'path' | 'type'>

/** Each stack is planned against the others' present state, so it does not know all that they will take from it. */
function withTaken(plan: StackPlan, others: readonly StackPlan[], live: LiveStacks): StackPlan {
  const taken = others.flatMap(({ name: toStack, changes = [] }) =>
    changes.flatMap(({ fromStack, from, path, type, physicalId }): PlannedChange[] =>
      fromStack === plan.name ? [{ path, type, action: 'Move', from, toStack, physicalId }] : [],
    ),
  )
  if (taken.length === 0 || !plan.changes) return plan
  const paths = new Set(taken.map(({ from }) => from))
  const own = plan.changes.filter(
    ({ action, path, from, toStack }) =>
      !(toStack === undefined ? action === 'Delete' && paths.has(path) : paths.has(from)),
  )
  const asksOnlyForLoss =
    (live.get(keyOf(plan))?.spec.requireApproval ?? 'DataLoss') === 'DataLoss' && plan.action !== 'Delete'
  const isSpared =
    asksOnlyForLoss && plan.changes.some(({ losesData }) => losesData) && !own.some(({ losesData }) => losesData)
  return { ...plan, changes: [...own, ...taken], needsApproval: plan.needsApproval && !isSpared }
}

/** The resources that a stack deletes, or leaves behind when it is abandoned. */
function droppedBy(plan: StackPlan, live: LiveStacks): Resource[] {
  const { action, changes = [] } = plan
  if (action !== 'Abandon')
    return changes.filter((change) => change.action === 'Delete' && !change.moved && !change.conditional)
  const rows = live.get(keyOf(plan))?.status.resources ?? []
  const nested = new Set(rows.map(({ path }) => path.split('/').slice(0, -1).join('/')))
  return rows.filter(({ path }) => !nested.has(path) && !changes.some(({ from }) => from === path))
}

/** A revert: what a stack's template has again moves back to it from a stack that drops it or is abandoned. */
function withMovesBack(
  plan: StackPlan,
  movesBack: readonly PlannedChange[],
  others: readonly StackPlan[],
  live: LiveStacks,
): StackPlan {
  const holders = others.filter(({ name }) => movesBack.some(({ fromStack }) => fromStack === name))
  const dropped = new Map(holders.map((each) => [each.name, new Set(droppedBy(each, live).map(({ path }) => path))]))
  const isAbandoned = (name: string): boolean => !live.has(keyOf({ namespace: plan.namespace, name }))
  const moves = movesBack.filter(
    ({ fromStack = '', from = '' }) => dropped.get(fromStack)?.has(from) ?? isAbandoned(fromStack),
  )
  if (moves.length === 0 || !plan.changes) return plan
  return { ...plan, action: plan.action === 'None' ? 'Update' : plan.action, changes: [...plan.changes, ...moves] }
}

/** Suggests a move where just one stack drops a resource and just one creates its like, with the same path and type. */
function suggestionsFor(plan: StackPlan, all: readonly StackPlan[], live: LiveStacks): MoveEntry[] {
  const idOf = ({ path, type }: Resource): string => `${type} ${path}`
  const createdBy = ({ changes = [] }: StackPlan): string[] =>
    changes.filter(({ action }) => action === 'Create').map(idOf)
  const others = all.filter((other) => other !== plan)
  const [created, createdElsewhere] = [new Set(createdBy(plan)), new Set(others.flatMap(createdBy))]
  if (created.size === 0) return []
  const givers = others.map((giver) => ({ giver, dropped: droppedBy(giver, live) }))
  const drops = Map.groupBy(
    givers.flatMap(({ dropped }) => dropped),
    idOf,
  )
  return givers.flatMap(({ giver: { name: stack, action }, dropped }): MoveEntry[] => {
    const alike = dropped.filter(
      (each) => created.has(idOf(each)) && !createdElsewhere.has(idOf(each)) && drops.get(idOf(each))?.length === 1,
    )
    const isRename =
      plan.action === 'Create' && action !== 'Update' && alike.length > 0 && alike.length === dropped.length
    return isRename ? [{ stack }] : alike.map(({ path }) => ({ stack, from: path, to: path }))
  })
}

/** Shows each move between two stacks in the giver's plan too, and suggests those that seem to be missing. */
export function withMovesBetweenStacks(
  plans: readonly StackPlan[],
  live: LiveStacks,
  movesBack: ReadonlyMap<string, readonly PlannedChange[]>,
): StackPlan[] {
  const beside = (plan: StackPlan, all: readonly StackPlan[]): StackPlan[] =>
    all.filter(({ namespace }) => namespace === plan.namespace)
  const reverted = plans.map((plan) => withMovesBack(plan, movesBack.get(keyOf(plan)) ?? [], beside(plan, plans), live))
  const moved = reverted.map((plan) => withTaken(plan, beside(plan, reverted), live))
  return moved.map((plan) => {
    const suggestedMoves = suggestionsFor(plan, beside(plan, moved), live)
    return suggestedMoves.length > 0 ? { ...plan, suggestedMoves } : plan
  })
}
