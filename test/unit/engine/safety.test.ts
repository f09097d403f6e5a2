import { expect, test } from 'vitest'
import { Secret } from '../../../src/hot/value/value.ts'
import { inputOf } from '../../../testbed/engine/engine.ts'
import { site } from '../../../testbed/engine/site.ts'
import { World } from '../../../testbed/engine/world.ts'

async function built(policy = {}) {
  const world = new World(policy).give(...site())
  await world.settle()
  world.cloud.log.length = 0
  return world
}

test('another project stalls everything, delete included, until the right one is back', async () => {
  const world = await built()
  expect((await world.set({ cloud: world.access({ projectId: 'other' }) }).settle()).readiness.reason).toBe(
    'CloudChanged',
  )
  await world.set({ deleting: true }).pass(600_000)
  expect([world.view.readiness.reason, world.cloud.log]).toEqual(['CloudChanged', []])
  expect((await world.set({ cloud: world.access() }).settle()).released).toBe(true)
  expect(world.cloud.things.size).toBe(0)
})

test('a wrong password creates nothing, and the stack heals when it is corrected', async () => {
  const world = new World()
  const view = await world
    .set({ cloud: world.access({ password: 'wrong' }) })
    .give(...site())
    .settle()
  expect(view).toMatchObject({
    stackStatus: undefined,
    readiness: { reason: 'Failed' },
    failure: { category: 'Credentials' },
  })
  expect((await world.set({ cloud: world.access() }).settle()).stackStatus).toBe('CREATE_COMPLETE')
})

test('a missing image is found before anything is created, and a retired one replaces nothing', async () => {
  const world = new World().give(...site({ image: 'fedora' }))
  expect([(await world.settle()).readiness.reason, world.cloud.log]).toEqual(['Invalid', []])
  world.images.set('fedora', 'image-3')
  await world.until(({ readiness }) => readiness.kind === 'done')
  world.images.delete('fedora')
  expect((await world.give(...site({ image: 'fedora', label: 'two' })).settle()).stackStatus).toBe('UPDATE_COMPLETE')
  expect(world.thing('server').fields.image).toBe('image-3')
})

test('a blocked delete names the blocker, leaves it alone, and finishes by itself once it is gone', async () => {
  const world = await built()
  const port = world.cloud.create('port', 'stranger', { net: world.ids.net })
  const view = await world.set({ deleting: true }).until(({ readiness }) => readiness.reason === 'ProgressingWithRetry')
  expect(view).toMatchObject({
    stackStatus: 'DELETE_FAILED',
    failure: { path: 'net', category: 'InUse', blockedBy: [{ id: port }] },
  })
  await world.pass(600_000)
  expect(world.cloud.things.size).toBe(2)
  world.cloud.delete(port)
  await world.settle()
  expect(world.cloud.things.size).toBe(0)
})

test('a requested retry of a failed delete does not show the old failure as its result', async () => {
  const world = await built()
  world.cloud.create('port', 'stranger', { net: world.ids.net })
  await world.set({ deleting: true }).until(({ readiness }) => readiness.reason === 'ProgressingWithRetry')
  expect(world.annotate('retry').view.stackStatus).toBe('DELETE_IN_PROGRESS')
})

test('force-delete lets go and lists what is left', async () => {
  const world = await built()
  const { net } = world.ids
  world.cloud.create('port', 'stranger', { net })
  await world.set({ deleting: true }).until(({ stackStatus }) => stackStatus === 'DELETE_FAILED')
  expect((await world.annotate('force-delete').settle()).stackStatusReason).toBe(
    `Deleted by force; left in the cloud: net (Toy::net ${net})`,
  )
})

test('Abandon deletes nothing', async () => {
  const world = await built({ deletionPolicy: 'Abandon' })
  expect([(await world.set({ deleting: true }).settle()).released, world.cloud.log]).toEqual([true, []])
})

test('a resource that is renamed and adopted in one revision keeps its object', async () => {
  const world = new World().give({ resources: { old: { type: 'Toy::volume' } } })
  await world.settle()
  const id = world.ids.old!
  await world
    .set({ input: inputOf({ resources: { new: { type: 'Toy::volume' } } }), policy: { adopt: new Map([['new', id]]) } })
    .settle()
  expect([world.ids, [...world.cloud.things.keys()]]).toEqual([{ new: id }, [id]])
})

