import type { CloudIdentity, Policy, RequestName } from '../model/desired-state.ts'
import type { EventSink } from '../resource/event-sink.ts'
import type { Answer, DriftRow, FailureReport, Plan } from '../model/stack-status.ts'
import type { StoredInstance } from './instance.ts'
import type { MoveRecords } from './move-records.ts'
import { appliesInput, type Operation, type OperationSpec, type Rollback, type Target } from './operation.ts'
import type { Snapshot } from './snapshot.ts'

/** Why a stack has stopped short of its input, and stays there until something changes. */
export interface Stall {
  readonly reason: 'Failed' | 'Cancelled' | 'RolledBack'
  readonly message: string
  readonly since: number
  /** `spec.retryInterval` applies. */
  readonly retryable: boolean
}

export type Phase =
  | { readonly kind: 'idle' }
  /** A stall outlasts an operation that does not go to new input, such as a rollback or a suspend. */
  | { readonly kind: 'running'; readonly operation: Operation; readonly stall?: Stall }
  | { readonly kind: 'stalled'; readonly stall: Stall }
  /** Its HeatStack has gone. The state is kept, with what a later HeatStack of its name gets back. */
  | { readonly kind: 'abandoned'; readonly stall?: Stall; readonly status?: string; readonly reason?: string }
  /** The state may be removed. */
  | { readonly kind: 'deleted' }

/**
 * How the cloud stands to the `applied` revision. It is `partial` from the start of an operation that changes resources
 * until one completes, and `scale-failed` if all that has changed is an attempt to scale.
 */
export type Convergence = 'converged' | 'partial' | 'scale-failed'

export interface SnapshotRequest {
  readonly kind: 'snapshot' | 'restore' | 'delete-snapshot'
  readonly snapshot: string
}

/** Requests that were accepted and have not started. */
export interface PendingRequests {
  readonly retry?: boolean
  /** Comes with `retry`. */
  readonly update?: 'plain' | 'compare'
  readonly replaceUnhealthy?: boolean
  readonly rollback?: Rollback
  /** A cancel came at this generation while its input was not yet there, and applies to that input. */
  readonly cancelAt?: number
  readonly force?: boolean
  /** `deletionPolicy: Abandon` was seen while the HeatStack was being deleted. A GitOps tool may since have removed it. */
  readonly abandon?: boolean
  readonly queue: readonly SnapshotRequest[]
}

/** An object that has the stack's identity in its marker, and that its state does not know. */
export interface FoundObject {
  readonly type: string
  readonly id: string
  readonly marker: string
  readonly region?: string
}

export interface StoredPlan extends Plan {
  /** The `subjectOf` the operation that it was made for. */
  readonly subject: string
  /** That operation goes to the desired input, and not back to an older one. */
  readonly ofInput?: boolean
  readonly approved?: boolean
}

/** The stack's own record. Only `apply` makes a new one. It is stored whole, so a request and its effect are atomic. */
export interface StackRecord {
  readonly stackId: string
  /** What templates read as `OS::stack_name`, if the spec gave it or the HeatStack has been renamed. */
  readonly stackName?: string
  /** Keeps published digests from confirming a guess at a secret. */
  readonly salt: string
  /** The uid of the HeatStack that last ran it. */
  readonly owner?: string
  /** Tells this state's markers from those of a copy. By default, the salt. */
  readonly holder?: string
  readonly cloud?: CloudIdentity
  /** The last credentials that worked. */
  readonly credentials?: string
  readonly tags?: readonly string[]
  /** Of the template that the stack was last given, or has gone back to. */
  readonly description?: string
  readonly createdAt?: number
  readonly updatedAt?: number
  readonly deletedAt?: number

