import { setTimeout as sleep } from 'node:timers/promises'
import type { Logger } from 'pino'
import { hasCode, type KubeClient } from '../../kube/client.ts'
import {
  LeaseDirectory,
  type LeaseListing,
  type LeaseObject,
  needsSuperseding,
  type OtherLease,
  SUPERSEDED,
} from './lease-directory.ts'
import { LeaseChanges } from './lease-changes.ts'
import { LEASES, type Metadata, type ObjectName, pathOf } from '../../kube/objects.ts'
import { EVERY_STACK, includesStack, type Scope, SCOPE_ANNOTATION } from '../../api/lease-scope.ts'
import { moment, LeaseDeadline } from './lease-deadline.ts'

/** A standby looks at the Lease at least this often within its duration. */
const LOOKS_PER_DURATION = 6
const RETRY_MILLIS = 1000

export interface LeaseOptions {
  /** Not shared with other work, which could keep a renewal waiting. */
  readonly client: KubeClient
  readonly log: Logger
  readonly name: ObjectName
  /** Every stack, by default. */
  readonly scope?: Scope
  readonly identity: string
  readonly seconds: number
  /** Called while a third of the lease is left, or on seeing another holder. All work must stop at once. */
  onLost(): void
}

/** Kubernetes wants exactly six fractional digits. */
function microTime(): string {
  return new Date().toISOString().replace('Z', '000Z')
}

/** Leader election, among the replicas of one scope and against the leaders of scopes that overlap it. */
export class Lease {
  readonly deadline = new LeaseDeadline()
  /** Called when `isLeftToAnother` may answer differently. */
  onEarlierLeadersChange: (() => void) | undefined
  readonly #options: LeaseOptions
  readonly #scope: Scope
  readonly #directory: LeaseDirectory
  readonly #released = new AbortController()
  /** The other Leases that are held. */
  #leaders: readonly OtherLease[] = []
  /** Those of them that were held before this one, and keep the stacks that both selectors match. */
  #earlier: readonly OtherLease[] = []
  #waitingFor: string | undefined
  #deadline: NodeJS.Timeout | undefined
  #renewing: Promise<void> | undefined

  constructor(options: LeaseOptions) {
    this.#options = options
    this.#scope = options.scope ?? EVERY_STACK
    this.#directory = new LeaseDirectory(options.client, options.name, this.#scope, options.seconds)
  }

  /** True once this process leads; false if the signal is aborted first. `onStandby` says that another is seen to lead. */
  async acquire(signal: AbortSignal, onStandby?: () => void): Promise<boolean> {
    const { client, log, name, seconds } = this.#options
    const done = new AbortController()
    let changes: LeaseChanges | undefined
    try {
      while (!signal.aborted) {
        const outcome = await this.#attempt()
        if (outcome === 'held') {
          this.#renewing = this.#renew()
          return true
        }
        if (outcome === 'taken') onStandby?.()
        changes ??= new LeaseChanges(client, log, name, done.signal)
        await changes.wait(outcome === 'taken' ? (seconds * 1000) / LOOKS_PER_DURATION : RETRY_MILLIS, signal)
      }
      return false
    } finally {
      done.abort()
    }
  }

