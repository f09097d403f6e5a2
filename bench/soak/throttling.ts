import type { Cluster } from '../../testbed/cluster/kubernetes.ts'
import { HOME } from '../../testbed/operator/install.ts'

const NAME = 'soak'
const apiVersion = 'flowcontrol.apiserver.k8s.io/v1'

/**
 * Gives the install's service accounts one share of the API server's concurrency, which is three requests, with no
 * queue. Priority and Fairness answers every further request with a 429. An administrator is exempt.
 */
export async function throttleServiceAccounts(cluster: Cluster): Promise<void> {
  const limited = {
    nominalConcurrencyShares: 1,
    lendablePercent: 0,
    borrowingLimitPercent: 0,
    limitResponse: { type: 'Reject' },
  }
  const everything = { verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true }
  const subjects = [{ kind: 'Group', group: { name: `system:serviceaccounts:${HOME}` } }]
  const schema = {
    matchingPrecedence: 500,
    priorityLevelConfiguration: { name: NAME },
    rules: [{ subjects, resourceRules: [everything] }],
  }
  const items = [
    { apiVersion, kind: 'PriorityLevelConfiguration', metadata: { name: NAME }, spec: { type: 'Limited', limited } },
    { apiVersion, kind: 'FlowSchema', metadata: { name: NAME }, spec: schema },
  ]
  await cluster.kubectl(['create', '-f', '-'], { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) })
}

/** By the API server's own count. */
export async function throttledRequests(cluster: Cluster): Promise<{ refused: number; served: number }> {
  const lines = (await cluster.kubectl(['get', '--raw', '/metrics'])).split('\n')
  const count = (outcome: string): number =>
    lines
      .filter((line) => line.startsWith(`apiserver_flowcontrol_${outcome}_requests_total{flow_schema="${NAME}"`))
      .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0)
  return { refused: count('rejected'), served: count('dispatched') }
}
