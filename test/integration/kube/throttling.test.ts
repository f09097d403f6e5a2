import { expect, test } from 'vitest'
import { CONFIG_MAPS, pathOf } from '../../../src/kube/objects.ts'
import { faultyProxy } from '../../../testbed/cluster/faulty-proxy.ts'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'

test('a request that flow control refuses is sent again, a few times', async () => {
  const ns = await (await sharedCluster()).namespace()
  const proxy = await faultyProxy(ns)
  const create = (name: string) =>
    proxy.client.create(pathOf(CONFIG_MAPS, { namespace: ns.name }), { metadata: { name } })
  proxy.fault = () => (proxy.seen.length < 3 ? 'throttle' : undefined)
  expect((await create('patient')).metadata.name).toBe('patient')
  proxy.fault = () => 'throttle'
  await expect(create('refused')).rejects.toMatchObject({ code: 429 })
  expect(proxy.seen).toHaveLength(3 + 6)
})
