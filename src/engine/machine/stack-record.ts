import type { Hook } from '../../hot/core/definition.ts'
import type { AdoptEntry, CloudIdentity, Policy, RequestName } from '../model/desired-state.ts'
import type { Answer, DriftRow, FailureReport, Plan, PlannedChange } from '../model/stack-status.ts'
import type { Health } from '../resource/resource-type.ts'
import type { StoredInstance } from './instance.ts'

/**
 * `create` and `update` go to the user's input. `mend` replaces what is marked unhealthy, `repair` corrects drift and
 * `scale` follows a signal, all at the applied revision.
 */
export type OperationKind =
  | 'create'
  | 'update'
  | 'mend'
  | 'repair'
  | 'scale'
  | 'rollback'
  | 'restore'
  | 'delete'
  | 'suspend'
  | 'resume'
  | 'snapshot'
  | 'delete-snapshot'

/** What an operation may do without asking again. */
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
  /** The one that the object carries now. */
  readonly marker?: string
}

export interface Operation {
  readonly kind: OperationKind
  /** Where it converges to; absent for nothing. */
  readonly revision?: string
  readonly snapshot?: string
  /** A rollback that nobody asked for. */
  automatic?: boolean
  readonly permit?: ApprovedPlan
  /** Keys of the instances whose data it may destroy. Absent where it needs no approval for that. */
  readonly allowedLosses?: readonly string[]
  readonly takeovers?: readonly Takeover[]
  /** How much of its time-out it has used. */
  spentMillis?: number
  readonly adopt?: readonly (readonly [path: string, id: string])[]
  readonly heritage?: readonly (readonly [path: string, heritage: AdoptEntry])[]
  /** Keys of the marked instances that it replaces. */
  readonly marks?: readonly string[]
  /** For a repair, what the drift check found, by instance key. */
  readonly drift?: readonly (readonly [key: string, health: Health])[]
  /** It has adopted objects that a stack had marked. */
  tookBack?: boolean
  cancelled?: boolean
  waiting: { readonly path: string; readonly hook: Hook }[]
  /** `hook path` for each that a person has passed. */
  cleared: string[]
  /** What could not be done as asked, for the final reason. */
  notes: string[]
}

export interface Hold {
  readonly reason: 'Failed' | 'Cancelled' | 'RolledBack'
  readonly message: string
  readonly since: number
  /** `retryInterval` applies. */
  readonly retryable: boolean
}

export interface Snapshot {
  readonly name: string
  readonly time: number
  readonly revision: string
  readonly parts: readonly {
    readonly path: string
    readonly type: string
    readonly token: string
    readonly region?: string
  }[]
  status: 'IN_PROGRESS' | 'COMPLETE' | 'FAILED' | 'DELETE_IN_PROGRESS' | 'DELETE_FAILED'
}

/** An object that has the stack's identity in its marker, and that its state does not know. */
export interface FoundObject {
  readonly type: string
  readonly id: string
  readonly marker: string
  readonly region?: string
}

