import { setTimeout as sleep } from 'node:timers/promises'
import type { Logger } from 'pino'
import { hasCode, type KubeClient } from './client.ts'
import { type KubeObject, LEASES, type ObjectName, pathOf } from './objects.ts'
import { moment, Tenure } from './tenure.ts'

/** Between a standby's looks at the Lease. The first is the longest that a handover leaves it free. */
const STANDBY_MILLIS = { taken: 250, unknown: 1000 }

interface LeaseSpec {
  readonly holderIdentity?: string
  readonly leaseDurationSeconds?: number
  readonly acquireTime?: string
  readonly renewTime?: string
  readonly leaseTransitions?: number
}

interface LeaseObject extends KubeObject {
  readonly spec?: LeaseSpec
}

export interface LeaseOptions {
  /** Not shared with other work, which could keep a renewal waiting. */
  readonly client: KubeClient
  readonly log: Logger
  readonly name: ObjectName
  readonly identity: string
  readonly seconds: number
  /** Called while a third of the lease is left, or on seeing another holder. All work must stop at once. */
  onLost(): void
}

/** Kubernetes wants exactly six fractional digits. */
function microTime(): string {
  return new Date().toISOString().replace('Z', '000Z')
}

/** Leader election. Expiry is judged on this process's own clock, so the replicas' clocks need not agree. */
export class Lease {
  readonly tenure = new Tenure()
  readonly #options: LeaseOptions
  readonly #released = new AbortController()
  #sighting = { version: '', at: 0 }
  #deadline: NodeJS.Timeout | undefined
  #renewing: Promise<void> | undefined

  constructor(options: LeaseOptions) {
    this.#options = options
  }

  /** True once this process leads; false if the signal is aborted first. */
  async acquire(signal: AbortSignal): Promise<boolean> {
    while (!signal.aborted) {
      const outcome = await this.#attempt()
      if (outcome === 'held') {
        this.#renewing = this.#renew()
        return true
      }
      await sleep(STANDBY_MILLIS[outcome], undefined, { signal }).catch(() => {})
    }
    return false
  }

  /**
   * Whether this process may act as the leader at this instant. Ask it just before each request leaves: a process that
   * was frozen goes on where it stopped, before any timer can fire. It calls `onLost` if it is the first to notice.
   */
  isHeld(): boolean {
    if (this.tenure.millisLeft > 0) return true
    if (this.#renewing) this.#lose()
    return false
  }

  /** Lets a standby take over without waiting for the lease to run out. */
  async release(): Promise<void> {
    if (!this.#renewing) return
    this.#end()
    await this.#renewing
    const { client, name, identity, log } = this.#options
    const handOver = [
      { op: 'test', path: '/spec/holderIdentity', value: identity },
      { op: 'replace', path: '/spec/holderIdentity', value: '' },
    ]
    await client
      .patch(pathOf(LEASES, name), handOver, { signal: this.#patience() })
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
    this.tenure.end()
    clearTimeout(this.#deadline)
  }

  #patience(): AbortSignal {
    return AbortSignal.timeout(Math.ceil((this.#options.seconds * 1000) / 4))
  }

  async #attempt(): Promise<'held' | 'taken' | 'unknown'> {
    const { client, name, seconds, log } = this.#options
    const began = moment()
    const signal = this.#patience()
    try {
      const lease = await client.find<LeaseObject>(pathOf(LEASES, name), { signal })
      if (lease && this.#isTaken(lease)) return 'taken'
      const body = { metadata: lease?.metadata ?? name, spec: this.#claim(lease?.spec ?? {}) }
      if (lease) await client.replace(pathOf(LEASES, name), body, { signal })
      else await client.create(pathOf(LEASES, { namespace: name.namespace }), body, { signal })
    } catch (error) {
      if (!hasCode(error, 409)) log.warn({ error: String(error) }, 'cannot read or write the lease')
      return 'unknown'
    }
    if (this.#released.signal.aborted) return 'unknown'
    this.tenure.extend(began, (seconds * 2000) / 3)
    clearTimeout(this.#deadline)
    this.#deadline = setTimeout(() => this.#lose(), Math.max(0, this.tenure.millisLeft))
    return 'held'
  }

  #isTaken({ metadata, spec }: LeaseObject): boolean {
    if (!spec?.holderIdentity || spec.holderIdentity === this.#options.identity) return false
    const now = performance.now()
    if (this.#sighting.version !== metadata.resourceVersion) {
      this.#sighting = { version: metadata.resourceVersion, at: now }
    }
    return now < this.#sighting.at + (spec.leaseDurationSeconds ?? this.#options.seconds) * 1000
  }

  #claim(before: LeaseSpec): LeaseSpec {
    const { identity, seconds } = this.#options
    const renewed = { ...before, holderIdentity: identity, leaseDurationSeconds: seconds, renewTime: microTime() }
    if (before.holderIdentity === identity) return renewed
    return { ...renewed, acquireTime: renewed.renewTime, leaseTransitions: (before.leaseTransitions ?? -1) + 1 }
  }
}
