import { type Namespace, sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { type Operator, startOperator } from '../../../testbed/operator/operator.ts'

/** A fresh namespace with an operator of its own, and the test cloud's clouds.yaml in the Secret `openstack`. */
export async function servedNamespace(): Promise<{ namespace: Namespace; operator: Operator }> {
  const cluster = await sharedCluster()
  const namespace = await cluster.namespace()
  const clouds = `--from-file=clouds.yaml=${process.env.HEATSTACK_TEST_CLOUDS}`
  await namespace.kubectl(['create', 'secret', 'generic', 'openstack', clouds])
  return { namespace, operator: await startOperator({ cluster, namespaces: [namespace] }) }
}
