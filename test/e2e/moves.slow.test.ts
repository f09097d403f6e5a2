import { expect } from 'vitest'
import { api, testCloud } from '../../testbed/cloud/cloud.ts'
import type { KubeObject } from '../../testbed/cluster/kubernetes.ts'
import { freePort } from '../../testbed/process/process.ts'
import { CLOUD, credentials, endToEnd, heatStack, hot, PATIENCE } from './harness.ts'

const test = endToEnd({ sites: 1, shareOperator: false })

const idsOf = ({ status }: KubeObject) =>
  Object.fromEntries(status.resources.map(({ path, physicalId }: KubeObject) => [path, physicalId]))

test('a stack is split and the new one renamed, and its volume, password and signal URL stay', async ({
  site,
  suite,
}) => {
  const address = `127.0.0.1:${await freePort()}`
  const secondAddress = `127.0.0.1:${await freePort()}`
  // The giver and the taker run in two processes.
  const flags = [`--signal-url=http://${address}`]
  await Promise.all([
    suite.start([site], ...flags, '--selector=shard=one', `--signal-address=${address}`),
    suite.start([site], ...flags, '--selector=shard=two', `--signal-address=${secondAddress}`),
  ])
  const stack = (name: string, shard: string, resources: object, outputs: object, spec: object = {}) =>
    heatStack(
      name,
      { cloud: CLOUD, template: { inline: hot({ resources, outputs }) }, outputsTo: { secret: name }, ...spec },
      { labels: { shard } },
    )
  const staying = { note: { type: 'OS::Heat::Value', properties: { value: 'stays' } } }
  const moving = {
    password: { type: 'OS::Heat::RandomString' },
    volume: { type: 'OS::Cinder::Volume', properties: { size: 1 } },
    handle: { type: 'OS::Heat::WaitConditionHandle' },
  }
  const outputs = {
    password: { value: { get_attr: ['password', 'value'] } },
    url: { value: { get_attr: ['handle', 'endpoint'] } },
  }
  const published = async (name: string) => (await site.waitFor('secret', name, ({ data }) => Boolean(data?.url))).data
  const cinder = api((await testCloud()).cloud, 'volume')

  await site.apply(credentials(), stack('base', 'one', { ...staying, ...moving }, outputs))
  const { note, ...ids } = idsOf(await site.until('base', 'Succeeded'))
  const values = await published('base')
  const volume = await cinder.read('volumes', ids.volume)
  const signal = async (data: string) =>
    (await fetch(Buffer.from(values.url, 'base64').toString(), { method: 'POST', body: JSON.stringify({ data }) }))
      .status

  const moved = Object.keys(moving).map((path) => ({ stack: 'base', from: path, to: path }))
  await site.apply(
    stack('data', 'two', moving, outputs, { moved, requireApproval: 'Always' }),
    stack('base', 'one', staying, {}),
  )
  const { plan } = (await site.until('data', 'AwaitingApproval')).status
  expect(plan.changes).toMatchObject(
    ['handle', 'password', 'volume'].map((from) => ({ action: 'Move', from, fromStack: 'base' })),
  )
  await site.until('base', 'Succeeded')
  await site.request('data', 'approve', plan.id)
  const data = await site.until('data', 'Succeeded')
  expect([idsOf(data), await published('data')]).toEqual([ids, values])
  expect(idsOf(await site.until('base', 'Succeeded', ({ status }) => status.resources.length === 1))).toEqual({ note })
  expect(await signal('after the split')).toBe(200)
  await site.until('data', 'Succeeded', ({ status }) => JSON.stringify(status.events).includes('SIGNAL_COMPLETE'))

  await site.kubectl(['delete', 'hs', 'base'])
  await site.kubectl(['delete', 'hs', 'data', '--cascade=orphan'])
  const wait = {
    type: 'OS::Heat::WaitCondition',
    properties: { handle: { get_resource: 'handle' }, count: 2, timeout: 300 },
  }
  const received = { value: { get_attr: ['wait', 'data'] } }
  await site.apply(stack('store', 'one', { ...moving, wait }, { ...outputs, received }, { moved: [{ stack: 'data' }] }))
  await site.until('store', 'Progressing', (each) => each.status.resources && 'wait' in idsOf(each))
  expect(await signal('after the rename')).toBe(200)
  const store = await site.until('store', 'Succeeded')
  expect([idsOf(store), await published('store')]).toMatchObject([ids, values])
  expect(store.status).toMatchObject({
    stackId: data.status.stackId,
    outputs: { password: '******', received: '{"1": "after the split", "2": "after the rename"}' },
  })
  expect(await cinder.read('volumes', ids.volume)).toMatchObject({ name: volume!.name, status: 'available' })
  const owners = async () =>
    new Set((await site.state()).map(({ metadata }) => metadata.annotations['heatstack.dev/stack']))
  await expect.poll(owners, PATIENCE).toEqual(new Set(['store']))
  expect(JSON.stringify(site.history)).not.toContain(Buffer.from(values.password, 'base64').toString())

  await site.kubectl(['delete', 'hs', 'store'])
  expect([await cinder.read('volumes', ids.volume), await site.state()]).toEqual([undefined, []])
})
