import { expect, test } from 'vitest'
import { site } from '../../../testbed/engine/site.ts'
import { World } from '../../../testbed/engine/world.ts'

async function built() {
  const world = new World().give(...site())
  await world.settle()
  world.cloud.log.length = 0
  return world
}

test('a dry run lists what would be created and changes nothing', async () => {
  const world = new World({ dryRun: true }).give(...site())
  const view = await world.settle()
  expect([view.readiness.reason, view.stackStatus, world.cloud.log]).toEqual(['DryRun', undefined, []])
  expect(view.plan?.changes.map(({ path, action }) => `${action} ${path}`)).toEqual(
    ['disk', 'last', 'link', 'net', 'password', 'port', 'server', 'workers/0/port', 'workers/0/server'].map(
      (path) => `Create ${path}`,
    ),
  )
})

test('a plan names the property behind each replacement, and flags what is conditional or irreversible', async () => {
  const world = await built()
  const view = await world
    .set({ policy: { dryRun: true } })
    .give(...site({ flavor: 'large', size: 2, count: 0 }))
    .settle()
  const at = (path: string, kind: string) => ({ path, type: `Toy::${kind}`, physicalId: world.ids[path] })
  const dropped = 'the stack no longer has it'
  expect(view.plan?.changes).toEqual([
    { ...at('disk', 'volume'), action: 'Update', properties: ['size'], irreversible: true },
    {
      ...at('link', 'link'),
      action: 'Replace',
      properties: ['server'],
      conditional: true,
      irreversible: true,
      early: true,
      reason: 'server changed',
    },
    {
      ...at('server', 'server'),
      action: 'Replace',
      properties: ['flavor'],
      losesData: true,
      reason: 'flavor changed; its own disks go with it',
    },
    { ...at('workers/0/port', 'port'), action: 'Delete', reason: dropped },
    {
      ...at('workers/0/server', 'server'),
      action: 'Delete',
      losesData: true,
      reason: `${dropped}; its own disks go with it`,
    },
  ])
  expect(world.cloud.log).toEqual([])
})

test('Destructive lets a harmless change through and holds a rebuild until its own id is approved', async () => {
  const world = await built()
  world.set({ policy: { requireApproval: 'Destructive' } })
  expect((await world.give(...site({ ip: '.6' })).settle()).readiness.reason).toBe('Succeeded')
  const stale = (await world.give(...site({ ip: '.6', image: 'debian' })).settle()).plan!.id
  const { plan } = await world.give(...site({ ip: '.7', image: 'debian' })).settle()
  expect((await world.annotate('approve', stale).settle()).requests.get('approve')?.result).toBe('Refused')
  world.crash()
  expect((await world.settle()).plan).toEqual(plan)
  expect(world.thing('server').fields.image).toBe('image-1')
  expect((await world.annotate('approve', plan!.id).settle()).readiness.reason).toBe('Succeeded')
  expect(world.thing('server').fields.image).toBe('image-2')
})

test('approval also gates a requested rollback, but not rollbackOnFailure', async () => {
  const world = await built()
  await world.give(...site({ count: 2 })).settle()
  world.set({ policy: { requireApproval: 'Destructive', rollbackOnFailure: true } })
  expect((await world.annotate('rollback').settle()).readiness.reason).toBe('AwaitingApproval')
  expect((await world.annotate('cancel').settle()).readiness.reason).toBe('Succeeded')
  expect((await world.give(...site({ count: 3, last: 'forbidden' })).settle()).stackStatus).toBe('ROLLBACK_COMPLETE')
})

test('a replacement that the plan did not list is not made', async () => {
  const template = (boot: number) => ({
    resources: {
      source: { type: 'Toy::net', properties: { name: 'a' } },
      slow: { type: 'Toy::server', properties: { boot } },
      disk: { type: 'Toy::volume', depends_on: 'slow', properties: { zone: { get_attr: ['source', 'show', 'name'] } } },
    },
  })
  const world = new World().give(template(1))
  await world.settle()
  const { disk } = world.ids
  const { plan } = await world
    .set({ policy: { requireApproval: 'Always' } })
    .give(template(60))
    .settle()
  await world.annotate('approve', plan!.id).pass(5000)
  world.thing('source').fields.name = 'b'
  expect((await world.settle()).failure).toMatchObject({
    path: 'disk',
    message: expect.stringContaining('did not list "Replace"'),
  })
  expect(world.ids.disk).toBe(disk)
})

test('a misspelt path in adopt creates nothing', async () => {
  const world = new World()
  const net = world.cloud.create('net', 'stranger', { cidr: '10.0' })
  const view = await world
    .set({ policy: { adopt: new Map([['nett', net]]) } })
    .give(...site())
    .settle()
  expect(view.readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining('Did you mean "net"?') })
  expect(world.cloud.things.size).toBe(1)
})
