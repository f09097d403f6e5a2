import type { CloudIdentity, RequestName } from '../model/desired-state.ts'
import type { Answer, FailureReport } from '../model/stack-status.ts'
import type { StoredInstance } from './instance.ts'
import type { MoveRecords } from './move-records.ts'
import type { Grant, OperationSpec, Rollback, Target, WaitingHook } from './operation.ts'
import type { Snapshot } from './snapshot.ts'
import type { SnapshotRequest, StackRecord, StoredPlan } from './stack-record.ts'

/** The start, the course and the end of an operation. */
type OperationEvent =
  /** A create or an update is about to start for this input. */
  | { readonly kind: 'input-accepted'; readonly key: string; readonly description: string | undefined }
  | { readonly kind: 'snapshot-begun'; readonly snapshot: Snapshot }
  | {
      readonly kind: 'operation-started'
      readonly spec: OperationSpec
      readonly grant: Grant
      readonly reason: string
      readonly time: number
    }
  | { readonly kind: 'hook-reached'; readonly hook: WaitingHook }
  | { readonly kind: 'note-added'; readonly note: string }
  | { readonly kind: 'marked-object-adopted' }
  | { readonly kind: 'adoption-undone'; readonly key: string }
  | { readonly kind: 'data-deleted'; readonly path: string }
  | { readonly kind: 'snapshot-removed'; readonly name: string }
  | { readonly kind: 'step-failed'; readonly failure: FailureReport }
  | { readonly kind: 'progress-made'; readonly progress: StackRecord['progress']; readonly spentMillis?: number }
  /** The cloud matches the operation's target. `operation-succeeded` follows. */
  | ({ readonly kind: 'target-reached'; readonly resources: number } & Pick<
      StackRecord,
      'description' | 'immutable' | 'verified' | 'adopted' | 'unhealthy' | 'drift'
    >)
  | { readonly kind: 'operation-succeeded'; readonly desiredRevision: string | undefined; readonly time: number }
  | { readonly kind: 'operation-failed'; readonly failure: FailureReport; readonly time: number }
  /** Unlike another operation, a delete that fails stays the running one and is tried again. */
  | { readonly kind: 'delete-failed'; readonly failure: FailureReport }
  | { readonly kind: 'rollback-postponed'; readonly rollback: Rollback }
  | { readonly kind: 'rollback-impossible'; readonly why: string }

/** What an annotation asks for. `inputKey` is that of the present input, which must not start afterwards. */
type RequestEvent =
  | { readonly kind: 'request-answered'; readonly name: RequestName; readonly answer: Answer }
  | { readonly kind: 'request-withdrawn'; readonly name: RequestName }
  | {
      readonly kind: 'cancel-requested'
      readonly input: InputName | undefined
      /** Set if the input of this generation has not been read yet. */
      readonly awaitedGeneration: number | undefined
      readonly time: number
    }
  | {
      readonly kind: 'awaited-input-read'
      readonly input: InputName
      readonly generation: number
      readonly time: number
    }
  | { readonly kind: 'rollback-requested'; readonly target: Target; readonly inputKey: string | undefined }
  /** A person asks for a rollback that is running or has completed, so it is no longer undone by a retry interval. */
  | { readonly kind: 'rollback-confirmed' }
  | { readonly kind: 'retry-requested' }
  | { readonly kind: 'update-requested'; readonly update: 'plain' | 'compare' }
  | { readonly kind: 'delete-retried' }
  | { readonly kind: 'refetch-requested' }
  | { readonly kind: 'marked-unhealthy'; readonly keys: readonly string[]; readonly waitsForUpdate?: boolean }
  | { readonly kind: 'marked-healthy'; readonly keys: readonly string[] }
  | { readonly kind: 'plan-approved' }
  | { readonly kind: 'hooks-cleared'; readonly hooks: readonly WaitingHook[] }
  | { readonly kind: 'snapshot-requested'; readonly request: SnapshotRequest }
  | { readonly kind: 'force-requested' }
  | { readonly kind: 'abandon-requested' }
  | { readonly kind: 'recovery-chosen'; readonly choice: 'claim' | 'start-over' }

/** Changes to which HeatStack has the state. */
type OwnerEvent =
  | { readonly kind: 'owner-set'; readonly owner: string | undefined }
  | { readonly kind: 'deleted'; readonly reason: string; readonly time: number }
  | { readonly kind: 'abandoned'; readonly reason: string }
  /** `holder` is set for state from a backup, whose markers must differ from the original's. */
  | { readonly kind: 'taken-back'; readonly holder: string | undefined }
  | { readonly kind: 'owners-checked' }
  | { readonly kind: 'claimed-elsewhere' }

/** What the stack has learnt of its input or of the cloud. */
type ObservationEvent =
  | { readonly kind: 'stack-id-adopted'; readonly stackId: string }
  /** A stack that has made nothing yet takes the name and id of the one that it replaces, or gives them up again. */
  | { readonly kind: 'identity-set'; readonly stackId: string; readonly stackName: string | undefined }
  | ({ readonly kind: 'moves-set'; readonly moves: Partial<MoveRecords> } & Partial<
      Pick<StackRecord, 'snapshots' | 'power'>
    >)
  | { readonly kind: 'tags-set'; readonly tags: readonly string[] }
  | { readonly kind: 'sources-fetched'; readonly fetched: StackRecord['fetched'] }
  /** With `inputKey`, a stalled stack does not start on the input that was read again. */
  | { readonly kind: 'sources-reread'; readonly inputKey: string | undefined }
  | { readonly kind: 'logged-in'; readonly cloud: CloudIdentity | undefined; readonly credentials: string | undefined }
  | { readonly kind: 'plan-set'; readonly plan: StoredPlan | undefined }
  | { readonly kind: 'drift-set'; readonly drift: StackRecord['drift'] }
  | { readonly kind: 'objects-searched'; readonly found: StackRecord['found'] }
  | { readonly kind: 'lost-requests-set'; readonly lostRequests: readonly StoredInstance[] }
  | { readonly kind: 'event-sinks-set'; readonly eventSinks: StackRecord['eventSinks'] }

export interface InputName {
  readonly revision: string
  /** Differs whenever the user has asked for something else: the revision, and what to adopt. */
  readonly key: string
}

/** Everything that can change a stack's record. */
export type RecordEvent = OperationEvent | RequestEvent | OwnerEvent | ObservationEvent

export type EventOf<K extends RecordEvent['kind']> = Extract<RecordEvent, { readonly kind: K }>
