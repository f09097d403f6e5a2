import { expect, onTestFinished, test } from 'vitest'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { echo, heatStack, ready } from '../harness.ts'

test('an operator that has only a Role runs a stack, and says what it lacks to delete it', async () => {
  const cluster = await sharedCluster()
  const ns = await cluster.namespace()
  const account = `--serviceaccount=${ns.name}:operator`
  const rules = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }]
  await ns.apply(
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'operator' } },
    { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata: { name: 'all' }, rules },
    heatStack('web', { template: { inline: echo() }, parameters: { value: 'a' } }),
  )
  await ns.kubectl(['create', 'rolebinding', 'all', '--role=all', account])
  const kubeconfig = await cluster.kubeconfigFor(ns.name, 'operator')
  const operator = await startOperator({ cluster, kubeconfig, namespaces: [ns] })
  onTestFinished(async () => {
    await operator.kill()
  })
  await ns.waitFor('hs', 'web', (stack) => ready(stack)?.status === 'True')

  await ns.kubectl(['delete', 'hs', 'web', '--wait=false'])
  const waiting = await ns.waitFor('hs', 'web', (stack) => ready(stack).reason === 'ProgressingWithRetry')
  expect(ready(waiting).message).toContain('ClusterRole that allows "get" on customresourcedefinitions')
  const crd = ['--verb=get', '--resource=customresourcedefinitions', '--resource-name=heatstacks.heatstack.dev']
  await cluster.kubectl(['create', 'clusterrole', ns.name, ...crd])
  await cluster.kubectl(['create', 'clusterrolebinding', ns.name, `--clusterrole=${ns.name}`, account])
  await ns.waitForGone('hs', 'web')
}, 300_000)
