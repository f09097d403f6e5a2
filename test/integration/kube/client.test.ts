import { KubeConfig } from '@kubernetes/client-node'
import { expect, onTestFinished, test } from 'vitest'
import { HEAT_STACKS } from '../../../src/api/heat-stack.ts'
import { API_VERSION, KIND } from '../../../src/api/names.ts'
import { KubeClient, type ConcurrencyOptions } from '../../../src/kube/client.ts'
import { CONFIG_MAPS, type DataObject, pathOf } from '../../../src/kube/objects.ts'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { installOnce } from '../../../testbed/operator/install.ts'

async function connect(sharing?: ConcurrencyOptions) {
  const config = new KubeConfig()
  config.loadFromFile((await sharedCluster()).kubeconfig)
  const client = new KubeClient(config, undefined, sharing)
  onTestFinished(() => client.close())
  return client
}

test("a namespace has eight requests under way at most, and another's does not wait for the rest", async () => {
  const client = await connect()
  const started: string[] = []
  const answers = [...Array<string>(30).fill('busy'), 'quiet'].map((namespace) =>
    client.find(pathOf(CONFIG_MAPS, { namespace, name: 'none' }), { onStart: () => started.push(namespace) }),
  )
  await new Promise((resolve) => process.nextTick(resolve))
  expect(started).toEqual([...Array<string>(8).fill('busy'), 'quiet'])
  await Promise.all(answers)
  expect(started).toHaveLength(31)
})

test("an answer is handed over in its namespace's turn", async () => {
  const [asked, turn] = [Promise.withResolvers<string>(), Promise.withResolvers<void>()]
  const client = await connect({ scheduler: { take: (namespace) => (asked.resolve(namespace), turn.promise) } })
  const answer = client.select(pathOf(CONFIG_MAPS, { namespace: 'empty' }), '')
  expect(await asked.promise).toBe('empty')
  expect(await Promise.race([answer, new Promise((resolve) => setImmediate(resolve, 'held'))])).toBe('held')
  turn.resolve()
  expect(await answer).toEqual([])
})

test('readers share a request that is still waiting, and never one that has left', async () => {
  const client = await connect({ total: 1, perNamespace: 1 })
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

// node:readline also ends a line at U+2028 and U+2029, so the watch relies on the API server to escape them.
test('a watch gives an object whole, whatever line separators its text has', async () => {
  const client = await connect()
  const text = 'a\u2028b\u2029c\r\nd'
  const spec = { template: { inline: text }, parameters: { [text]: text } }
  const body = { apiVersion: API_VERSION, kind: KIND, metadata: { generateName: 'lines-' }, spec }
  const path = pathOf(HEAT_STACKS, { namespace: 'default' })
  await installOnce(await sharedCluster())
  const { metadata } = await client.create(path, body)
  onTestFinished(() => client.delete(pathOf(HEAT_STACKS, metadata), metadata.uid))
  const events = client.watch(path, {
    query: { resourceVersion: '0', fieldSelector: `metadata.name=${metadata.name}` },
  })
  expect((await events.next()).value).toMatchObject({ object: { spec } })
  await events.return(undefined)
})
