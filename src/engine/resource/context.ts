import type { Secret, Term, TermDict } from '../../hot/value/value.ts'
import type { Clock, Random } from '../../runtime/clock.ts'
import type { Properties, Schema } from './schema.ts'

/** What the stack knows of one resource. */
export interface ResourceData<S extends Schema = Schema> {
  /** The physical id. Empty until `create` has returned. */
  readonly id: string
  /** Checked, with defaults filled in and names resolved to ids. */
  readonly properties: Properties<S>
  /** The same, with exact numbers and secrets still marked. */
  readonly terms: TermDict
  /** The resource's `metadata` key. */
  readonly metadata: Term
  /** What the type keeps in state for this resource. */
  readonly data: TermDict
  /** Heat's default name for the object: `<stack>-<resource>-<12 characters>`. Stable for its life. */
  readonly physicalName: string
  /** Another resource of this stack, at any depth, by its physical id. */
  peer(id: string): PeerResource | undefined
  /** The stack's resources of one type that have a physical id, at any depth. */
  peersOfType(type: string): readonly PeerResource[]
  readonly path: string
  /** The name that it was made under, if it has moved since. */
  readonly originalName?: string
  /** The root stack. */
  readonly stack: { readonly name: string; readonly id: string }
  /** Where it can be called, if its type has an `endpoint` and the operator has a signal URL. */
  readonly address?: { readonly url: Secret; readonly token: Secret }
}

export interface PeerResource extends Pick<
  ResourceData,
  'id' | 'terms' | 'data' | 'address' | 'physicalName' | 'metadata'
> {
  /** A group's members. */
  members(): readonly { readonly name: string; readonly failed: boolean }[]
  readonly type: string
  readonly path: string
  /** A group's data from scaling signals. */
  readonly scaled: TermDict
  /** It is changing, or about to be scaled. */
  readonly busy: boolean
  /** When a group last finished changing. */
  readonly completedAt: number | undefined
}

/** Changes to a resource's `data`. Undefined removes a key. */
export type DataPatch = Readonly<Record<string, Term | undefined>>

/** One resource at work against a cloud of type `C`. */
export interface ResourceContext<C = unknown, S extends Schema = Schema> extends ResourceData<S> {
  readonly cloud: C
  /** Unique to this object for all its life, and durable before `create` is called. Search by this. */
  readonly key: string
  /** The key, and who owns the object. It must travel in the creating request, and stay through every update. */
  readonly marker: string
  /** Adopted or external: the stack did not make the object, so it has no default name and no data from `prepare`. */
  readonly foreign: boolean
  /** `id` is a late request's duplicate, so the objects that `data` names belong to the resource's own object. */
  readonly duplicate?: boolean
  /** Someone may fetch and answer a deployment through Heat's API, so its server need not exist. */
  readonly takesPlaceholderServers: boolean
  readonly clock: Clock
  readonly random: Random
  /** Stop waiting, and start no further request. */
  readonly signal: AbortSignal
  /** Follows `signal` after a grace period: drop even a request that is in flight. */
  readonly forceSignal: AbortSignal
  /** To be called as each request that changes something leaves. */
  readonly onWrite?: () => void
  /** Changes `data`, which is durable when this resolves. */
  save(patch: DataPatch, peerId?: string): Promise<void>
  /** Says that a request for an object made on the side may still land. `deleteLateParts` then follows. */
  expectLateCreate(): void
  /** Every secret of the stack, since a guest may repeat any of them. */
  secrets(): { scrub(message: string): string; taint(term: Term): Term }
  /** Resolves when any resource of the stack has had a signal, or after this long. */
  nextSignal(millis: number): Promise<void>
  /** Says what the resource is waiting for; shown in status once the wait is long. */
  waitingFor(what: string): void
  /** The id for a name or id, as a `reference` property would get it, but not pinned. */
  lookup(kind: string, nameOrId: string): Promise<string>
}
