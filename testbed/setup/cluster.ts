import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { install } from '../operator/install.ts'
import { type Cluster, startCluster } from '../cluster/kubernetes.ts'

/** Keeps the cluster that `sharedCluster()` asks for, so that a run in which no test asks never starts one. */
export default async function setup(): Promise<() => Promise<void>> {
  let cluster: Promise<Cluster> | undefined
  let installed: Promise<string> | undefined
  const keeper = createServer((_request, response) => {
    cluster ??= startCluster({ controllerManager: true, existing: process.env.HEATSTACK_TEST_KUBECONFIG })
    installed ??= cluster.then(install)
    Promise.all([cluster, installed]).then(
      ([{ kubeconfig }]) => response.end(kubeconfig),
      (error: unknown) => response.writeHead(500).end(String(error)),
    )
  })
  await once(keeper.listen(0, '127.0.0.1'), 'listening')
  process.env.HEATSTACK_TEST_CLUSTER_KEEPER = `http://127.0.0.1:${(keeper.address() as AddressInfo).port}`
  return async () => {
    keeper.close().closeAllConnections()
    const started = await cluster?.catch(() => undefined)
    await started?.stop()
  }
}
