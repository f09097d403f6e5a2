import { install } from '../operator/install.ts'
import { type Cluster, SHARED_CLUSTER, startCluster } from '../cluster/kubernetes.ts'
import { offerOnDemand } from '../process/on-demand.ts'

/** Keeps the cluster that `sharedCluster()` asks for, so that a run in which no test asks never starts one. */
export default async function setup(): Promise<() => Promise<void>> {
  // Less garbage collection in Kubernetes, kubectl, Helm and Argo CD leaves more CPU time for the tests.
  process.env.GOGC ??= '400'
  let cluster: Promise<Cluster> | undefined
  const close = await offerOnDemand(SHARED_CLUSTER, async () => {
    cluster = startCluster({ controllerManager: true, existing: process.env.HEATSTACK_TEST_KUBECONFIG })
    await install(await cluster)
    return (await cluster).kubeconfig
  })
  return async () => {
    close()
    const started = await cluster?.catch(() => undefined)
    await started?.stop()
  }
}
