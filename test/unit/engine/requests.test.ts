import { expect, test } from 'vitest'
import { site } from '../../../testbed/engine/site.ts'
import { builtFrom } from '../../../testbed/engine/templates.ts'
import { World } from '../../../testbed/engine/world.ts'

const slow = (boot = 3000) => ({
  resources: {
    server: { type: 'Toy::server', properties: { boot } },
    after: { type: 'Toy::net', depends_on: 'server' },
  },
})
const building = (world: World) => world.until(() => world.ids.server)

test('cancel ends a long wait within a second, starts nothing more, and retry picks the same object up', async () => {
  const world = new World({ rollbackOnFailure: true, retryIntervalMillis: 1000 }).give(slow())
  await building(world)
  await world.pass(60_000)
  expect(world.view.resources[0]?.reason).toMatch(/^waiting for the server to be ready since /)
  const view = await world.annotate('cancel').until(({ readiness }) => readiness.reason === 'Cancelled', 1000)
  expect(view).toMatchObject({ stackStatus: 'CREATE_FAILED', failure: { category: 'Cancelled' } })
  await world.pass(600_000)
  expect(world.cloud.log).toEqual(['create server-1'])
  await world.annotate('retry').settle()
  expect(world.cloud.log).toEqual(['create server-1', 'create net-2'])
})

test('a new revision takes over mid-operation', async () => {
  const world = new World().give(slow())
  await building(world)
  await world.give(slow(1)).until(({ readiness }) => readiness.kind === 'done', 10_000)
  expect(world.mismatches()).toEqual([])
})

test('an invalid revision leaves the running operation alone', async () => {
  const world = new World().give(slow(20))
  await building(world)
  const view = await world.give({ resources: { a: { type: 'Toy::nett' } } }).settle()
  expect(view).toMatchObject({ readiness: { reason: 'Invalid' }, failure: { category: 'Template' } })
  await world.until(({ stackStatus }) => stackStatus === 'CREATE_COMPLETE')
})

test('a delete takes over mid-operation', async () => {
  const world = new World().give(slow())
  await building(world)
  await world.set({ deleting: true }).until(({ released }) => released, 5000)
  expect(world.cloud.things.size).toBe(0)
})

test('a time-out names what was being waited for', async () => {
  const view = await new World({ timeoutMillis: 90_000 }).give(slow()).settle()
  expect(view.failure).toMatchObject({
    category: 'Timeout',
    path: 'server',
    message: 'timed out after 90 s while waiting for the server to be ready',
  })
})

test('values that were there at creation are ignored, and a value works once', async () => {
  const world = new World().annotate('mark-unhealthy', 'server@0').give(...site())
  expect((await world.settle()).requests.get('mark-unhealthy')?.result).toBe('Ignored')
  const first = world.ids.server
  await world.annotate('mark-unhealthy', 'server@1').settle()
  const second = world.ids.server
  await world.annotate('mark-unhealthy', 'server@0').settle()
  await world.annotate('mark-unhealthy', 'server@1').settle()
  expect(second).not.toBe(first)
  expect(world.ids.server).toBe(second)
  expect(world.thing('link').fields.server).toBe(second)
})

test('a misspelt path is refused with the nearest one', async () => {
  const world = new World().give(...site())
  await world.settle()
  const view = await world.annotate('mark-unhealthy', 'workers/0/servr').settle()
  expect(view.requests.get('mark-unhealthy')).toMatchObject({
    result: 'Refused',
    message: expect.stringContaining('"workers/0/server"'),
  })
})

test('marking a nested stack replaces all of it', async () => {
  const world = new World().give(...site())
  await world.settle()
  const { ids } = world
  await world.annotate('mark-unhealthy', 'workers/0').settle()
  expect(
    Object.keys(ids)
      .filter((path) => ids[path] !== world.ids[path])
      .toSorted(),
  ).toEqual(['workers/0', 'workers/0/port', 'workers/0/server'])
  expect(world.mismatches()).toEqual([])
})

