import { expect, test } from 'vitest'
import { testClouds } from '../../../../testbed/cloud/cloud.ts'
import { onSimulator } from '../on-simulator.ts'

test('tags that Neutron would refuse as repeated or too long do not fail a VPC', async () => {
  const { stack, service } = await onSimulator()
  const team = { Key: 'team', Value: 'shop' }
  const Tags = [team, team, { Key: 'note', Value: 'x'.repeat(255) }]
  const { failure } = await stack.apply({ resources: { vpc: { type: 'AWS::EC2::VPC', properties: { Tags } } } })
  expect(failure).toBeUndefined()
  const { tags } = await (await service('network')).read('networks', stack.ids.vpc)
  expect(tags.toSorted()).toEqual([`note=${'x'.repeat(250)}`, 'team=shop'])
  expect(await stack.drift()).toEqual([])
})

test("an administrator's subnet joins the router of its VPC, and not another project's of that name", async () => {
  const { simulator, stack, service } = await onSimulator()
  const [theirs, own] = [await service('network'), await service('network', 'admin')]
  const { network } = await own.post(['networks'], { network: { name: 'shop' } })
  await theirs.post(['routers'], { router: { name: 'shop' } })
  const { router } = await own.post(['routers'], { router: { name: 'shop' } })
  const keys = new Map([['clouds.yaml', simulator.cloudsYaml]])
  stack.set({ cloud: testClouds.access({ keys, name: 'admin' }, 'test') })
  const subnet = { type: 'AWS::EC2::Subnet', properties: { VpcId: network.id, CidrBlock: '10.7.0.0/24' } }
  expect((await stack.apply({ resources: { subnet } })).failure).toBeUndefined()
  const query = { network_id: network.id, device_owner: 'network:router_interface' }
  expect(await own.list(['ports'], 'ports', { query })).toMatchObject([{ device_id: router.id }])
})