  readonly phase: Phase
  readonly convergence: Convergence
  /** Counts operations. */
  readonly serial: number
  /** The last operation that converged completely. Instances that were created by then are established. */
  readonly completedSerial: number
  /** The last good revision, and the good one before it. */
  readonly applied?: string
  readonly previous?: string
  /** The last revision that an operation began to go to, whether or not it got there. */
  readonly latest?: string
  /** The key of the input that was last acted on. */
  readonly attempted?: string
  /** Where rollbacks go until the stack next moves forward, so that a repeat never steps further back. */
  readonly rollbackTo?: Target
  /** The path of something that held data and has been deleted since `applied`, so that going back would lose more. */
  readonly pointOfNoReturn?: string
  /** Heat's stack status, and its reason. */
  readonly status?: string
  readonly reason?: string
  readonly progress: { readonly done: number; readonly total: number }
  readonly failure?: FailureReport
  /** A suspend, resume or snapshot failed. The next operation clears it. */
  readonly maintenanceStall?: Stall
  readonly power: Policy['powerState'] | 'Mixed'
  readonly powerAttempted?: Policy['powerState']

  /** Digests of the immutable parameters' values. */
  readonly immutable: readonly (readonly [name: string, digest: string])[]
  /** Digests of look-ups that passed, so that a name that the cloud retires later fails no update. */
  readonly verified: readonly string[]
  /** The `adoptionKey` of each entry of `spec.adopt` that has been used. */
  readonly adopted: readonly string[]
  readonly moves?: MoveRecords
  /** Keys of the instances that are marked unhealthy. */
  readonly unhealthy: readonly string[]
  readonly plan?: StoredPlan
  readonly drift?: readonly DriftRow[]
  readonly snapshots: readonly Snapshot[]
  /** The revision that has what the spec's URLs served, and the `fetchId` that it was fetched for. */
  readonly fetched?: { readonly id: string; readonly revision?: string }
  /** Instances that are gone, and had a create request that may still land. */
  readonly lostRequests?: readonly StoredInstance[]
  /** Each has the `sequence` of the last event that it has been sent. */
  readonly eventSinks?: readonly (EventSink & { readonly sent: number })[]

  readonly pending: PendingRequests
  /** The values that each request has had. Each works once. */
  readonly handled: Readonly<Partial<Record<RequestName, readonly string[]>>>
  readonly answers: Readonly<Partial<Record<RequestName, Answer>>>
  /** Requests whose annotation has been removed since it was answered. */
  readonly withdrawn?: readonly RequestName[]

  /** What a stack with no state found in the cloud, until an operation has taken it back. */
  readonly found?: { readonly objects: readonly FoundObject[]; readonly lostValues: readonly string[] }
  /** What a person has chosen to do about that. */
  readonly recovery?: 'claim' | 'start-over'
  /** Its objects were taken back, and no operation has completed since. */
  readonly takenBack?: boolean
  /** An upgrade read the same spec as another revision, and no operation has completed since. */
  readonly reread?: boolean
  /** Other stacks have not yet been asked what they adopted while nobody ran this one. */
  readonly ownersUnchecked?: boolean
  /** The serial at which a stack with this identity was seen to have claimed its objects. */
  readonly claimedElsewhereAt?: number
}

export function newStackRecord(stackId: string, salt: string): StackRecord {
  return {
    stackId,
    salt,
    phase: { kind: 'idle' },
    convergence: 'converged',
    serial: 0,
    completedSerial: 0,
    progress: { done: 0, total: 0 },
    power: 'Running',
    immutable: [],
    verified: [],
    adopted: [],
    unhealthy: [],
    snapshots: [],
    pending: { queue: [] },
    handled: {},
    answers: {},
  }
}

export function operationOf({ phase }: StackRecord): Operation | undefined {
  return phase.kind === 'running' ? phase.operation : undefined
}

export function stallOf({ phase }: StackRecord): Stall | undefined {
  return 'stall' in phase ? phase.stall : undefined
}

export function isConverged({ convergence }: StackRecord): boolean {
  return convergence === 'converged'
}

/** Deleted or abandoned, so that its HeatStack may go. */
export function hasEnded({ phase }: StackRecord): boolean {
  return phase.kind === 'deleted' || phase.kind === 'abandoned'
}

/** Whether the operation takes back what a stack with no state has found. */
export function isClaiming({ recovery, found }: StackRecord, spec: OperationSpec): boolean {
  return recovery === 'claim' && found !== undefined && appliesInput(spec)
}

export function adoptionKey(path: string, id: string): string {
  return `${id} ${path}`
}