test('drift is found on its interval, and Correct recreates and updates but never rebuilds', async () => {
  const world = await built({ drift: { mode: 'Detect', intervalMillis: 60_000 } })
  world.thing('net').fields.name = 'tampered'
  world.thing('server').fields.image = 'image-2'
  world.cloud.things.delete(world.ids.link!)
  const changed = (path: string, property: string, wanted: string, actual: string) => ({
    path,
    kind: 'Changed',
    properties: [property],
    values: [{ property, wanted, actual }],
  })
  const image = changed('server', 'image', 'cirros', 'image-2')
  expect((await world.until(({ drift }) => drift, 100_000)).drift).toEqual([
    { path: 'link', kind: 'Missing' },
    changed('net', 'name', 'one', 'tampered'),
    image,
  ])
  expect(world.cloud.log).toEqual([])
  await world.set({ policy: { drift: { mode: 'Correct', intervalMillis: 60_000 } } }).pass(30_000)
  expect(world.view.drift).toEqual([image])
  expect(world.cloud.log.map((entry) => entry.replace(/-\d+$/, ''))).toEqual(['update net', 'create link'])
})

test('drift that cannot be corrected starts no operation, however often it is seen', async () => {
  const world = await built({ drift: { mode: 'Correct', intervalMillis: 60_000 } })
  world.thing('server').fields.image = 'image-2'
  await world.pass(200_000)
  const { writes } = world
  await world.pass(600_000)
  expect(world.writes).toBe(writes)
})

test('an idle stack writes nothing, not even after a restart', async () => {
  const world = await built({ drift: { mode: 'Detect', intervalMillis: 60_000 } })
  await world.pass(100_000)
  const { writes } = world
  world.crash()
  await world.pass(600_000)
  expect([world.writes, world.view.readiness.reason]).toEqual([writes, 'Succeeded'])
})

test('a secret that the cloud echoes is masked in the failure and in the attributes', async () => {
  const template = (name: unknown) => ({
    parameters: { password: { type: 'string', hidden: true } },
    resources: { net: { type: 'Toy::net', properties: { name } } },
    outputs: { name: { value: { get_attr: ['net', 'name'] } } },
  })
  const extras = { parameters: { password: 'hunter2-hunter2' } }
  const world = new World().give(template({ get_param: 'password' }), extras)
  expect((await world.settle()).outputs?.get('name')).toEqual(new Secret('hunter2-hunter2'))
  const { outputs: _, ...view } = await world
    .give(template({ list_join: ['', ['echo', { get_param: 'password' }]] }), extras)
    .settle()
  expect(view.failure?.message).toBe('the name ****** is too long')
  expect(JSON.stringify(view)).not.toContain('hunter2')
})

test('restarts do not renew the time-out', async () => {
  const world = new World({ timeoutMillis: 600_000 }).give({
    resources: { slow: { type: 'Toy::server', properties: { boot: 100_000 } } },
  })
  for (let restarts = 0; restarts < 3; restarts++) {
    await world.pass(240_000)
    world.crash()
  }
  await world.pass(1000)
  expect(world.view.failure?.category).toBe('Timeout')
})

function withOperation(world: World, operation: object) {
  const phase = { kind: 'running', operation: { ...operation, waiting: [], cleared: [], notes: [] } }
  world.documents.set('head', JSON.stringify({ ...JSON.parse(world.documents.get('head')!), phase }))
}

test('a stored operation that lacks its snapshot fails, and deletes nothing', async () => {
  const world = await built()
  withOperation(world, { kind: 'snapshot', snapshot: 'unknown' })
  world.crash()
  await world.clock.run(60_000, () => false)
  expect([world.view.failure?.category, world.cloud.log]).toEqual(['Internal', []])
})

test.each(['update', 'rollback'])('a stored %s that lacks its target is damage, and deletes nothing', async (kind) => {
  const world = await built()
  withOperation(world, { kind })
  expect(() => world.crash()).toThrow('The stored "head" document is damaged at phase.operation')
  await world.clock.run(60_000, () => false)
  expect(world.cloud.log).toEqual([])
})

test('an object that shows only at the very last search is deleted, not forgotten', async () => {
  const world = new World()
  world.fault = (operation) => (operation === 'POST' ? 'crash before' : undefined)
  await world.give({ resources: { net: { type: 'Toy::net' } } }).until(() => world.crashes > 0)
  const [{ marker }] = JSON.parse(world.documents.get('path/net')!)
  await world.set({ deleting: true }).pass(20_000)
  let searches = 0
  world.fault = (operation) => void (operation === 'GET' && ++searches === 2 && world.cloud.create('net', marker, {}))
  await world.until(({ released }) => released)
  expect(world.cloud.log).toEqual(['create net-1', 'delete net-1'])
})
