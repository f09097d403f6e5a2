import { expect, onTestFinished, test } from 'vitest'
import type { Service } from '../../../src/resources/cloud/cloud.ts'
import { api, NEVER, testClouds } from '../../../testbed/cloud/cloud.ts'
import { type Fault, type SimulatorOptions, startSimulator } from '../../../testbed/simulator/index.ts'

async function simulated(options?: SimulatorOptions) {
  const simulator = await startSimulator(options)
  onTestFinished(() => simulator.stop())
  const keys = new Map([['clouds.yaml', simulator.cloudsYaml]])
  const as = async (name: string, service: Service) =>
    api((await testClouds.access({ keys, name }, 'test').connect(NEVER)).cloud, service)
  const neutron = await as('demo', 'network')
  const failNextPost = (fault: Fault) => {
    const remove = simulator.intercept(({ method }) => {
      if (method !== 'POST') return undefined
      remove()
      return fault
    })
  }
  const addNetwork = () => neutron.post(['networks'], { network: { name: 'mine' } })
  return { simulator, as, neutron, failNextPost, addNetwork }
}

test("a project's objects are in its census and out of another's sight", async () => {
  const { simulator, as, addNetwork } = await simulated()
  expect(simulator.census()).toEqual([])
  await addNetwork()
  const [made] = simulator.census()
  expect(made).toMatchObject({ collection: 'networks', name: 'mine' })
  expect(simulator.census('other')).toEqual([])
  const other = await as('other', 'network')
  expect(await other.delete(['networks', made?.id ?? ''])).toBe(false)
  expect(await other.list(['networks'], 'networks')).toMatchObject([{ name: 'public' }])
})

test.each([
  [{ answer: 'drop' }, 0],
  [{ answer: 'drop', effect: 'done' }, 1],
  [{ answer: 500 }, 0],
  [{ answer: 504, effect: 'done' }, 1],
] as const)('the fault %o fails the request and leaves %i objects', async (fault, count) => {
  const { simulator, failNextPost, addNetwork } = await simulated()
  failNextPost(fault)
  await expect(addNetwork()).rejects.toMatchObject({ category: 'Transport', details: { uncertain: true } })
  expect(simulator.census()).toHaveLength(count)
})

test('a late request takes effect when the test lets it', async () => {
  const { simulator, failNextPost, addNetwork } = await simulated()
  const { promise, resolve } = Promise.withResolvers<void>()
  failNextPost({ answer: 'drop', effect: { after: promise } })
  await expect(addNetwork()).rejects.toMatchObject({ category: 'Transport' })
  expect(simulator.census()).toEqual([])
  resolve()
  await promise
  expect(simulator.census()).toHaveLength(1)
})

test('the log shows a throttled request, an expired token and the new login', async () => {
  const { simulator, failNextPost, addNetwork } = await simulated()
  simulator.requests.length = 0
  failNextPost({ answer: 429, retryAfterSeconds: 0 })
  simulator.expireTokens()
  await addNetwork()
  expect(simulator.requests.map(({ path, status }) => `${path} ${status}`)).toEqual([
    'networks 429',
    'networks 401',
    'auth/tokens 201',
    'networks 201',
  ])
})

test('a quota counts what exists', async () => {
  const { simulator, addNetwork } = await simulated()
  simulator.setQuota('demo', 'network', 2)
  await addNetwork()
  await expect(addNetwork()).rejects.toMatchObject({ category: 'Quota' })
})

test('a bulk request that fails makes nothing', async () => {
  const { simulator, neutron } = await simulated()
  const [network] = await neutron.list(['networks'], 'networks', { query: { name: 'private' } })
  const port = { network_id: network?.id, fixed_ips: [{ ip_address: '10.0.0.9' }] }
  await expect(neutron.post(['ports'], { ports: [port, port] })).rejects.toThrow('already allocated')
  expect(simulator.census()).toEqual([])
})

test('thousands of ports get an address each, and are listed in pages', async () => {
  const { neutron } = await simulated()
  const [network] = await neutron.list(['networks'], 'networks', { query: { name: 'private' } })
  const port = { network_id: network?.id, name: 'many' }
  await neutron.post(['ports'], { ports: Array.from({ length: 4093 }, () => port) })
  const listed = await neutron.list(['ports'], 'ports', { query: { name: 'many', fields: 'fixed_ips' } })
  expect(new Set(listed.map((each) => JSON.stringify(each.fixed_ips))).size).toBe(4093)
  await expect(neutron.post(['ports'], { port })).rejects.toMatchObject({ category: 'Capacity' })
})

test('a list of servers goes on after one that was deleted meanwhile', async () => {
  const { simulator, as } = await simulated()
  const nova = await as('demo', 'compute')
  const [image] = await (await as('demo', 'image')).list(['images'], 'images')
  for (const name of ['first', 'second']) {
    await nova.post(['servers'], { server: { name, flavorRef: '1', imageRef: image?.id, networks: 'none' } })
  }
  const marker = simulator.census().find(({ name }) => name === 'second')?.id ?? ''
  await nova.delete(['servers', marker])
  await simulator.settled()
  expect(await nova.list(['servers'], 'servers', { query: { marker } })).toMatchObject([{ name: 'first' }])
})
