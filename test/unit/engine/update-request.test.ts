import { expect, test } from 'vitest'
import { builtFrom, net } from '../../../testbed/engine/templates.ts'
import { World } from '../../../testbed/engine/world.ts'

const TEMPLATE = { resources: { net: net({ name: 'one' }) } }
const STACK_ID = '0b6c1f0e-52a1-4c53-9d0b-7a3f5e8c2d14'

/** The statuses of the events about `path`, or about the stack itself, that the work causes. */
async function eventsDuring(world: World, work: () => World, path = '') {
  const before = world.events.length
  await work().settle()
  const events = world.events.slice(before).filter((event) => (event.path ?? '') === path)
  return events.map(({ status }) => status).filter((status) => !status.startsWith('REQUEST_'))
}

test('update runs although nothing has changed, and only `compare` puts back what differs in the cloud', async () => {
  const world = await builtFrom([TEMPLATE])
  world.thing('net').fields.name = 'tampered'
  expect(await eventsDuring(world, () => world.annotate('update'))).toEqual(['UPDATE_IN_PROGRESS', 'UPDATE_COMPLETE'])
  expect(world.cloud.log).toEqual([])
  await world.annotate('update', 'compare@2').settle()
  expect(world.thing('net').fields.name).toBe('one')
  world.thing('net').fields.name = 'tampered'
  await world.annotate('update').settle()
  expect(world.thing('net').fields.name).toBe('tampered')
})

test('update starts anew in the place of a running operation, and keeps its objects', async () => {
  const world = new World().give({ resources: { server: { type: 'Toy::server', properties: { boot: 50 } } } })
  await world.until(() => world.ids.server)
  expect(await eventsDuring(world, () => world.annotate('update'))).toContainEqual(expect.stringMatching(/IN_PROGRESS/))
  expect([world.view.readiness.reason, world.cloud.log]).toEqual(['Succeeded', ['create server-1']])
})

test('update stops at the pre-update hook of an unchanged resource, as in Heat, and retry does not', async () => {
  const environments = ['resource_registry: {resources: {net: {hooks: pre-update}}}']
  const world = await builtFrom([TEMPLATE, { environments }])
  expect((await world.annotate('retry').settle()).hooks).toEqual([])
  await world.annotate('update').settle()
  expect((await world.annotate('clear-hook', 'net@1').settle()).stackStatus).toBe('UPDATE_COMPLETE')
  expect(world.events.filter(({ status }) => status.startsWith('HOOK_'))).toMatchObject([
    { path: 'net', status: 'HOOK_WAITING', detail: 'pre-update' },
    { path: 'net', status: 'HOOK_CLEARED', detail: 'pre-update' },
  ])
})

test('under NextUpdate a mark keeps its reason through a restart, and waits for an update', async () => {
  const world = await builtFrom([TEMPLATE], { replaceUnhealthy: 'NextUpdate' })
  const { net: id } = world.ids
  await world.annotate('mark-unhealthy', 'net@1 it drops packets, says ops@example.com').pass(60_000)
  world.crash()
  await world.pass(60_000)
  const marked = { status: 'CHECK_FAILED', reason: 'it drops packets, says ops@example.com', physicalId: id }
  expect(world.view.resources).toMatchObject([marked])
  await world.annotate('mark-unhealthy', 'net@2').pass(1000)
  expect(world.view.resources).toMatchObject([{ ...marked, reason: 'marked unhealthy' }])
  await world.annotate('update').settle()
  expect([world.ids.net === id, world.mismatches()]).toEqual([false, []])
})

test('a check that was asked for has events, and fails for a missing object but not for a changed one', async () => {
  const world = await builtFrom([TEMPLATE])
  const check = async () =>
    (await eventsDuring(world, () => world.annotate('check'))).filter((status) => status.startsWith('CHECK_'))
  world.thing('net').fields.name = 'tampered'
  expect(await check()).toEqual(['CHECK_IN_PROGRESS', 'CHECK_COMPLETE'])
  world.cloud.things.delete(world.ids.net!)
  expect(await check()).toEqual(['CHECK_IN_PROGRESS', 'CHECK_FAILED'])
})

test('spec.stackId is OS::stack_id, and cannot change once the stack has started', async () => {
  const template = { resources: { net: net({ name: { get_param: 'OS::stack_id' } }) } }
  const world = await builtFrom([template], { stackId: STACK_ID })
  expect([world.view.stackId, world.thing('net').fields.name]).toEqual([STACK_ID, STACK_ID])
  const { readiness } = await world.set({ policy: { stackId: STACK_ID.replace('0', '1') } }).settle()
  expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining(`must stay "${STACK_ID}"`) })
  expect((await world.set({ policy: { stackId: undefined } }).settle()).readiness.reason).toBe('Succeeded')
  expect([world.view.stackId, world.cloud.log]).toEqual([STACK_ID, []])
})
