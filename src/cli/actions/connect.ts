import type { Cluster } from '../../client/cluster/cluster.ts'
import type { StackDetails } from '../../client/inspect/stack-details.ts'
import type { ClusterOptions } from '../options/options.ts'
import { note } from '../terminal/style.ts'

/** The Kubernetes client is slow to load, so nothing imports it before a command runs. */
export async function withCluster<T>(options: ClusterOptions, work: (cluster: Cluster) => Promise<T>): Promise<T> {
  const cluster = (await import('../../client/cluster/kubeconfig.ts')).clusterFromKubeconfig(options)
  try {
    return await work(cluster)
  } catch (error) {
    throw cluster.toUserError(error)
  } finally {
    await cluster.client.close()
  }
}

/** A stack with its state. The user is told if that cannot be read. */
export async function detailsIn(cluster: Cluster, name: string): Promise<StackDetails> {
  const [stack, { readStackDetails }] = await Promise.all([
    cluster.get(name),
    import('../../client/inspect/stack-details.ts'),
  ])
  const details = await readStackDetails(cluster, stack)
  if (details.whyNoState) note(details.whyNoState)
  return details
}

export function fetchDetails(name: string, options: ClusterOptions): Promise<StackDetails> {
  return withCluster(options, (cluster) => detailsIn(cluster, name))
}
