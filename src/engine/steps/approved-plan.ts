import type { ApprovedPlan, Grant } from '../machine/operation.ts'
import { Unplanned } from '../model/failure.ts'
import { isWithin } from '../model/path.ts'
import type { PlannedChange } from '../model/stack-status.ts'

type PlannedAction = PlannedChange['action']

const COVERED_BY: Partial<Record<PlannedAction, readonly PlannedAction[]>> = {
  Rebuild: ['Rebuild', 'Replace'],
  Replace: ['Replace'],
  Delete: ['Delete', 'Replace'],
}

const changesByPath = new WeakMap<ApprovedPlan, ReadonlyMap<string, ApprovedPlan['changes']>>()

/** Throws unless the operation may take this step. An update that `destroys` something must be listed like a delete. */
export function requireApproved(
  { approvedPlan: plan }: Grant,
  path: string,
  action: PlannedAction,
  destroys = false,
): void {
  const covering = COVERED_BY[action]
  if (!plan || (!covering && !destroys && !plan.strict) || plan.open.some((open) => isWithin(path, open))) return
  const byPath = changesByPath.get(plan) ?? Map.groupBy(plan.changes, ([listed]) => listed)
  changesByPath.set(plan, byPath)
  if (byPath.get(path)?.some(([, listed]) => covering?.includes(listed) ?? true)) return
  throw new Unplanned(`the plan did not list "${action}" for this resource`)
}
