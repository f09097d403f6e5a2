import { expect, test } from 'vitest'
import { validateLocalInput } from '../../../src/cli/files/validate.ts'
import { lease } from '../../../src/resources/blazar/lease.ts'
import { inputOf } from '../../../testbed/engine/engine.ts'
import { checked } from './nova/checked.ts'
import { SimulatedStacks } from './simulated-stacks.ts'

const hosts = { resource_type: 'physical:host', min: 1, max: 2 }
const servers = { resource_type: 'virtual:instance', amount: 2, vcpus: 1, memory_mb: 512, disk_gb: 0 }
const usual = { name: 'night', start_date: '2030-01-31 09:00', end_date: '2030-02-01 09:00', reservations: [hosts] }
const leaseWith = (given: object = {}) => ({ lease: { type: 'OS::Blazar::Lease', properties: { ...usual, ...given } } })
const hostWith = (given: object = {}) => ({
  host: { type: 'OS::Blazar::Host', properties: { name: 'compute1', ...given } },
})

test.for<[object, string]>([
  [{ name: 'n'.repeat(81) }, 'up to 80 characters'],
  [{ start_date: '2030-02-30 09:00' }, 'no such time as 2030-02-30 09:00'],
  [{ end_date: '2030-01-31 09:00' }, 'later than "start_date"'],
  [{ before_end_date: '2030-02-02 09:00' }, 'between "start_date" and "end_date"'],
  [{ reservations: [{ ...hosts, min: 3 }] }, '"min" is more than "max"'],
  [{ reservations: [{ resource_type: 'virtual:instance', amount: 1, vcpus: 1 }] }, 'needs memory_mb, disk_gb'],
])('a lease with %j is refused', ([given, message]) => {
  expect(() => checked(lease, { ...usual, ...given })).toThrow(message)
})

test("a lease's request has each reservation's own keys, and a marker that fits the longest name", async () => {
  await using cloud = new SimulatedStacks()
  const name = 'n'.repeat(80)
  const given = { name, before_end_date: '2030-02-01 08:00', reservations: [{ ...hosts, vcpus: 4 }, servers] }
  const view = await cloud.apply(leaseWith(given), { name: ['lease', 'name'], id: ['lease', 'reservations', 1, 'id'] })
  expect(cloud.bodies('POST leases')).toEqual([
    {
      ...usual,
      ...given,
      name: expect.stringMatching(/^n+ \[heatstack:\w[\w-]+\]$/),
      events: [],
      reservations: [
        { ...hosts, resource_properties: '', hypervisor_properties: '', before_end: 'default' },
        { ...servers, resource_properties: '', affinity: false },
      ],
    },
  ])
  expect(Object.fromEntries(view.outputs!)).toEqual({ name, id: expect.stringMatching(/^[\da-f-]{36}$/) })
})

test('a key that is for the other type of reservation is warned of', () => {
  const resources = leaseWith({ reservations: [{ ...hosts, vcpus: 4 }, servers] })
  expect(validateLocalInput(inputOf({ resources })).warnings).toMatchObject([
    { message: expect.stringContaining('has no use for vcpus') },
  ])
})

test('a lease that is due is complete once it has started', async () => {
  await using cloud = new SimulatedStacks()
  const view = await cloud.apply(leaseWith({ start_date: '2023-11-14 22:13' }), { status: ['lease', 'status'] })
  expect(view.outputs?.get('status')).toBe('ACTIVE')
})

test('too few hosts fail a lease at once, although Blazar answers 500', async () => {
  await using cloud = new SimulatedStacks()
  const { failure } = await cloud.apply(leaseWith({ reservations: [{ ...hosts, min: 50, max: 50 }] }))
  expect(failure).toMatchObject({ category: 'Capacity', message: expect.stringContaining('Not enough hosts') })
  expect(cloud.bodies('POST leases')).toHaveLength(1)
})

test('a lease that is prolonged or has failed is drift', async () => {
  await using cloud = new SimulatedStacks()
  await cloud.apply(leaseWith())
  const live = cloud.only('reservation', 'leases')
  live.end_date = '2030-03-01T09:00:00.000000'
  expect(await cloud.drift()).toMatchObject([{ properties: ['end_date'] }])
  live.status = 'ERROR'
  expect(await cloud.drift()).toMatchObject([{ reason: expect.stringContaining('ERROR') }])
})

test('a server that Blazar would delete with a lease blocks that', async () => {
  await using cloud = new SimulatedStacks()
  await cloud.apply(leaseWith({ start_date: '2023-11-14 22:13', reservations: [servers] }))
  const other = cloud.openStack('demo')
  const properties = { flavor: 'm1.tiny', image: 'cirros', networks: [{ network: 'private' }] }
  const { resources } = await cloud.apply({ server: { type: 'OS::Nova::Server', properties } }, {}, other)
  // The simulator's Nova has no flavors for reservations, so the reservation takes the id of the server's.
  cloud.only('reservation', 'leases').reservations[0].id = '1'
  expect((await cloud.apply({})).failure).toMatchObject({
    category: 'InUse',
    blockedBy: [{ type: 'server', id: resources[0]!.physicalId }],
  })
  expect(cloud.bodies('DELETE leases/')).toEqual([])
})

test("a host's extra capabilities are sent beside its name, and read back as a map", async () => {
  await using cloud = new SimulatedStacks('admin')
  const view = await cloud.apply(hostWith({ extra_capability: { gpu: 'a100', id: '2' } }), {
    gpu: ['host', 'extra_capability', 'gpu'],
    name: ['host', 'hypervisor_hostname'],
  })
  expect(cloud.bodies('POST os-hosts')).toEqual([{ name: 'compute1', gpu: 'a100' }])
  expect(Object.fromEntries(view.outputs!)).toEqual({ gpu: 'a100', name: 'compute1.example' })
  cloud.only('reservation', 'os-hosts').gpu = 'none'
  expect(await cloud.drift()).toMatchObject([{ properties: ['extra_capability'] }])
})

test('a host that Blazar has already is not taken over, and a lease blocks its delete', async () => {
  await using cloud = new SimulatedStacks('admin')
  await cloud.apply(hostWith())
  expect((await cloud.apply(hostWith(), {}, cloud.openStack('admin'))).failure?.message).toContain('exists already')
  const { resources } = await cloud.apply(leaseWith(), {}, cloud.openStack('demo'))
  expect((await cloud.apply({})).failure?.blockedBy).toEqual([{ type: 'lease', id: resources[0]!.physicalId }])
})
