import { isDeepStrictEqual } from 'node:util'
import type { Policy } from '../model/desired-state.ts'
import type { FailureReport, Readiness } from '../model/stack-status.ts'
import type { OperationKind, OperationSpec } from './operation.ts'
import type { StackRecord } from './stack-record.ts'

/** An operation that is wanted and has not begun. */
export interface PendingOperation {
  readonly spec: OperationSpec
  /** The stack's status reason while it runs. */
  readonly reason: string
  /** Set if it goes to the user's input. */
  readonly inputKey?: string
}

/**
 * One thing that a stack can do. It does one at a time. An action names all that it depends on, so the running one is
 * stopped as soon as `next` gives one that differs in any field. `credentials` is a digest.
 */
export type Action =
  /** Shuts out the process that left the stored operation unfinished, which may still be running. */
  | { readonly kind: 'fence' }
  | { readonly kind: 'finish-cancel' }
  /** Puts moved instances in their places, and hands instances to other stacks or receives them. */
  | { readonly kind: 'finish-moves' }
  /** Checks the operation against the cloud, plans it where that is needed, and makes it the running one. */
  | {
      readonly kind: 'start'
      readonly operation: PendingOperation
      readonly credentials: string
      readonly policy: Pick<Policy, 'dryRun' | 'requireApproval'>
      readonly serial: number
      readonly replaces: OperationKind | undefined
      readonly approved: boolean
      readonly recovery: StackRecord['recovery']
    }
  | { readonly kind: 'start-delete'; readonly needsApproval: boolean; readonly approved: boolean }
  | {
      readonly kind: 'run'
      readonly serial: number
      readonly credentials: string
      readonly force: boolean
      /** The value of the last retry request, which starts a try at deleting again. */
      readonly retry: string | undefined
    }
  | { readonly kind: 'abandon'; readonly because: string }
  | { readonly kind: 'forget'; readonly credentials: string; readonly force: boolean }
  | { readonly kind: 'login'; readonly credentials: string }
  | { readonly kind: 'update-markers' }
  | { readonly kind: 'check-drift' }
  | { readonly kind: 'delete-late-creates' }

/** Why an action cannot go on. */
export interface JobBlock {
  readonly readiness: Readiness
  readonly failure?: FailureReport
  /** The first and the longest wait before another try. */
  readonly retry?: readonly [first: number, longest: number]
  /** Less urgent actions may run meanwhile. */
  readonly yields?: boolean
}

/** An action that was tried. It stays blocked until it changes, or until its time to try again. */
export interface BlockedAction {
  readonly action: Action
  readonly block: JobBlock
  readonly failures: number
  readonly until: number
}

export function isSameAction(a: Action | undefined, b: Action | undefined): boolean {
  return a?.kind === b?.kind && isDeepStrictEqual(a, b)
}

/** A background action does not show in the stack's conditions, not even when it fails. */
export function isBackground({ kind }: Action): boolean {
  return kind === 'update-markers' || kind === 'check-drift' || kind === 'delete-late-creates'
}
