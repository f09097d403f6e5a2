import { expect, test } from 'vitest'
import { fromPlain } from '../../../src/hot/value/plain.ts'
import { reveal } from '../../../src/hot/value/value.ts'
import { builtFrom, ref, volume } from '../../../testbed/engine/templates.ts'
import type { World } from '../../../testbed/engine/world.ts'

const SIZE = { get_attr: ['pool', 'current_size'] }
const policy = (scaling_adjustment: number) => ({
  type: 'OS::Heat::ScalingPolicy',
  properties: { auto_scaling_group_id: ref('pool'), adjustment_type: 'change_in_capacity', scaling_adjustment },
})

function scalable(more: object) {
  const pool = {
    type: 'OS::Heat::AutoScalingGroup',
    properties: { min_size: 1, desired_capacity: 2, max_size: 4, resource: volume() },
  }
  const outputs = Object.fromEntries(
    ['up', 'down'].map((name) => [name, { value: { get_attr: [name, 'signal_url'] } }]),
  )
  return builtFrom([{ resources: { pool, up: policy(1), down: policy(-1), ...more }, outputs }])
}

async function post(world: World, way: 'up' | 'down') {
  const token = String(reveal(world.view.outputs!.get(way)!))
    .split('/')
    .at(-1)!
  const signal = { id: `${world.clock.now()}`, token, time: world.clock.now(), body: fromPlain(null) }
  await world.set({ signals: [signal] }).pass(30_000)
}

async function scale(world: World, way: 'up' | 'down') {
  await post(world, way)
  expect(world.view.readiness).toMatchObject({ reason: 'Succeeded', message: 'Scaling is complete' })
}

test('scaling in deletes a member that holds data without waiting', async () => {
  const world = await scalable({})
  await scale(world, 'down')
  expect(world.cloud.ofKind('volume')).toHaveLength(1)
})

test('a suspended stack ignores a signal to scale, also once it has resumed', async () => {
  const world = await scalable({})
  await world.set({ policy: { powerState: 'Suspended' } }).settle()
  await post(world, 'up')
  expect(world.events.at(-1)).toMatchObject({ path: 'up', status: 'SIGNAL_IGNORED' })
  await world.set({ policy: { powerState: 'Running' } }).pass(30_000)
  expect([world.view.stackStatus, world.cloud.ofKind('volume').length]).toEqual(['RESUME_COMPLETE', 2])
  await scale(world, 'up')
  expect(world.cloud.ofKind('volume')).toHaveLength(3)
})

test('scaling updates what reads the group in place, replaces nothing, and lists the rest as drift', async () => {
  const world = await scalable({
    balancer: { type: 'Toy::server', properties: { name: SIZE, flavor: SIZE } },
    disk: volume({ zone: SIZE }),
  })
  const { balancer, disk } = world.ids
  await scale(world, 'up')
  expect(world.ids).toMatchObject({ balancer, disk })
  expect(world.thing('balancer').fields).toMatchObject({ name: '3', flavor: '2' })
  expect(world.view.drift).toMatchObject([
    { path: 'balancer', kind: 'Changed', properties: ['flavor'] },
    { path: 'disk', kind: 'Changed', properties: ['zone'] },
  ])
  await scale(world, 'down')
  expect(world.view.drift).toEqual([])
})

test('scaling in deletes no data outside the group; the next update asks for that', async () => {
  const world = await scalable({
    disks: { type: 'OS::Heat::ResourceGroup', properties: { count: SIZE, resource_def: volume() } },
  })
  const id = world.ids['disks/1']!
  await scale(world, 'down')
  expect([world.cloud.things.has(id), world.view.drift]).toMatchObject([true, [{ path: 'disks/1' }]])
  expect((await world.annotate('retry').settle()).readiness.message).toContain(
    `loses the data of disks/1 (Toy::volume ${id})`,
  )
})

test('scaling in deletes no server outside the group that the cloud would delete a volume with', async () => {
  const resource_def = { type: 'Toy::server', properties: { disk: 'volume-0' } }
  const world = await scalable({
    servers: { type: 'OS::Heat::ResourceGroup', properties: { count: SIZE, resource_def } },
  })
  await scale(world, 'down')
  expect(world.cloud.ofKind('server')).toHaveLength(2)
})
