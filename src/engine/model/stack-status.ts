import type { Hook } from '../../hot/core/definition.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { CloudIdentity, RequestName } from './desired-state.ts'
import type { Blocker, Category } from './failure.ts'

export type Readiness = { readonly message: string } & (
  | { readonly kind: 'done'; readonly reason: 'Succeeded' }
  | {
      readonly kind: 'working'
      readonly reason:
        | 'Progressing'
        | 'ProgressingWithRetry'
        | 'DependencyNotReady'
        | 'SourceNotReady'
        | 'WaitingForSync'
    }
  | { readonly kind: 'needs-person'; readonly reason: 'AwaitingApproval' | 'AwaitingHook' | 'DryRun' | 'Paused' }
  | {
      readonly kind: 'stalled'
      readonly reason:
        | 'Invalid'
        | 'Failed'
        | 'Cancelled'
        | 'RolledBack'
        | 'CloudChanged'
        | 'StateRestored'
        | 'StateLost'
        | 'OutputConflict'
        | 'DependencyCycle'
        | 'DependencyNotReady'
        | 'SourceNotReady'
        | 'WaitingForSync'
    }
)

export interface ResourceRow {
  readonly path: string
  readonly type: string
  /** Heat's ACTION_STATUS, such as `CREATE_COMPLETE`. */
  readonly status: string
  readonly reason?: string
  readonly physicalId?: string
}

export interface StackEvent {
  /** Milliseconds since the epoch. */
  readonly time: number
  /** Empty for the stack itself. */
  readonly path: string
  readonly status: string
  readonly reason: string
  /** It tells what became of an object that holds data, so no limit on events may drop it. */
  readonly aboutData?: boolean
}

export interface StoredEvent extends StackEvent {
  /** The event's id within its stack. Later events have higher ones. */
  readonly sequence: number
  /** The resource's type as the template declares it. Events of state format 1 have neither this nor an id. */
  readonly type?: string
  readonly physicalId?: string
  /** The hook or the restricted action that it tells of. */
  readonly detail?: string
}

export interface FailureReport {
  readonly path?: string
  readonly type?: string
  readonly category: Category
  readonly message: string
  readonly hint?: string
  readonly requestId?: string
  readonly source?: { readonly file: string; readonly line: number; readonly column: number }
  readonly blockedBy?: readonly Blocker[]
}

export interface PlannedChange {
  readonly path: string
  readonly type: string
  readonly action: 'Create' | 'Update' | 'Rebuild' | 'Replace' | 'Delete' | 'Adopt' | 'Move'
  /** For a move, the path that it leaves, and the other stack if it comes from one or goes to one. */
  readonly from?: string
  readonly fromStack?: string
  readonly toStack?: string
  /** For a delete, the entry of `spec.moved` that would keep the resource in the place of a new one. */
  readonly moved?: { readonly from: string; readonly to: string }
  /** For a replacement or rebuild, the properties that force it; for an update, those that change. */
  readonly properties?: readonly string[]
  /** Depends on a value that is not known until applied. */
  readonly conditional?: boolean
  readonly irreversible?: boolean
  /** The old object is deleted before the rest has succeeded: it is in the way, or part of a rolling update. */
  readonly early?: boolean
  /** The object that is there now, or that is adopted. */
  readonly physicalId?: string
  readonly losesData?: boolean
  readonly reason?: string
}

export interface Plan {
  readonly id: string
  readonly changes: readonly PlannedChange[]
}

/** A string is given as it is, and any other value as JSON. */
export interface DriftValue {
  readonly property: string
  readonly wanted: string
  readonly actual: string
}

export interface DriftRow {
  readonly path: string
  readonly kind: 'Missing' | 'Changed' | 'Unhealthy' | 'Taken' | 'Unreadable'
  readonly properties?: readonly string[]
  readonly values?: readonly DriftValue[]
  readonly reason?: string
}

/** A check fails for an object that is gone or does not work, and not for one that only differs from its template. */
export function isBroken({ kind }: { readonly kind: string }): boolean {
  return kind === 'Missing' || kind === 'Unhealthy'
}

export interface Answer {
  readonly value: string
  readonly result: 'Accepted' | 'Refused' | 'Ignored'
  readonly message: string
}

/** What a user may see of a stack. Lists are unbounded. Secrets are masked everywhere but in `outputs`. */
export interface StackView {
  /** Of the newest desired state that `readiness` accounts for; undefined before the first. */
  readonly generation: number | undefined
  readonly readiness: Readiness
  /** Set once state is durable. */
  readonly stackId: string | undefined
  readonly cloud: CloudIdentity | undefined
  readonly revision: { readonly desired?: string; readonly applied?: string }
  readonly stackStatus: string | undefined
  readonly stackStatusReason: string | undefined
  readonly progress: { readonly done: number; readonly total: number }
  /** The last good values; undefined until there are any. */
  readonly outputs: TermDict | undefined
  readonly outputErrors: ReadonlyMap<string, string>
  readonly resources: readonly ResourceRow[]
  /** The newest 200, oldest first. */
  readonly events: readonly StackEvent[]
  readonly failure: FailureReport | undefined
  readonly plan: Plan | undefined
  /** Undefined until the first comparison. */
  readonly drift: readonly DriftRow[] | undefined
  readonly requests: ReadonlyMap<RequestName, Answer>
  readonly hooks: readonly { readonly path: string; readonly hook: Hook }[]
  readonly snapshots: readonly { readonly name: string; readonly time: number; readonly status: string }[]
  /** The ids of the desired state's signals whose effects are durable. */
  readonly handledSignals: readonly string[]
  /** Deleted or abandoned: the finalizer may be removed. */
  readonly released: boolean
  /** Released, but its state must be kept. */
  readonly abandoned: boolean
}

/** What a resource is waiting for. */
export interface Wait {
  readonly what: string
  readonly since: number
}

/** A wait shows in status once it has lasted this many milliseconds. */
export const LONG_WAIT = 10_000
