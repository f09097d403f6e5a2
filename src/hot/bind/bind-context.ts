import type { Environment } from '../template/environment.ts'
import { Diagnostics } from '../core/diagnostics.ts'
import type { TemplateFiles } from '../template/files.ts'
import type { Limits } from '../core/limits.ts'
import type { OnHidden } from '../template/parameters.ts'
import type { BuiltinTypes } from './provider-compatibility.ts'

/** What the root stack and all that is nested in it share. */
export interface Tree {
  readonly library: TemplateFiles
  readonly environment: Environment
  readonly limits: Limits
  readonly builtin: BuiltinTypes | undefined
  readonly onHidden: OnHidden | undefined
  /** Present when problems are reported as they are found, and not thrown. */
  readonly findings: Diagnostics | undefined
}