/** The stack's own record. It is one document, so a request and its effect are stored together. */
export interface StackRecord {
  readonly stackId: string
  /** Keeps published digests from confirming a guess at a secret. */
  readonly salt: string
  /** The uid of the HeatStack that last ran it. */
  owner?: string
  /** Tells this state's markers from those of a copy. By default, the salt. */
  holder?: string
  cloud?: CloudIdentity
  /** The last that worked. */
  credentials?: string
  /** Counts operations. */
  serial: number
  /** The last operation that converged completely. What was born by then is established. */
  completedSerial: number
  /** The last good revision, and the good one before it. */
  applied?: string
  previous?: string
  /** Nothing has changed since `applied` was reached. */
  clean: boolean
  /** All that has changed since is an attempt to scale, which failed. */
  unscaled?: boolean
  /** The path of something that held data and has been deleted since, so that going back would lose more. */
  pointOfNoReturn?: string
  /** Digest of the input that was last acted on. */
  attempted?: string
  operation?: Operation
  status?: string
  reason?: string
  progress: { done: number; total: number }
  hold?: Hold
  /** A suspend, resume or snapshot failed. The next operation clears it. */
  setback?: Hold
  failure?: FailureReport
  /** Digests of the immutable parameters' values. */
  immutable: readonly (readonly [name: string, digest: string])[]
  /** Digests of look-ups that passed, so that a name that the cloud retires later fails no update. */
  verified: readonly string[]
  /** `id path` for each entry of `adopt` that has been used. */
  adopted: readonly string[]
  power: Policy['powerState'] | 'Mixed'
  powerAttempted?: Policy['powerState']
  /** Keys of instances marked unhealthy. */
  marks: readonly string[]
  /** Requests that were accepted and have not started. */
  pending: {
    retry?: boolean
    mend?: boolean
    rollback?: { readonly revision?: string; readonly automatic?: boolean }
    /** A cancel came at this generation while its input was not yet there, and applies to that input. */
    cancelAt?: number
    force?: boolean
    queue: { readonly kind: 'snapshot' | 'restore' | 'delete-snapshot'; readonly snapshot: string }[]
  }
  /** Where rollbacks go until the stack next moves forward, so that a repeat never steps further back. */
  rollbackTo?: { readonly revision?: string }
  /** `subject` names the proposal that it was made for. */
  plan?: Plan & { readonly subject: string; approved?: boolean }
  drift?: readonly DriftRow[]
  snapshots: Snapshot[]
  handled: Partial<Record<RequestName, string[]>>
  answers: Partial<Record<RequestName, Answer>>
  /** Requests whose annotation has been removed since it was answered. */
  withdrawn?: readonly RequestName[]
  /** The revision that has what the spec's URLs served, and the Desire's `fetchId` for it. */
  fetched?: { readonly id: string; readonly revision?: string }
  /** What a stack with no state found in the cloud, until an operation has taken it back. */
  found?: { readonly objects: readonly FoundObject[]; readonly lostValues: readonly string[] }
  /** What a person has chosen to do about that. */
  recovery?: 'claim' | 'start-over'
  /** Its objects were taken back, and no operation has completed since. */
  takenBack?: boolean
  /** An upgrade read the same spec as another revision, and no operation has completed since. */
  reread?: boolean
  /** Other stacks have not yet been asked what they adopted while nobody ran this one. */
  holdersUnchecked?: boolean
  /** The serial at which a stack with this identity was seen to have claimed its objects. */
  claimedElsewhereAt?: number
  /** Instances that are gone, and had a creating request that may still land. */
  lostRequests?: readonly StoredInstance[]
  released?: boolean
  /** Released with its state kept. This is its status from before. */
  abandoned?: Pick<StackRecord, 'status' | 'reason'>
}

export function newStackRecord(stackId: string, salt: string): StackRecord {
  return {
    stackId,
    salt,
    serial: 0,
    completedSerial: 0,
    clean: true,
    progress: { done: 0, total: 0 },
    immutable: [],
    verified: [],
    adopted: [],
    power: 'Running',
    marks: [],
    pending: { queue: [] },
    snapshots: [],
    handled: {},
    answers: {},
  }
}

const ACTIONS: Readonly<Record<OperationKind, string>> = {
  create: 'CREATE',
  update: 'UPDATE',
  mend: 'UPDATE',
  repair: 'UPDATE',
  scale: 'UPDATE',
  rollback: 'ROLLBACK',
  restore: 'RESTORE',
  delete: 'DELETE',
  suspend: 'SUSPEND',
  resume: 'RESUME',
  snapshot: 'SNAPSHOT',
  'delete-snapshot': 'SNAPSHOT',
}

/** The first half of Heat's stack status. */
export function actionOf(kind: OperationKind): string {
  return ACTIONS[kind]
}

export function goesBack(operation: Pick<Operation, 'kind'> | undefined): boolean {
  return operation?.kind === 'rollback' || operation?.kind === 'restore'
}

/** Whether it changes which resources there are, or their properties. */
export function converges(kind: OperationKind): boolean {
  return !['suspend', 'resume', 'snapshot', 'delete-snapshot'].includes(kind)
}

/** Whether it takes back what a stack with no state has found. */
export function claims({ recovery, found }: StackRecord, kind: OperationKind): boolean {
  return recovery === 'claim' && found !== undefined && (kind === 'create' || kind === 'update')
}
