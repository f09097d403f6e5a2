import type { CloudIdentity } from './desired-state.ts'

/** Another stack that owns an object, or is about to adopt it. */
export interface ObjectOwner {
  /** As `namespace/name`. */
  readonly stack: string
  readonly id: string
  /** Unknown for a stack that is about to adopt it. */
  readonly type?: string
  readonly abandoned: boolean
  readonly adoptedAt?: number
}

export interface OwnersQuery {
  readonly cloud: CloudIdentity
  readonly ids: ReadonlySet<string>
  /** Stacks to ask although they are in another project, by the digests in the objects' markers. */
  readonly digests: ReadonlySet<string>
  /** Count older stacks that have only named the object in their spec, so that of two applied together one goes first. */
  readonly queueing: boolean
}

/** Asks the other stacks of the cluster. */
export type FindOwners = (query: OwnersQuery) => Promise<readonly ObjectOwner[]>
