import type { PlannedChange } from '../../engine/model/stack-status.ts'

/** A property's old and new value, masked. A side is absent where the property is not set. */
export interface Difference {
  readonly property: string
  readonly before?: unknown
  readonly after?: unknown
}

/** A change from a dry run, or from status, where a later release may have written an action that this one lacks. */
export interface Change extends Omit<PlannedChange, 'action'> {
  readonly action: string
  readonly differences?: readonly Difference[]
}

export interface PlanReport {
  /** The parts of the spec that differ. */
  readonly inputs: readonly string[]
  /** Absent if the user lacks the access to work them out. */
  readonly changes?: readonly (Change & PlannedChange)[]
  /** The operator would wait for `approve`. */
  readonly needsApproval?: boolean
  readonly warnings: readonly string[]
  /** Sentences that say what the plan could not check. */
  readonly leftOut: readonly string[]
}
