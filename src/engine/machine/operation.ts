import type { Hook } from '../../hot/core/definition.ts'
import type { AdoptEntry } from '../model/desired-state.ts'
import type { PlannedChange } from '../model/stack-status.ts'
import type { Health } from '../resource/resource-type.ts'

/** What the cloud is to have when an operation ends. Deleting everything is never implied by a missing revision. */
export type Target = { readonly kind: 'revision'; readonly revision: string } | { readonly kind: 'empty' }

/** Goes to the user's input. */
export interface InputSpec {
  readonly kind: 'create' | 'update'
  readonly revision: string
  readonly adopt: readonly (readonly [path: string, id: string])[]
  readonly adoptData: readonly (readonly [path: string, entry: AdoptEntry])[]
  /** Keys of the instances that it replaces because they are marked unhealthy. */
  readonly unhealthy: readonly string[]
  /** The `update` annotation asked for it. */
  readonly requested?: boolean
  /** What differed in the cloud when it began, by instance key, if it was asked to compare. */
  readonly drift?: readonly (readonly [key: string, health: Health])[]
}

export interface Rollback {
  readonly target: Target
  /** It follows a failure by `rollbackOnFailure`, and nobody asked for it. */
  readonly automatic: boolean
}

/** What an operation is to do. */
export type OperationSpec =
  | InputSpec
  | { readonly kind: 'replace-unhealthy'; readonly revision: string; readonly unhealthy: readonly string[] }
  | {
      readonly kind: 'correct-drift'
      readonly revision: string
      readonly drift: readonly (readonly [key: string, health: Health])[]
    }
  | { readonly kind: 'scale'; readonly revision: string }
  | ({ readonly kind: 'rollback' } & Rollback)
  | { readonly kind: 'restore'; readonly revision: string; readonly snapshot: string }
  | { readonly kind: 'delete' }
  | { readonly kind: 'suspend' | 'resume' }
  | { readonly kind: 'snapshot' | 'delete-snapshot'; readonly snapshot: string }

export type OperationKind = OperationSpec['kind']

/** The steps that an operation may take without asking again. */
export interface ApprovedPlan {
  /** Even a harmless step must be listed. */
  readonly strict: boolean
  readonly changes: readonly (readonly [path: string, action: PlannedChange['action']])[]
  /** Nested stacks whose members the plan could not know. */
  readonly open: readonly string[]
}

/** An object that the stack begins to own. */
export interface Takeover {
  readonly path: string
  readonly type: string
  readonly id: string
  /** The marker that the object carries now. */
  readonly marker?: string
}

/** What an operation is allowed to do. */
export interface Grant {
  readonly approvedPlan?: ApprovedPlan
  /** Keys of the instances whose data it may destroy. Absent where it needs no approval for that. */
  readonly allowedLosses?: readonly string[]
  readonly takeovers?: readonly Takeover[]
}

export interface WaitingHook {
  readonly path: string
  readonly hook: Hook
}

export function hookKey({ hook, path }: WaitingHook): string {
  return `${hook} ${path}`
}

/** What changes while an operation runs. */
export interface RunState {
  /** How much of its time-out it has used. */
  readonly spentMillis?: number
  /** It has adopted objects that a stack had marked. */
  readonly tookBack?: boolean
  readonly cancelled?: boolean
  readonly waiting: readonly WaitingHook[]
  /** The `hookKey` of each hook that a person has cleared. */
  readonly cleared: readonly string[]
  /** What could not be done as asked, for the final status reason. */
  readonly notes: readonly string[]
}

export type Operation = OperationSpec & Grant & RunState

/** Undefined for maintenance, which leaves the resources and their properties as they are. */
export function targetOf(spec: OperationSpec): Target | undefined {
  switch (spec.kind) {
    case 'create':
    case 'update':
    case 'replace-unhealthy':
    case 'correct-drift':
    case 'scale':
    case 'restore':
      return { kind: 'revision', revision: spec.revision }
    case 'rollback':
      return spec.target
    case 'delete':
      return { kind: 'empty' }
    case 'suspend':
    case 'resume':
    case 'snapshot':
    case 'delete-snapshot':
      return undefined
  }
}

/** Going back from a first create, before which there is no good revision, leaves nothing. */
export function rollbackTarget(good: string | undefined): Target {
  return good === undefined ? { kind: 'empty' } : { kind: 'revision', revision: good }
}

export function converges(spec: OperationSpec): boolean {
  return targetOf(spec) !== undefined
}

export function revisionOf(spec: OperationSpec | undefined): string | undefined {
  const target = spec && targetOf(spec)
  return target?.kind === 'revision' ? target.revision : undefined
}

export function appliesInput(spec: OperationSpec | undefined): spec is InputSpec {
  return spec?.kind === 'create' || spec?.kind === 'update'
}

export function goesBack(spec: OperationSpec | undefined): boolean {
  return spec?.kind === 'rollback' || spec?.kind === 'restore'
}

/** Whether it starts without a person or a commit, and so never waits for approval. */
export function isUnattended(spec: OperationSpec): boolean {
  return spec.kind === 'scale' || spec.kind === 'correct-drift' || (spec.kind === 'rollback' && spec.automatic)
}

/** Keys of the instances that it replaces because they are marked unhealthy. */
export function unhealthyIn(spec: OperationSpec | undefined): readonly string[] {
  return spec && 'unhealthy' in spec ? spec.unhealthy : []
}

/** Changes with what is asked for, so that an approval covers one thing only. */
export function subjectOf(spec: OperationSpec): string {
  if (spec.kind === 'delete') return 'delete'
  const snapshot = 'snapshot' in spec ? spec.snapshot : null
  const unhealthy = 'unhealthy' in spec ? spec.unhealthy : null
  return JSON.stringify([spec.kind, revisionOf(spec), snapshot, unhealthy, appliesInput(spec) ? spec.adopt : null])
}

/** For each kind, the first half of Heat's stack status, and the status reason when it has succeeded. */
export const OPERATION_WORDS: Readonly<Record<OperationKind, { readonly action: string; readonly done: string }>> = {
  create: { action: 'CREATE', done: 'All resources are created' },
  update: { action: 'UPDATE', done: 'All resources are up to date' },
  'replace-unhealthy': { action: 'UPDATE', done: 'The unhealthy resources are replaced' },
  'correct-drift': { action: 'UPDATE', done: 'Drift is corrected' },
  scale: { action: 'UPDATE', done: 'Scaling is complete' },
  rollback: { action: 'ROLLBACK', done: 'Rolled back' },
  restore: { action: 'RESTORE', done: 'The snapshot is restored' },
  delete: { action: 'DELETE', done: 'All resources are deleted' },
  suspend: { action: 'SUSPEND', done: 'The stack is suspended' },
  resume: { action: 'RESUME', done: 'The stack is resumed' },
  snapshot: { action: 'SNAPSHOT', done: 'The snapshot is taken' },
  'delete-snapshot': { action: 'SNAPSHOT', done: 'The snapshot is deleted' },
}
