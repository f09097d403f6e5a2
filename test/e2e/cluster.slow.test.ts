import { existsSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { ClusterClient, sharedCluster, startCluster } from '../../testbed/cluster/kubernetes.ts'

const configMap = (name: string, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
})

test('the shared cluster collects garbage', async () => {
  const namespace = await (await sharedCluster()).namespace()
  await namespace.apply(configMap('owner'), configMap('bystander'))
  const { uid } = (await namespace.get('configmap', 'owner')).metadata
  await namespace.apply(
    configMap('owned', { ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid }] }),
  )
  await namespace.kubectl(['delete', 'configmap', 'owner'])
  await namespace.waitForGone('configmap', 'owned')
  expect((await namespace.list('configmap')).map((item) => item.metadata.name)).toEqual(['bystander'])
})

test('the shared cluster holds a service account to its roles', async () => {
  const namespace = await (await sharedCluster()).namespace()
  await namespace.kubectl(['create', 'serviceaccount', 'nobody'])
  const nobody = new ClusterClient(await namespace.kubeconfigFor(namespace.name, 'nobody'))
  await expect(nobody.list('secrets')).rejects.toThrow(`"system:serviceaccount:${namespace.name}:nobody" cannot list`)
})

test('a client without a namespace works across namespaces', async () => {
  const cluster = await sharedCluster()
  const namespace = await cluster.namespace()
  await cluster.apply(configMap('far', { namespace: namespace.name, labels: { owner: namespace.name } }))
  await cluster.kubectl(['delete', 'configmaps', '-A', '-l', `owner=${namespace.name}`])
  expect(await namespace.list('configmap')).toEqual([])
})

test('a cluster keeps its objects across a restart and leaves nothing when stopped', async () => {
  const cluster = await startCluster({ crds: false })
  onTestFinished(() => cluster.stop())
  const namespace = await cluster.namespace()
  await cluster.restartApiServer(async () => expect((await cluster.tryKubectl(['get', '--raw=/readyz'])).code).toBe(1))
  expect(await cluster.get('namespace', namespace.name)).toBeDefined()
  await cluster.stop()
  expect(existsSync(cluster.kubeconfig)).toBe(false)
})
