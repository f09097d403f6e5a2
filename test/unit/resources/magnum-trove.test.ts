import { expect, test } from 'vitest'
import { clusterTemplate } from '../../../src/resources/magnum/cluster-template.ts'
import { cluster } from '../../../src/resources/magnum/cluster.ts'
import { instance } from '../../../src/resources/trove/instance.ts'
import { checked, verdict } from './nova/checked.ts'
import { SimulatedStacks } from './simulated-stacks.ts'

const shop = { flavor: 'f', size: 2, databases: [{ name: 'shop' }] }
const user = { name: 'app', password: 'secret', databases: ['shop'] }

test.for<[object, string]>([
  [{ users: [{ ...user, databases: ['blog'] }] }, 'The database "blog" is not in "databases"'],
  [{ users: [user, user] }, '"app@%" is listed twice'],
  [{ networks: [{ network: 'a' }, { network: 'b' }] }, 'at most one network'],
  [{ networks: [{ port: 'p' }] }, 'Trove makes the port itself'],
  [{ replica_count: 2 }, 'needs "replica_of"'],
  [{ replica_of: 'source' }, 'can have none of its own'],
])('a database instance with %j is refused', ([given, message]) => {
  expect(() => checked(instance, { ...shop, ...given })).toThrow(message)
})

test('dropping a database is a loss of data, and what Trove cannot change is refused', () => {
  expect(verdict(instance, shop, { databases: [] })).toMatchObject({ losesData: true, destroys: 'the database shop' })
  expect(verdict(instance, shop, { databases: [{ name: 'shop' }, { name: 'blog' }] })).toBeUndefined()
  expect(verdict(instance, shop, { size: 3 })).toEqual({ action: 'update', irreversible: ['size'] })
  expect(verdict(instance, shop, { size: 1 })?.action).toBe('refuse')
  expect(verdict(instance, shop, { databases: [{ name: 'shop', collate: 'utf8_bin' }] })?.action).toBe('refuse')
})

test('a plan says that fewer nodes destroy some, and a new discovery_url is refused', () => {
  const three = { cluster_template: 't', node_count: 3 }
  expect(verdict(cluster, three, { node_count: 4 })).toBeUndefined()
  expect(verdict(cluster, three, { node_count: 2 })).toMatchObject({ destroys: expect.stringContaining('nodes') })
  expect(verdict(cluster, three, { discovery_url: 'https://discovery.example' })?.action).toBe('refuse')
})

test("a cluster's name and a template's volume driver are checked before Magnum is asked", () => {
  expect(() => checked(cluster, { cluster_template: 't', name: '1st' })).toThrow('Magnum takes a letter')
  const template = { coe: 'kubernetes', image: 'i', external_network: 'n', volume_driver: 'rexray' }
  expect(() => checked(clusterTemplate, template)).toThrow('kubernetes takes only cinder')
})

test('an old fault does not fail the delete of a database instance', async () => {
  await using cloud = new SimulatedStacks()
  await cloud.apply({ database: { type: 'OS::Trove::Instance', properties: { flavor: 'm1.tiny', size: 1 } } })
  cloud.only('database', 'instances').fault = { message: 'A backup failed.', created: 'last week' }
  expect((await cloud.apply({})).readiness.kind).toBe('done')
})

test('a database cluster that Trove leaves in BUILDING fails before the time-out', async () => {
  await using cloud = new SimulatedStacks()
  cloud.simulator.hooks.add(({ path }) => {
    if (path.startsWith('clusters/')) cloud.only('database', 'clusters').task = { name: 'BUILDING' }
    return undefined
  })
  const properties = { datastore_type: 'a', datastore_version: '1', instances: [{ flavor: 'm1.tiny', volume_size: 1 }] }
  const { failure } = await cloud.apply({ cluster: { type: 'OS::Trove::Cluster', properties } })
  expect(failure?.message).toContain('has not finished building')
})

const database = (properties: object) => ({
  database: { type: 'OS::Trove::Instance', properties: { flavor: 'm1.tiny', size: 1, ...properties } },
})

test.for(['api', 'task manager'])(
  "a resize that Trove's %s refuses waits for the last one to be confirmed",
  async (part) => {
    await using cloud = new SimulatedStacks()
    await cloud.apply(database({}))
    await cloud.apply(database({ flavor: 'm1.small' }))
    const live = cloud.only('database', 'instances')
    let refusals = 0
    cloud.simulator.hooks.add(({ path }) => {
      if (path.endsWith('/action')) live.unconfirmed = refusals++ < 2 && part
    })
    const { stackStatus, readiness } = await cloud.apply(database({ flavor: 'm1.small', size: 2 }))
    expect([stackStatus, live.volume.size, refusals], readiness.message).toEqual(['UPDATE_COMPLETE', 2, 3])
  },
)

test('a resize that is never confirmed fails the next with that cause', async () => {
  await using cloud = new SimulatedStacks()
  await cloud.apply(database({}))
  cloud.only('database', 'instances').unconfirmed = 'api'
  expect((await cloud.apply(database({ size: 2 }))).failure?.message).toContain('status was VERIFY_RESIZE')
})

test.for([
  ['deleted if its name is generated', undefined],
  ["reported and left if its name could be someone else's", 'galera'],
] as const)('the empty cluster that is there after a refusal is %s', async ([, name]) => {
  await using cloud = new SimulatedStacks()
  const { hooks, store } = cloud.simulator
  hooks.add(({ method, path, body }) => {
    if (method !== 'POST' || path !== 'clusters') return undefined
    const fields = { id: 'empty', name: (body as any).cluster.name, task: { name: 'NONE' }, instances: [] }
    store.add({ service: 'database', path, id: fields.id, fields })
    return { answer: 400, message: 'The flavor is not allowed.' }
  })
  const instances = [{ flavor: 'm1.tiny', volume_size: 1 }]
  const properties = { name, datastore_type: 'a', datastore_version: '1', instances }
  const { failure } = await cloud.apply({ cluster: { type: 'OS::Trove::Cluster', properties } })
  expect(failure?.message).toMatch(name ? /is not allowed.*kept the refused cluster as empty/ : /is not allowed/)
  await cloud.apply({})
  expect(store.list('database', 'clusters')).toHaveLength(name ? 1 : 0)
})