  /**
   * Whether this process may act as the leader at this instant. Ask it just before each request leaves: a process that
   * was frozen goes on where it stopped, before any timer can fire. It calls `onLost` if it is the first to notice.
   */
  isHeld(): boolean {
    if (this.deadline.millisLeft > 0) return true
    if (this.#renewing) this.#lose()
    return false
  }

  isLeftToAnother(stack: Metadata): boolean {
    return this.#earlier.some(({ scope }) => scope && includesStack(scope, stack))
  }

  /** Whether the stack is, or may be, in the scope of this leader or of another. */
  hasLeader(stack: Metadata): boolean {
    return includesStack(this.#scope, stack) || this.#leaders.some(({ scope }) => !scope || includesStack(scope, stack))
  }

  /** Lets a standby take over without waiting for the lease to run out. */
  async release(): Promise<void> {
    if (!this.#renewing) return
    this.#end()
    await this.#renewing
    await this.#free()
  }

  async #free(): Promise<void> {
    const { client, name, identity, log } = this.#options
    const handOver = [
      { op: 'test', path: '/spec/holderIdentity', value: identity },
      { op: 'replace', path: '/spec/holderIdentity', value: '' },
    ]
    await client
      .patch(pathOf(LEASES, name), handOver, { signal: this.#requestTimeout() })
      .catch((error: unknown) => log.warn({ error: String(error) }, 'cannot release the lease'))
  }

  async #renew(): Promise<void> {
    const { signal } = this.#released
    for (;;) {
      await sleep((this.#options.seconds * 1000) / 7.5, undefined, { signal }).catch(() => {})
      if (signal.aborted) return
      if ((await this.#attempt()) === 'taken') return this.#lose()
    }
  }

  #lose(): void {
    if (this.#released.signal.aborted) return
    this.#end()
    this.#options.onLost()
  }

  #end(): void {
    this.#released.abort()
    this.deadline.end()
    clearTimeout(this.#deadline)
  }

  #requestTimeout(): AbortSignal {
    return AbortSignal.timeout(Math.ceil((this.#options.seconds * 1000) / 4))
  }

  /** Renews the Lease, or takes it if no other leader's scope is sure to overlap. */
  async #attempt(): Promise<'held' | 'taken' | 'unknown'> {
    const { identity, seconds, log } = this.#options
    const began = moment()
    const signal = this.#requestTimeout()
    try {
      const listing = await this.#directory.list(signal)
      const ours = listing.own?.object.spec?.holderIdentity === identity
      if (!ours && listing.own?.term) return 'taken'
      // Once the Lease has been out of this process's hands, another scope's leader may have started.
      const fresh = !ours || !this.#renewing
      if (fresh && !(await this.#excludeOverlapping(listing, signal))) return 'taken'
      await this.#write(listing.own?.object, fresh, signal)
      if (fresh && !(await this.#wasFirst(listing, signal))) return 'taken'
      this.#recordOtherLeaders(listing, fresh)
    } catch (error) {
      if (!hasCode(error, 409)) log.warn({ error: String(error) }, 'cannot read or write the lease')
      return 'unknown'
    }
    if (this.#released.signal.aborted) return 'unknown'
    this.deadline.extend(began, (seconds * 2000) / 3)
    clearTimeout(this.#deadline)
    this.#deadline = setTimeout(() => this.#lose(), Math.max(0, this.deadline.millisLeft))
    return 'held'
  }

  /** False while another leader runs stacks that are sure to be in this scope too. */
  async #excludeOverlapping({ others }: LeaseListing, signal: AbortSignal): Promise<boolean> {
    const { client, log } = this.#options
    const blocking = others.find(({ term, overlap }) => term && overlap === 'certain')?.object.metadata.name
    if (blocking && blocking !== this.#waitingFor) {
      log.warn({ lease: blocking }, 'waiting for the holder of another lease, which may run the same stacks')
    }
    this.#waitingFor = blocking
    if (blocking) return false
    for (const { object } of others.filter(needsSuperseding)) {
      const body = { metadata: object.metadata, spec: { ...object.spec, ...SUPERSEDED } }
      await client.replace(pathOf(LEASES, object.metadata), body, { signal })
    }
    return true
  }

  async #write(lease: LeaseObject | undefined, fresh: boolean, signal: AbortSignal): Promise<void> {
    const { client, name, identity, seconds } = this.#options
    const now = microTime()
    const newTerm = fresh && { acquireTime: now, leaseTransitions: (lease?.spec?.leaseTransitions ?? -1) + 1 }
    const spec = { ...lease?.spec, ...newTerm, holderIdentity: identity, leaseDurationSeconds: seconds, renewTime: now }
    const annotations = { ...lease?.metadata.annotations, [SCOPE_ANNOTATION]: JSON.stringify(this.#scope) }
    const body = { metadata: { ...(lease?.metadata ?? name), annotations }, spec }
    if (lease) await client.replace(pathOf(LEASES, name), body, { signal })
    else await client.create(pathOf(LEASES, { namespace: name.namespace }), body, { signal })
  }

  /** Of two that take overlapping Leases at once, at least one sees the other here, and frees its own. */
  async #wasFirst(before: LeaseListing, signal: AbortSignal): Promise<boolean> {
    const known = new Set(before.others.map(({ term }) => term))
    const { others } = await this.#directory.list(signal)
    if (!others.some(({ term, overlap }) => term && !known.has(term) && overlap !== 'none')) return true
    await this.#free()
    return false
  }

  #recordOtherLeaders({ others }: LeaseListing, fresh: boolean): void {
    const before = new Set(this.#earlier.map(({ term }) => term))
    this.#leaders = others.filter(({ term }) => term)
    this.#earlier = this.#leaders.filter(({ term, overlap }) => overlap === 'by-label' && (fresh || before.has(term)))
    if (fresh || this.#earlier.length < before.size) this.onEarlierLeadersChange?.()
  }
}
