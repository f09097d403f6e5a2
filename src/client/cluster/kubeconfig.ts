import { KubeClient } from '../../kube/client.ts'
import { KubeconfigError } from '../../kube/kubeconfig/error.ts'
import { loadKubeconfig } from '../../kube/kubeconfig/load.ts'
import type { KubectlFlags } from '../text/shell.ts'
import { UserError } from '../user-error.ts'
import { Cluster } from './cluster.ts'

/**
 * What the openstack client would reach from the user's machine. Someone else may have written the spec, so the
 * link-local range, which has the instance metadata service, is not among them.
 */
export const USER_NETWORKS = ['127.0.0.0/8', '::1', '10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16']

/** The API server records it as the field manager, so a conflict names the plugin and not the operator. */
const USER_AGENT = 'kubectl-heat'

/** The cluster that kubectl would use with these flags, with the user's own rights. Close its `client` when done. */
export function clusterFromKubeconfig({ namespace, context, kubeconfig }: KubectlFlags): Cluster {
  try {
    const config = loadKubeconfig({ context, kubeconfig })
    return new Cluster({
      client: new KubeClient(config, undefined, {}, USER_AGENT),
      namespace: namespace ?? config.namespace,
      context: config.name,
      server: config.server,
      kubectlFlags: { context, kubeconfig },
      allowedNetworks: USER_NETWORKS,
    })
  } catch (error) {
    throw error instanceof KubeconfigError ? new UserError(error.message) : error
  }
}
