import { KubeClient } from '../../kube/client.ts'
import { NetworkPolicy } from '../../openstack/http/network-guard.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { Clouds } from '../../resources/cloud/clouds.ts'
import { ByteBudget } from '../../runtime/byte-budget.ts'
import { directRoute, Fetcher } from '../../sources/fetcher.ts'
import { FluxPoller } from '../../sources/flux-poller.ts'
import { Applications } from '../argocd/applications.ts'
import { LeaseDeadline } from '../lease/lease-deadline.ts'
import type { ControllerContext } from '../reconcile/context.ts'
import { FairScheduler } from '../scheduling/fair-scheduler.ts'
import { createOperationQueue } from '../scheduling/operation-slots.ts'
import { ActiveStack } from '../threads/active-stack.ts'
import { proxiedConfig } from '../threads/credentials-proxy.ts'
import type { WorkerData } from '../threads/messages.ts'
import { ClusterCache } from '../watch/cluster-cache.ts'
import { References } from '../watch/references.ts'
import { KubeClusterNetwork, readPodFacts } from '../../program/cluster-network.ts'
import { forwardingLogger, forwardingMetrics, type Send } from './forwarding.ts'

/** A heavy stack's writes are large, and light stacks' requests would wait behind them in the API server. */
const HEAVY_CONCURRENCY = { total: 4, perNamespace: 3 }

/** The rest needs the running stacks, so StackRunner adds it. */
export type WorkerContext = Omit<ControllerContext, 'outputsOf' | 'ownedBy'>

/** What one worker needs to run stacks as the flags say. */
export function createWorkerContext(data: WorkerData, send: Send): WorkerContext {
  const { kind, flags } = data
  const deadline = data.leaseDeadline && new LeaseDeadline(data.leaseDeadline)
  const mayAct = (): boolean => !deadline || deadline.millisLeft > 0
  const scheduler = new FairScheduler()
  const client = new KubeClient(
    proxiedConfig(data.credentials),
    mayAct,
    kind === 'light' ? { scheduler } : HEAVY_CONCURRENCY,
  )
  const log = forwardingLogger(send, flags.logLevel)
  const metrics = forwardingMetrics(send)
  const pod = readPodFacts()
  const network = new NetworkPolicy(flags.allowNetwork, undefined, new KubeClusterNetwork(client, log, pod))
  return {
    client,
    log,
    metrics,
    scheduler,
    cache: new ClusterCache(),
    references: new References(),
    clouds: new Clouds({
      catalogue,
      network,
      mayAct,
      observer: metrics,
      limits: { namespaceBytes: flags.maxNamespaceBytes },
    }),
    fetcher: new Fetcher(network, directRoute(network, flags.fluxSourceHost, pod.domains)),
    fluxPoller: new FluxPoller(client),
    applications: new Applications(client),
    downloadBudget: new ByteBudget('downloads', flags.maxNamespaceBytes),
    operationQueue: createOperationQueue(kind === 'light' ? 'light' : 'heavy'),
    activeStack: new ActiveStack(data.activeStack),
    limits: flags.limits,
    clusterName: flags.clusterName,
    settleMillis: flags.settleTime,
    unloadMillis: flags.unloadAfter,
    signalUrl: flags.signalUrl,
    onHeavyStack: kind === 'light' ? (name): void => send({ kind: 'heavy-stack', name }) : undefined,
  }
}
