import type { Sources } from '../core/definition.ts'
import type { Environment } from '../template/environment.ts'
import { Diagnostics } from '../core/diagnostics.ts'
import type { TemplateFiles } from '../template/files.ts'
import type { OnHidden } from '../template/parameters.ts'
import type { BuiltinTypes } from './provider-compatibility.ts'
import type { ConstraintContext } from '../constraints/constraints.ts'

/** What the root stack and all that is nested in it share. */
export interface BindContext extends ConstraintContext {
  readonly sources: Sources
  readonly files: TemplateFiles
  readonly environment: Environment
  readonly builtin: BuiltinTypes | undefined
  readonly onHidden: OnHidden | undefined
  /** Present when problems are reported as they are found, and not thrown. */
  readonly diagnostics: Diagnostics | undefined
}
