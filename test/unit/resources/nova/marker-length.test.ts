import { expect, test } from 'vitest'
import { onSimulator } from '../on-simulator.ts'
import { bareServer, expectStatus, resource } from './on-cloud.ts'

/** Each scaling group around an object makes its marker longer. Nova and Cinder take 255 characters. */
function inGroups(depth: number, member: object): object {
  if (depth === 0) return member
  return resource('Heat::AutoScalingGroup', { min_size: 1, max_size: 1, resource: inGroups(depth - 1, member) })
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
