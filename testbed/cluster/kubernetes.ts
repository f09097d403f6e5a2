import { join } from 'node:path'
import { ClusterClient } from './client.ts'
import { type ControlPlane, type ControlPlaneOptions, startBinaries } from './control-plane.ts'
import { borrowCluster } from './existing.ts'
import { startKind } from './kind.ts'
import { demand } from '../process/on-demand.ts'
import { temporaryFolder } from '../process/process.ts'

export { ClusterClient, type KubeObject, Namespace } from './client.ts'

export type Cluster = ClusterClient & ControlPlane

export interface ClusterOptions extends ControlPlaneOptions {
  /** Whether to apply crds/. On unless refused. */
  readonly crds?: boolean
  /** The kubeconfig of a cluster to use instead of starting one. */
  readonly existing?: string
}

export const SHARED_CLUSTER = 'HEATSTACK_TEST_SHARED_CLUSTER'

const CRDS = join(import.meta.dirname, '../../crds')

/** A real Kubernetes API of the caller's own, on loopback. */
export async function startCluster(options: ClusterOptions = {}): Promise<Cluster> {
  const folder = temporaryFolder('cluster')
  const kubeconfig = join(folder.path, 'kubeconfig')
  const start = process.env.HEATSTACK_TEST_CLUSTER_KIND === 'kind' ? startKind : startBinaries
  let controlPlane: ControlPlane | undefined
  const stop = async (): Promise<void> => {
    await controlPlane?.stop()
    folder.remove()
  }
  try {
    controlPlane = await (options.existing
      ? borrowCluster(options.existing, kubeconfig)
      : start(folder.path, kubeconfig, options))
    const client = new ClusterClient(kubeconfig)
    if (options.crds !== false) {
      await client.kubectl(['apply', '--server-side', '-f', CRDS])
      await client.waitForCrd('heatstacks.heatstack.dev')
    }
    return Object.assign(client, controlPlane, { stop })
  } catch (error) {
    await stop()
    throw error
  }
}

/** The one cluster of this test run, with a controller manager and deploy/ applied. The first call starts it. */
export async function sharedCluster(): Promise<ClusterClient> {
  const kubeconfig = await demand(SHARED_CLUSTER)
  if (!kubeconfig) throw new Error('sharedCluster() works only under vitest.config.ts; use startCluster() elsewhere')
  return new ClusterClient(kubeconfig)
}
