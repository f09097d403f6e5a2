import { Resolver } from 'node:dns/promises'
import { readFileSync } from 'node:fs'
import { networkInterfaces } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import type { ClusterNetwork } from '../openstack/http/network-guard.ts'
import { SingleFlight } from '../runtime/single-flight.ts'
import { hasCode, type KubeClient } from '../kube/client.ts'
import type { Log } from '../kube/informer.ts'
import { type Collection, type KubeObject, pathOf } from '../kube/objects.ts'

const NODES: Collection = { apiVersion: 'v1', plural: 'nodes' }
const SERVICE_CIDRS: Collection = { apiVersion: 'networking.k8s.io/v1', plural: 'servicecidrs' }

const KEEP_MILLIS = 60_000
/** How long a connection waits for newer ranges, or for a reverse look-up. */
const TIMEOUT_MILLIS = 1000
const NEVER = new AbortController().signal

interface WithRanges extends KubeObject {
  readonly spec?: { readonly cidrs?: readonly string[]; readonly podCIDRs?: readonly string[] }
}

/** What a process can tell of the cluster from inside a Pod. */
export interface PodFacts {
  readonly domains: readonly string[]
  readonly addresses: readonly string[]
}

/** The kubelet puts `svc.<cluster domain>` in each Pod's search list. */
export function clusterDomainsIn(resolvConf: string): string[] {
  const names = /^search\s.*/m.exec(resolvConf)?.[0].split(/\s+/) ?? []
  return names.flatMap((name) => /^svc\.(.+?)\.?$/.exec(name)?.[1] ?? [])
}

export function readPodFacts(): PodFacts {
  const apiServer = process.env.KUBERNETES_SERVICE_HOST
  if (!apiServer) return { domains: [], addresses: [] }
  const own = Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address))
  return { domains: clusterDomainsIn(readFileSync('/etc/resolv.conf', 'utf8')), addresses: [apiServer, ...own] }
}

/** The cluster's Pods and Services, as far as its API and its DNS tell. */
export class KubeClusterNetwork implements ClusterNetwork {
  readonly domains: readonly string[]
  readonly #client: KubeClient
  readonly #log: Log
  readonly #addresses: readonly string[]
  readonly #resolver = new Resolver({ timeout: TIMEOUT_MILLIS, tries: 1 })
  readonly #listings = new SingleFlight<readonly string[]>()
  readonly #names = new SingleFlight<readonly string[]>()
  readonly #forbidden = new Set<Collection>()
  #known: readonly string[] | undefined

  constructor(client: KubeClient, log: Log, { domains, addresses }: PodFacts) {
    this.#client = client
    this.#log = log
    this.domains = domains
    this.#addresses = addresses
  }

  async ranges(): Promise<readonly string[]> {
    const current = this.#listings.run('', KEEP_MILLIS, NEVER, async () => {
      const lists = await Promise.all([this.#list(SERVICE_CIDRS), this.#list(NODES)])
      return (this.#known = [...this.#addresses, ...lists.flat()])
    })
    const known = this.#known
    // An outage of the API server must not cut the clouds off.
    return known ? Promise.race([current.catch(() => known), sleep(TIMEOUT_MILLIS, known, { ref: false })]) : current
  }

  /** The cluster's DNS has a name for each Service, and for each Pod behind one, whatever ranges they are in. */
  async namesOf(address: string): Promise<readonly string[]> {
    if (this.domains.length === 0) return []
    return this.#names.run(address, KEEP_MILLIS, NEVER, () => this.#resolver.reverse(address).catch(() => []))
  }

  async #list(collection: Collection): Promise<string[]> {
    const ranges: string[] = []
    try {
      for await (const { items } of this.#client.pages<WithRanges>(pathOf(collection))) {
        ranges.push(...items.flatMap(({ spec }) => spec?.cidrs ?? spec?.podCIDRs ?? []))
      }
    } catch (error) {
      // 404: Kubernetes serves ServiceCIDRs from 1.33.
      if (!hasCode(error, 403, 404)) throw error
      if (error.code === 403 && !this.#forbidden.has(collection)) {
        this.#forbidden.add(collection)
        this.#log.warn(
          { collection: collection.plural },
          "may not list these, so tenants' clouds may be in their ranges",
        )
      }
    }
    return ranges
  }
}
