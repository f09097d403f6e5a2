import type { Spec } from '../../api/spec.ts'
import type { CloudAccess } from '../../engine/model/desired-state.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { decodeDocument } from '../../hot/value/encoding.ts'
import { KubeClient } from '../../kube/client.ts'
import { loadKubeconfig } from '../../kube/kubeconfig/load.ts'
import { NetworkPolicy } from '../../openstack/http/network-guard.ts'
import { KubeClusterNetwork, readPodFacts } from '../../program/cluster-network.ts'
import { createLogger } from '../../program/run-program.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { Clouds } from '../../resources/cloud/clouds.ts'
import { ByteBudget } from '../../runtime/byte-budget.ts'
import type { Clock, Random } from '../../runtime/clock.ts'
import { systemClock, systemRandom } from '../../runtime/system-clock.ts'
import { Downloads } from '../../sources/downloads.ts'
import { Fetcher } from '../../sources/fetcher.ts'
import { readFileTree } from '../../sources/file-tree.ts'
import { ObjectReader } from '../../sources/object-reader.ts'
import { type Flags, PROGRAM } from '../config/flags.ts'
import type { Caller } from '../identity/caller.ts'

/** What the tasks of one worker thread share. */
export class WorkerContext {
  readonly flags: Flags
  readonly client: KubeClient
  readonly clouds: Clouds
  /** What every call of the engine takes. */
  readonly engine: { catalogue: typeof catalogue; limits: Limits; clock: Clock; random: Random }
  readonly #fetcher: Fetcher
  readonly #downloadBudget = new ByteBudget('downloads')

  constructor(flags: Flags) {
    this.flags = flags
    this.client = new KubeClient(loadKubeconfig(), undefined, undefined, PROGRAM)
    const cluster = new KubeClusterNetwork(this.client, createLogger(flags.logLevel), readPodFacts())
    const network = new NetworkPolicy(flags.allowNetwork, undefined, cluster)
    this.clouds = new Clouds({ catalogue, network })
    this.engine = { catalogue, limits: flags.limits, clock: systemClock, random: systemRandom }
    this.#fetcher = new Fetcher(network)
  }

  /** The caller's own way into the cloud. */
  accessOf({ token, projectId }: Caller, region = this.flags.region): CloudAccess<Cloud> {
    const keys = new Map([
      ['OS_AUTH_URL', this.flags.authUrl],
      ['OS_TOKEN', token],
    ])
    return this.clouds.access({ keys, region: region || undefined }, `${projectId}/`)
  }

  reader(namespace: string): ObjectReader {
    return new ObjectReader(
      { client: this.client, limits: this.flags.limits, outputsOf: () => Promise.resolve(undefined) },
      namespace,
    )
  }

  /** A template's text. Throws SourceError or EncodingError. */
  async download(namespace: string, url: string, signal: AbortSignal): Promise<string> {
    const downloads = this.#downloads(namespace)
    return decodeDocument(await downloads.get('template_url', url, signal).finally(() => downloads.clear()))
  }

  /** Reads a spec's sources as the operator does, with its limits and address rules. Throws SourceError. */
  async readInput(namespace: string, spec: Spec, signal: AbortSignal): Promise<StackInput> {
    const { limits } = this.flags
    const downloads = this.#downloads(namespace)
    try {
      const tree = await readFileTree({ reader: this.reader(namespace), downloads, limits, signal }, spec)
      return { ...tree, parameters: new Map(), referenced: new Set() }
    } finally {
      downloads.clear()
    }
  }

  #downloads(namespace: string): Downloads {
    return new Downloads(this.#fetcher, this.flags.limits, undefined, {
      budget: this.#downloadBudget,
      owner: `${namespace}/`,
    })
  }
}

/** Ends a task whose cloud or URL does not answer. */
export function taskDeadline(): AbortSignal {
  return AbortSignal.timeout(45_000)
}
