import type { Problem } from '../../hot/core/template-error.ts'

/** What `validate` has found in one template, or in one HeatStack. */
export interface Verdict {
  /** As `namespace/name`. */
  readonly stack?: string
  readonly errors: readonly Problem[]
  readonly warnings: readonly Problem[]
  readonly leftOut?: readonly string[]
}
