import type { KubeClient } from '../../kube/client.ts'
import { type KubeObject, LEASES, type ObjectName, pathOf } from '../../kube/objects.ts'
import { LEASE_NAME, overlap, type Scope, SCOPE_ANNOTATION, scopeOf } from '../../api/lease-scope.ts'

/**
 * A process that records no scope looks at no Lease but its own. This holder keeps its standbys out until a rolling
 * update has ended them, and means nothing to any other process.
 */
export const SUPERSEDED = { holderIdentity: 'superseded', leaseDurationSeconds: 600 }

export interface LeaseSpec {
  readonly holderIdentity?: string
  readonly leaseDurationSeconds?: number
  readonly acquireTime?: string
  readonly renewTime?: string
  readonly leaseTransitions?: number
}

export interface LeaseObject extends KubeObject {
  readonly spec?: LeaseSpec
}

export interface SeenLease {
  readonly object: LeaseObject
  readonly scope: Scope | undefined
  /** Names one holder's time in charge. Undefined if the Lease is free or has expired. */
  readonly term: string | undefined
}

export interface OtherLease extends SeenLease {
  /** With this process's scope. */
  readonly overlap: ReturnType<typeof overlap>
}

export interface LeaseListing {
  readonly own: SeenLease | undefined
  readonly others: readonly OtherLease[]
}

export function needsSuperseding({ object: { metadata, spec }, overlap: extent }: OtherLease): boolean {
  const recordsScope = metadata.annotations?.[SCOPE_ANNOTATION] !== undefined
  return extent === 'certain' && !recordsScope && spec?.holderIdentity !== SUPERSEDED.holderIdentity
}

/** Reads the operators' Leases in one namespace. Expiry is judged on this process's clock, so clocks need not agree. */
export class LeaseDirectory {
  readonly #client: KubeClient
  readonly #name: ObjectName
  readonly #scope: Scope
  readonly #defaultSeconds: number
  /** By `name resourceVersion`. */
  #firstSeenAt = new Map<string, number>()

  constructor(client: KubeClient, name: ObjectName, scope: Scope, defaultSeconds: number) {
    this.#client = client
    this.#name = name
    this.#scope = scope
    this.#defaultSeconds = defaultSeconds
  }

  async list(signal: AbortSignal): Promise<LeaseListing> {
    const { namespace, name } = this.#name
    const objects: LeaseObject[] = []
    for await (const { items } of this.#client.pages<LeaseObject>(pathOf(LEASES, { namespace }), { signal })) {
      objects.push(...items.filter(({ metadata }) => metadata.name === name || LEASE_NAME.test(metadata.name)))
    }
    const before = this.#firstSeenAt
    this.#firstSeenAt = new Map()
    const seen = objects.map((object) => this.#observe(object, before))
    const own = seen.find(({ object }) => object.metadata.name === name)
    const others = seen.filter((lease) => lease !== own)
    return { own, others: others.map((lease) => ({ ...lease, overlap: this.#overlap(lease, own) })) }
  }

  #observe(object: LeaseObject, before: ReadonlyMap<string, number>): SeenLease {
    const { metadata, spec = {} } = object
    const version = `${metadata.name} ${metadata.resourceVersion}`
    const since = before.get(version) ?? performance.now()
    this.#firstSeenAt.set(version, since)
    const expired = performance.now() >= since + (spec.leaseDurationSeconds ?? this.#defaultSeconds) * 1000
    const held = spec.holderIdentity && spec.holderIdentity !== SUPERSEDED.holderIdentity && !expired
    const term = held ? `${spec.holderIdentity} ${spec.leaseTransitions}` : undefined
    return { object, scope: scopeOf(metadata), term }
  }

  /** An unknown scope may be this install's previous one, unless this scope has already been run beside it. */
  #overlap({ object, scope }: SeenLease, own: SeenLease | undefined): OtherLease['overlap'] {
    if (scope) return overlap(this.#scope, scope)
    const renewed = Date.parse(own?.object.spec?.renewTime ?? '')
    return renewed > Date.parse(object.metadata.creationTimestamp ?? '') ? 'none' : 'certain'
  }
}
