import type { ClusterOptions } from '../options/options.ts'
import type { Cluster } from '../../client/cluster/cluster.ts'
import type { StackDetails } from '../../client/inspect/stack-details.ts'

/** The Kubernetes client is slow to load, so nothing imports it before a command runs. */
export async function withCluster<T>(options: ClusterOptions, work: (cluster: Cluster) => Promise<T>): Promise<T> {
  const cluster = new (await import('../../client/cluster/cluster.ts')).Cluster(options)
  try {
    return await work(cluster)
  } catch (error) {
    throw cluster.toUserError(error)
  } finally {
    await cluster.client.close()
  }
}

export function fetchDetails(name: string, options: ClusterOptions): Promise<StackDetails> {
  return withCluster(options, (cluster) => cluster.look(name))
}
