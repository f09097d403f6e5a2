import { KubeConfig } from '@kubernetes/client-node'
import { expect, onTestFinished, test } from 'vitest'
import { KubeClient } from '../../../src/controller/kube/client.ts'
import { CONFIG_MAPS, type DataObject, pathOf } from '../../../src/controller/kube/objects.ts'
import { sharedCluster } from '../../support/kubernetes.ts'

test('readers share a request that is still waiting, and never one that has left', async () => {
  const config = new KubeConfig()
  config.loadFromFile((await sharedCluster()).kubeconfig)
  const client = new KubeClient(config, undefined, 1)
  onTestFinished(() => client.close())
  const body = { metadata: { generateName: 'shared-' }, data: { edition: '1' } }
  const { metadata } = await client.create(pathOf(CONFIG_MAPS, { namespace: 'default' }), body)
  const path = pathOf(CONFIG_MAPS, metadata)

  const before = client.findShared<DataObject>(path)
  await new Promise((resolve) => setImmediate(resolve))
  const changing = client.patch(path, { data: { edition: '2' } })
  const [one, two] = await Promise.all([client.findShared<DataObject>(path), client.findShared<DataObject>(path)])
  await changing
  expect([(await before)?.data, one?.data]).toEqual([{ edition: '1' }, { edition: '2' }])
  expect(two).toBe(one)
  expect(await client.findShared(`${path}-missing`)).toBeUndefined()
})
