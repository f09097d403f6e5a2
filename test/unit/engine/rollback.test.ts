import { expect, test } from 'vitest'
import { site } from '../../../testbed/engine/site.ts'
import { World } from '../../../testbed/engine/world.ts'

async function built(policy = {}) {
  const world = new World(policy).give(...site())
  await world.settle()
  world.cloud.log.length = 0
  return { world, ids: world.ids }
}

test('a failed update deletes nothing that was replaced or removed', async () => {
  const { world, ids } = await built()
  const view = await world.give(...site({ count: 0, portName: 'renamed', last: 'forbidden' })).settle()
  expect(view).toMatchObject({
    stackStatus: 'UPDATE_FAILED',
    readiness: { reason: 'Failed' },
    failure: { path: 'last' },
  })
  for (const path of ['port', 'workers/0/server', 'workers/0/port'])
    expect(world.cloud.things.has(ids[path]!)).toBe(true)
})

test('rollbackOnFailure gives back the same objects, attached as they were, and keeps the root cause', async () => {
  const { world, ids } = await built({ rollbackOnFailure: true })
  const view = await world.give(...site({ flavor: 'impossible', label: 'two', count: 0 })).settle()
  expect(view).toMatchObject({
    stackStatus: 'ROLLBACK_COMPLETE',
    readiness: { reason: 'RolledBack' },
    failure: {
      path: 'server',
      type: 'Toy::server',
      category: 'Capacity',
      message: 'No valid host was found',
      source: { file: 'template.yaml' },
    },
  })
  expect(world.ids).toEqual(ids)
  expect(world.thing('server').fields).toMatchObject({ port: ids.port, name: 'one' })
  expect(world.mismatches()).toEqual([])
})

test('a rolled back stack holds until its input changes', async () => {
  const { world } = await built({ rollbackOnFailure: true })
  await world.give(...site({ last: 'forbidden' })).settle()
  const { calls } = world
  world.crash()
  await world.pass(3_600_000)
  expect([world.calls, world.view.readiness.reason]).toEqual([calls, 'RolledBack'])
  expect((await world.give(...site()).settle()).readiness.reason).toBe('Succeeded')
})

test('applying the old input after a failed replacement reconnects the old server', async () => {
  const { world, ids } = await built()
  await world.give(...site({ flavor: 'impossible' })).settle()
  expect((await world.give(...site()).settle()).stackStatus).toBe('UPDATE_COMPLETE')
  expect(world.thing('server')).toMatchObject({ id: ids.server, fields: { port: ids.port } })
  expect(world.mismatches()).toEqual([])
})

test('rollback leaves a grown volume and a rebuild, says so, and the old size can then be applied', async () => {
  const { world } = await built({ rollbackOnFailure: true })
  const view = await world.give(...site({ size: 3, image: 'debian', last: 'forbidden' })).settle()
  expect(view.stackStatus).toBe('ROLLBACK_COMPLETE')
  expect(view.stackStatusReason).toMatch(/disk keeps its size/)
  expect(view.stackStatusReason).toMatch(/server keeps its image/)
  expect((await world.give(...site()).settle()).stackStatus).toBe('UPDATE_COMPLETE')
  expect([world.thing('disk').fields.size, world.thing('server').fields.image]).toEqual([3, 'image-1'])
})

test('a healthy stack rolls back one revision, and a repeat goes no further', async () => {
  const { world } = await built()
  await world.give(...site({ label: 'two' })).settle()
  await world.give(...site({ label: 'three' })).settle()
  expect((await world.annotate('rollback').settle()).stackStatus).toBe('ROLLBACK_COMPLETE')
  expect((await world.annotate('rollback').settle()).requests.get('rollback')?.result).toBe('Ignored')
  expect(world.thing('net').fields.name).toBe('two')
})

test('a healthy first revision refuses to roll back', async () => {
  const { world } = await built()
  const view = await world.annotate('rollback').settle()
  expect([view.requests.get('rollback')?.result, view.readiness.reason, world.cloud.log]).toEqual([
    'Refused',
    'Succeeded',
    [],
  ])
})

test('a stack that never completed loses what it created and releases what it adopted', async () => {
  const world = new World({ rollbackOnFailure: true })
  const net = world.cloud.create('net', 'stranger', { cidr: '10.0' })
  const view = await world
    .set({ policy: { adopt: new Map([['net', net]]) } })
    .give(...site({ last: 'forbidden' }))
    .settle()
  expect(view).toMatchObject({ stackStatus: 'ROLLBACK_COMPLETE', resources: [] })
  expect([...world.cloud.things.keys()]).toEqual([net])
})

test('retryInterval tries a failed stack again, but never undoes a requested rollback', async () => {
  const { world } = await built({ retryIntervalMillis: 60_000 })
  const blocker = world.cloud.create('port', 'stranger', { ip: '.6' })
  await world.give(...site({ ip: '.6' })).until(({ readiness }) => readiness.reason === 'ProgressingWithRetry')
  world.cloud.delete(blocker)
  expect((await world.settle()).stackStatus).toBe('UPDATE_COMPLETE')
  await world.annotate('rollback').settle()
  await world.pass(600_000)
  expect([world.view.readiness.reason, world.thing('port').fields.ip]).toEqual(['RolledBack', '.5'])
})

test('nothing is rolled back by itself once a volume and its data are deleted', async () => {
  const volume = (zone: string) => ({ type: 'Toy::volume', properties: { zone } })
  const world = new World({ rollbackOnFailure: true }).give({
    resources: { disk: volume('a'), net: { type: 'Toy::net' } },
  })
  await world.settle()
  world.cloud.create('port', 'stranger', { net: world.ids.net })
  const view = await world.give({ resources: { disk: volume('b') } }).settle()
  expect(view.stackStatus).toBe('UPDATE_FAILED')
  expect(view.stackStatusReason).toMatch(/Not rolled back: disk/)
})
