import { expect, onTestFinished, test, vi } from 'vitest'
import { clusterDomainsIn, KubeClusterNetwork } from '../../../src/program/cluster-network.ts'
import { NetworkPolicy } from '../../../src/openstack/http/network-guard.ts'
import { installOnce } from '../../../testbed/operator/install.ts'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { directClient, faultyProxy, quiet } from '../../../testbed/cluster/faulty-proxy.ts'

const OUTSIDE = { domains: [], addresses: [] }

test("the cluster's domain is read from a Pod's search list", () => {
  const text = 'nameserver 10.96.0.10\nsearch ops.svc.k8s.example svc.k8s.example k8s.example corp.example\n'
  expect([clusterDomainsIn(text), clusterDomainsIn('search corp.example')]).toEqual([['k8s.example'], []])
})

test("with the install's rights, the ranges of Services and Pods are found and refused", async () => {
  const cluster = await sharedCluster()
  await cluster.apply({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: 'ranges' },
    spec: { podCIDR: '10.251.7.0/24' },
  })
  onTestFinished(async () => void (await cluster.kubectl(['delete', 'node', 'ranges'])))
  const [{ spec }] = await cluster.list('services', '--namespace=default')
  const client = directClient({ kubeconfig: await installOnce(cluster) })
  const policy = new NetworkPolicy([], undefined, new KubeClusterNetwork(client, quiet, OUTSIDE))
  for (const address of [spec.clusterIP, '10.251.7.9']) {
    await expect(policy.addressesOf(address, 'cloud')).rejects.toThrow('inside the Kubernetes cluster')
  }
  expect(await policy.addressesOf('10.251.8.9', 'cloud')).toHaveLength(1)
})

test('nothing is decided before the ranges are known, and they then outlast an outage', async () => {
  const proxy = await faultyProxy(await sharedCluster())
  const network = new KubeClusterNetwork(proxy.client, quiet, OUTSIDE)
  proxy.fault = () => 'refuse'
  await expect(network.ranges()).rejects.toThrow('HTTP 500')
  proxy.fault = () => undefined
  const ranges = await network.ranges()
  proxy.fault = () => 'refuse'
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000)
  onTestFinished(() => clock.mockRestore())
  expect([ranges.length > 0, await network.ranges()]).toEqual([true, ranges])
})