test('marking a volume needs approval, and mark-healthy withdraws it', async () => {
  const world = new World().give(...site())
  await world.settle()
  const { disk } = world.ids
  const marked = await world.annotate('mark-unhealthy', 'disk').settle()
  expect(marked.readiness.reason).toBe('AwaitingApproval')
  expect(marked.resources.find(({ path }) => path === 'disk')?.status).toBe('CHECK_FAILED')
  const view = await world.annotate('mark-healthy', 'disk').settle()
  expect([view.readiness.reason, view.plan, world.ids.disk]).toEqual(['Succeeded', undefined, disk])
})

test('a hook waits for a person, through a restart and past the time-out', async () => {
  const environments = ['resource_registry: {resources: {server: {hooks: [pre-create, post-create]}}}']
  const world = new World({ timeoutMillis: 30_000 }).give(slow(1), { environments })
  expect((await world.settle()).hooks).toEqual([{ path: 'server', hook: 'pre-create' }])
  await world.pass(120_000)
  expect([world.view.readiness.reason, world.cloud.log]).toEqual(['AwaitingHook', []])
  await world.annotate('clear-hook', 'server@1').until(({ hooks }) => hooks[0]?.hook === 'post-create')
  await world.pass(1000)
  world.crash()
  await world.pass(5000)
  expect(world.cloud.log).toEqual(['create server-1'])
  expect((await world.annotate('clear-hook', 'server@2').settle()).stackStatus).toBe('CREATE_COMPLETE')
})

test('a paused stack starts nothing, not even its deletion', async () => {
  const world = new World().give(...site())
  await world.settle()
  const { calls } = world
  world
    .set({ policy: { paused: true } })
    .give(...site({ label: 'two' }))
    .set({ deleting: true })
  await world.pass(600_000)
  expect([world.view.readiness.reason, world.calls]).toEqual(['Paused', calls])
  expect((await world.set({ policy: { paused: false } }).settle()).released).toBe(true)
})

test('restore brings back the revision and the contents of a snapshot, which goes with the stack', async () => {
  const world = new World().give(...site())
  await world.settle()
  world.thing('disk').fields.contents = 'precious'
  expect((await world.annotate('snapshot', 'monday').settle()).snapshots).toMatchObject([
    { name: 'monday', status: 'COMPLETE' },
  ])
  await world.give(...site({ label: 'two' })).settle()
  world.thing('disk').fields.contents = 'ruined'
  expect((await world.annotate('restore', 'monday').settle()).stackStatus).toBe('RESTORE_COMPLETE')
  expect([world.thing('disk').fields.contents, world.thing('net').fields.name]).toEqual(['precious', 'one'])
  await world.set({ deleting: true }).settle()
  expect(world.cloud.snapshots.size).toBe(0)
})

test.each(['cancel', 'rollback'] as const)(
  'a mark does not outlive a %s, so a later revision replaces nothing',
  async (request) => {
    const world = await builtFrom(site())
    const { server } = world.ids
    await world.annotate('mark-unhealthy', 'server').until(() => world.cloud.ofKind('server').length > 2)
    await world.annotate(request).settle()
    expect((await world.give(...site({ last: 'other' })).settle()).readiness.reason).toBe('Succeeded')
    expect(world.ids.server).toBe(server)
  },
)

test('a value that was used before is answered with Ignored, and why', async () => {
  const world = await builtFrom(site())
  const answer = async (value: string) => {
    await world.annotate('retry', value).pass(1000)
    return world.view.requests.get('retry')
  }
  await answer('a')
  await answer('b')
  expect(await answer('a')).toEqual({ value: 'a', result: 'Ignored', message: expect.stringContaining('used before') })
  expect((await answer('c'))?.result).toBe('Accepted')
  await answer('')
  expect((await answer('c'))?.result).toBe('Ignored')
})
