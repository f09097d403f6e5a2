import type { Status } from '../../api/status.ts'
import type { StaticGraph } from '../../engine/index.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import type { StackDetails } from '../inspect/stack-details.ts'
import type { Change } from '../plan/report.ts'
import type { KubectlFlags } from '../text/shell.ts'

/** What a diagnosis is made from. */
export interface DiagnosisSources {
  readonly details: StackDetails
  readonly kubectlFlags: KubectlFlags
  /** What the spec asks for, as far as the user may read it. */
  readonly input?: StackInput
  readonly staticGraph?: StaticGraph
  /** The sign that no operator is running, if there is one. */
  readonly noOperator?: string
}

export type StatusFailure = NonNullable<Status['failure']>
export type FailureOrigin =
  | 'template'
  | 'credentials'
  | 'backend'
  | 'transport'
  | 'guest'
  | 'timeout'
  | 'person'
  | 'operator'

export const ORIGIN_TEXTS: Readonly<Record<FailureOrigin, string>> = {
  template: 'in the template or its parameters',
  credentials: 'in the credentials',
  backend: 'the backend refused',
  transport: 'in the transport: no proper answer came',
  guest: 'a guest did not report success',
  timeout: 'it took too long',
  person: 'someone cancelled it',
  operator: 'in the operator',
}

/** The failed resource, or a nested stack around it. */
export interface ChainEntry {
  readonly path: string
  readonly type?: string
  /** Where it is declared. */
  readonly at?: string
}

export interface WaitingResource {
  readonly path: string
  readonly for: string
  readonly since?: string
}

/** Lines of a template, masked. */
export interface Excerpt {
  readonly file: string
  readonly line: number
  readonly lines: readonly { readonly number: number; readonly text: string }[]
}

export interface Remedy {
  readonly advice: string
  readonly commands: readonly string[]
  /** What is lost by it. Only a dangerous remedy has this. */
  readonly cost?: string
}

/** The field names are those of `kubectl heat diagnose -o json`. */
export interface Diagnosis {
  readonly stack: string
  readonly status?: string
  readonly state: string
  readonly summary: string
  readonly noOperator?: string
  /** The tool that applies the stack's manifest, so that a fix belongs in a commit. */
  readonly managedBy?: string
  readonly cause?: StatusFailure & {
    readonly fault: FailureOrigin
    readonly chain: readonly ChainEntry[]
    readonly excerpt?: Excerpt
  }
  readonly alsoFailed: readonly { readonly path: string; readonly reason?: string }[]
  readonly neverStarted: readonly string[]
  readonly waits: readonly WaitingResource[]
  readonly drifted: readonly string[]
  /** The changes of a waiting plan that lose data. */
  readonly dataLoss: readonly Change[]
  readonly waysOut: readonly Remedy[]
  readonly leftOut: readonly string[]
}
