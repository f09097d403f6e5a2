import type { StackInput } from '../../hot/core/definition.ts'
import type { Value } from '../../hot/value/value.ts'
import type { Category } from './failure.ts'
import type { IgnoreRule } from './ignored-changes.ts'
import type { MoveEntry } from './moves.ts'

export const REQUESTS = [
  'cancel',
  'rollback',
  'mark-unhealthy',
  'mark-healthy',
  'retry',
  'update',
  'check',
  'approve',
  'clear-hook',
  'snapshot',
  'restore',
  'delete-snapshot',
  'force-delete',
  'claim',
  'start-over',
] as const
export type RequestName = (typeof REQUESTS)[number]

export interface Policy {
  readonly timeoutMillis: number
  readonly rollbackOnFailure: boolean
  readonly retryIntervalMillis: number | undefined
  readonly dryRun: boolean
  /** Unset, it is `DataLoss` for all but deleting the stack. */
  readonly requireApproval: 'Never' | 'DataLoss' | 'Destructive' | 'Always' | undefined
  readonly drift: { readonly mode: 'Detect' | 'Correct' | 'Disabled'; readonly intervalMillis: number }
  readonly deletionPolicy: 'Delete' | 'Abandon' | undefined
  readonly paused: boolean
  readonly powerState: 'Running' | 'Suspended'
  /** Physical ids by resource path. */
  readonly adopt: ReadonlyMap<string, string>
  /** `OS::stack_name`. Unset, the stack keeps the name that it has. */
  readonly stackName?: string
  /** `OS::stack_id`. Unset, the stack draws one. */
  readonly stackId?: string
  /** When a resource that is marked unhealthy is replaced. Unset, it is `Now`. */
  readonly replaceUnhealthy?: 'Now' | 'NextUpdate'
  /** What a deployment does whose server is only a name. Unset, it is `Fail`. */
  readonly placeholderServers?: 'Fail' | 'AwaitSignal'
  readonly ignoreChanges: readonly IgnoreRule[]
  readonly moved: readonly MoveEntry[]
}

/** What a resource had in the stack that it is adopted from, and the cloud cannot tell. */
export interface AdoptEntry {
  /** Its physical name. */
  readonly name?: string
  /** The id of a stack, or of a resource that lives in state alone. */
  readonly id?: string
  /** Generated values, by their name in the type's `data`. */
  readonly secrets?: Readonly<Record<string, string>>
  /** What guests have reported, as JSON texts, by their name in the type's `data`. */
  readonly reported?: Readonly<Record<string, string>>
  /** A scaling group's members, oldest first. */
  readonly members?: readonly string[]
  /** The names that a group has taken out of use. */
  readonly removed?: readonly string[]
}

export interface CloudIdentity {
  readonly authURL: string
  readonly projectId: string
  readonly region: string
  /** By service, where it is taken from if not the usual region and catalog entry, such as `region one`. Absent if none is. */
  readonly serviceChoices?: Readonly<Record<string, string>>
}

export function isSamePlace(a: CloudIdentity | undefined, b: CloudIdentity | undefined): boolean {
  return a?.projectId === b?.projectId && a?.region === b?.region
}

/** The services that are taken from different places under the two. */
export function changedServices(a: CloudIdentity, b: CloudIdentity): Set<string> {
  const services = Object.keys({ ...a.serviceChoices, ...b.serviceChoices })
  return new Set(services.filter((service) => a.serviceChoices?.[service] !== b.serviceChoices?.[service]))
}

export interface Connection<C = unknown> {
  readonly identity: CloudIdentity
  readonly cloud: C
  /** The id for a name or id. Throws Failure: category `Template` if there is none, or several. */
  lookup(kind: string, nameOrId: string, signal: AbortSignal): Promise<string>
  /** The same credentials in another region. One that the catalog lacks fails at the first request. */
  inRegion?(region: string): Connection<C>
  /** The same connection, whose reads wait until no other stack has added one for this long, and then share requests. */
  gathering?(millis: number): Connection<C>
  /** The same connection, which tells each use of a service by the name that `serviceChoices` has for it. */
  observed?(onUse: (service: string) => void): Connection<C>
  /** For `Fn::GetAZs`. */
  availabilityZones?(signal: AbortSignal): Promise<readonly string[]>
}

export interface CloudAccess<C = unknown> {
  /** Opaque and secret. Stored once they have worked; a change lets a stack that failed on them try again. */
  readonly credentials: string
  /** Logs in, or reuses a token. Throws Failure. */
  connect(signal: AbortSignal): Promise<Connection<C>>
}

/** Why nothing new can start. An operation that is running goes on. */
export interface InputNotReady {
  readonly reason:
    | 'SourceNotReady'
    | 'DependencyNotReady'
    | 'DependencyCycle'
    | 'Invalid'
    | 'Progressing'
    | 'WaitingForSync'
  readonly message: string
  /** Absent if the wait ends by itself. `unknown` is for something that nobody is known to be working on. */
  readonly outlook?: 'unknown' | 'stalled'
  readonly category?: Category
}

/** A call from a guest or an alarm that has been answered, and is kept until the stack has acted on it. */
export interface Signal {
  readonly id: string
  readonly token: string
  readonly time: number
  readonly body: Value
}

/** How a HeatStack came to be deleted. */
export interface DeletionContext {
  /** With `--cascade=orphan`. */
  readonly orphan?: boolean
  /** The GitOps tool that tracks it. */
  readonly trackedBy?: string
  readonly namespaceTerminating?: boolean
  /** Its objects are to stay, without markers, and its state is to go. */
  readonly forget?: boolean
  /** The HeatStack must go now, whatever its delete waits for. */
  readonly abandonBecause?: string
}

/** All that is asked of one stack right now. */
export interface DesiredState<C = unknown> {
  readonly generation: number
  /** Not read while deleting. */
  readonly input: StackInput | undefined
  /** Also holds a delete back; while deleting, give one only for stacks that still reference this one, or no credentials. */
  readonly notReady: InputNotReady | undefined
  readonly cloud: CloudAccess<C> | undefined
  readonly policy: Policy
  /** By resource path; the empty path is the stack itself. Comes with `input`. */
  readonly adoptData?: ReadonlyMap<string, AdoptEntry>
  readonly requests: ReadonlyMap<RequestName, string>
  readonly tags?: readonly string[]
  readonly deleting: boolean
  readonly deletion?: DeletionContext
  /** Until this time `input` may be only part of a commit, so no update that destroys something starts. */
  readonly settlesAt?: number
  /** Set if `input` has texts from URLs. It changes whenever they are to be fetched again. */
  readonly fetchId?: string
  /** Oldest first; at most 256. */
  readonly signals?: readonly Signal[]
}
