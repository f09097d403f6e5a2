import { ByteBudget } from '../../runtime/byte-budget.ts'
import { NetworkPolicy } from '../../openstack/http/network-guard.ts'
import { Clouds } from '../../resources/cloud/clouds.ts'
import type { Flags } from '../config/flags.ts'
import { KubeClusterNetwork, readPodFacts } from './cluster-network.ts'
import type { OperatorOptions } from '../dispatch/dispatcher.ts'
import { OperationLimiter } from '../scheduling/operation-slots.ts'
import type { ControllerContext } from '../reconcile/context.ts'
import { createFetcher } from '../../sources/downloads.ts'
import { catalogue } from '../../resources/catalogue.ts'

export interface Basics extends Pick<ControllerContext, 'client' | 'log' | 'meter' | 'scheduler'> {
  /** False once another process may be leading. */
  readonly mayAct: () => boolean
}

/** What one thread needs to run stacks as the flags say. */
export function createDependencies(flags: Flags, { mayAct, ...basics }: Basics): OperatorOptions {
  const { limits, selector, clusterName, namespace: namespaces, settleTime: settleMillis, signalUrl } = flags
  const cluster = new KubeClusterNetwork(basics.client, basics.log, readPodFacts())
  const network = new NetworkPolicy(flags.allowNetwork, undefined, cluster)
  const clouds = new Clouds({
    catalogue,
    network,
    mayAct,
    observer: basics.meter,
    limits: { namespaceBytes: flags.maxNamespaceBytes },
  })
  const settings = { limits, selector, clusterName, namespaces, settleMillis, signalUrl }
  return {
    ...basics,
    ...settings,
    maxStacks: flags.maxStacksPerNamespace,
    clouds,
    fetcher: createFetcher(network),
    downloadBudget: new ByteBudget('downloads', flags.maxNamespaceBytes),
    limiter: new OperationLimiter(),
  }
}
