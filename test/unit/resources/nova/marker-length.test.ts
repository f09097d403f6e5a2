import { expect, test } from 'vitest'
import { onSimulator } from '../on-simulator.ts'
import { bareServer, expectStatus, resource } from './on-cloud.ts'

/** Each scaling group around an object makes its marker longer. Nova and Cinder take 255 characters. */
function inGroups(depth: number, member: object, size = 1): object {
  if (depth === 0) return member
  return resource('Heat::AutoScalingGroup', {
    min_size: size,
    max_size: 1,
    resource: inGroups(depth - 1, member, size),
  })
}

test("the marker fits a rebuilt server's metadata and a volume's description inside nine scaling groups", async () => {
  const { simulator, stack, service } = await onSimulator({ transitionMillis: 1 })
  const data = inGroups(9, resource('Cinder::Volume', { size: 1, description: 'd'.repeat(255) }))
  expectStatus(await stack.apply({ resources: { data, server: inGroups(9, bareServer()) } }), 'CREATE_COMPLETE')
  const [server] = await (await service('compute')).list(['servers', 'detail'], 'servers')
  const [volume] = await (await service('volume')).list(['volumes', 'detail'], 'volumes')
  // A rebuild adds a space and a UUID.
  expect(server.metadata['heatstack:marker'].length + 37).toBeLessThanOrEqual(255)
  expect(volume.metadata['heatstack:marker'].split('_')).toHaveLength(11)
  await stack.delete()
  expect(simulator.census()).toEqual([])
})

test.for([
  ['OS::Nova::Server is inside 10', inGroups(10, bareServer())],
  ['OS::Cinder::Volume is inside 10', inGroups(10, resource('Cinder::Volume', { size: 1 }), 0)],
  ['OS::Designate::Zone is inside 6', inGroups(6, resource('Designate::Zone', { name: 'a.', email: 'a@b.example' }))],
] as const)('a stack in which an %s scaling groups is refused before anything is made', async ([message, group]) => {
  const { simulator, stack } = await onSimulator({ transitionMillis: 1 })
  const { readiness } = await stack.apply({ resources: { group, net: resource('Neutron::Net') } })
  expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining(message) })
  expect(simulator.census()).toEqual([])
})
