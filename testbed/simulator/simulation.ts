import { setTimeout as sleep } from 'node:timers/promises'
import { type Account, APPLICATION_CREDENTIAL, type ApplicationCredential } from './accounts.ts'
import { cinderTables } from './tables/cinder.ts'
import type { Image } from './tables/glance.ts'
import { neutronTables } from './tables/neutron.ts'
import { type NovaFaults, novaTables } from './tables/nova.ts'
import { Table } from './tables/table.ts'

export interface Timing {
  /** Before every answer. */
  latencyMillis: number
  /** How long a state such as `creating`, `attaching` or `deleting` lasts. */
  transitionMillis: number
  /** How long a server stays in BUILD. */
  bootMillis: number
  /** How long after a server or volume has failed its reason appears. At once by default. */
  reasonMillis?: number
  tokenLifetimeMillis: number
}

export interface Token {
  readonly who: Account
  readonly scoped: boolean
  /** The token ends with the application credential that it came from. */
  readonly credential?: ApplicationCredential
  readonly issuedAt: number
  readonly expiresAt: number
}

/** Everything that the simulated cloud holds. */
export class Simulation {
  readonly url: string
  readonly timing: Timing
  /** Behave as current releases do, and not as the lab's. */
  newer = false
  /** With `newer`, the rules of each new security group. They may have a vendor's own fields. `PARENT` stands for the group. */
  defaultRules: readonly object[] = ['IPv4', 'IPv6'].map((ethertype) => ({ direction: 'egress', ethertype }))
  heatUrl: string | undefined
  readonly tokens = new Map<string, Token>()
  /** By id. */
  readonly credentials = new Map([[APPLICATION_CREDENTIAL.id, APPLICATION_CREDENTIAL]])
  readonly images = new Table<Image>()
  readonly neutron = neutronTables()
  readonly nova = novaTables()
  readonly novaFaults: NovaFaults = {}
  readonly cinder = cinderTables()
  readonly #quotas = new Map<string, number>()
  readonly #pending = new Set<NodeJS.Timeout>()

  constructor(url: string, timing: Timing) {
    this.url = url
    this.timing = timing
  }

  /** `kind` is the service's own word, such as `instances`, `volumes` or `network`. */
  quota(projectId: string, kind: string): number {
    return this.#quotas.get(`${projectId} ${kind}`) ?? Infinity
  }

  setQuota(projectId: string, kind: string, limit: number): void {
    this.#quotas.set(`${projectId} ${kind}`, limit)
  }

  explain(record: () => void): void {
    if (this.timing.reasonMillis) this.later(record, this.timing.reasonMillis)
    else record()
  }

  later(transition: () => void, millis = this.timing.transitionMillis): void {
    const timer = setTimeout(() => {
      this.#pending.delete(timer)
      transition()
    }, millis)
    this.#pending.add(timer)
  }

  async settled(): Promise<void> {
    while (this.#pending.size > 0) await sleep(5)
  }

  stop(): void {
    for (const timer of this.#pending) clearTimeout(timer)
    this.#pending.clear()
  }
}

export function timestamp(): string {
  return new Date().toISOString().replace(/\.\d+/, '')
}
