import type { MoveEntry } from '../../engine/model/moves.ts'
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

export type PlanSeverity = 'none' | 'harmless' | 'destructive' | 'unknown'

/** What applying manifests does to one HeatStack. */
export interface StackPlan extends PlanReport {
  readonly namespace: string
  readonly name: string
  /** `Delete` and `Abandon` are for a stack that is pruned, and `Prune` for one whose state cannot be read to tell which. */
  readonly action: 'None' | 'Create' | 'Update' | 'Delete' | 'Abandon' | 'Prune'
  /** Why it is abandoned, or why it changes although the manifests do not have it. */
  readonly reason?: string
  /** Why it cannot be applied. There are then no `changes`. */
  readonly errors: readonly string[]
  /** Entries for its `spec.moved` that would take resources from other stacks, in the place of new ones. */
  readonly suggestedMoves?: readonly MoveEntry[]
}

export interface ManifestsPlan {
  /** Each after those that it depends on, and the pruned ones last. */
  readonly stacks: readonly StackPlan[]
}
