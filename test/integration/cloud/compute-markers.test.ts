import { expect, test } from 'vitest'
import {
  type Answer,
  bareServer,
  eventually,
  expectStatus,
  NOTHING,
  onCloud,
  ref,
  resource,
} from '../../unit/resources/nova/on-cloud.ts'
import { everyCoreType } from '../../../testbed/cloud/every-core-type.ts'
import type { Harness } from '../../../testbed/engine/engine.ts'

const MARKER = /[\da-f-]{36}_[\da-z]{20}/
const LONG = 'x'.repeat(250)
const volume = (properties: object = {}) => resource('Cinder::Volume', { size: 1, ...properties })
const retained = (definition: object) => ({ ...definition, deletion_policy: 'Retain' })

type Cinder = Awaited<ReturnType<typeof onCloud>>['cinder']
const available = (cinder: Cinder, collection: string, id: string) =>
  eventually(async () => expect((await cinder.read(collection, id)).status).toBe('available'))

async function claim(stack: Harness<any>, template: object) {
  expect((await stack.apply(template)).readiness.reason).toBe('StateLost')
  const { readiness } = await stack.request('claim')
  expect(readiness.reason, readiness.message).toBe('Succeeded')
}

test.concurrent('adoption marks a server and volumes, and retaining them leaves them as they were', async (context) => {
  const { name, stack, nova, cinder, glance } = await onCloud(context)
  const [image] = await glance.list(['images'], 'images', { query: { name: 'cirros' } })
  const flavor = (await nova.list(['flavors'], 'flavors')).find((each: Answer) => each.name === 'm1.tiny')
  const boot = { name, imageRef: image.id, flavorRef: flavor.id, networks: 'none', metadata: { role: 'db' } }
  const { server } = await nova.post(['servers'], { server: boot })
  context.onTestFinished(() => nova.delete(['servers', server.id]))
  const descriptions = { none: null, empty: '', short: 'Orders', long: LONG }
  const adopt = new Map<string, string>([['server', server.id]])
  for (const [path, description] of Object.entries(descriptions)) {
    const { id } = (await cinder.post(['volumes'], { volume: { name, size: 1, description } })).volume
    context.onTestFinished(() => cinder.delete(['volumes', id]))
    await available(cinder, 'volumes', id)
    adopt.set(path, id)
  }
  await eventually(async () => expect((await nova.read('servers', server.id)).status).toBe('ACTIVE'))
  const labels = () =>
    Promise.all(
      [...adopt].map(async ([path, id]) => {
        const { description, metadata } = await (path === 'server'
          ? nova.read('servers', id)
          : cinder.read('volumes', id))
        return { description, metadata }
      }),
    )
  const before = await labels()

  const volumes = Object.entries(descriptions).map(([path, description]) => [path, retained(volume({ description }))])
  const resources = { server: retained(bareServer({ metadata: boot.metadata })), ...Object.fromEntries(volumes) }
  expect((await stack.apply({ resources }, { policy: { adopt } })).readiness.reason).toBe('Succeeded')
  for (const each of await labels()) expect(JSON.stringify(each)).toMatch(MARKER)
  expect(await stack.drift()).toEqual([])
  expect((await stack.delete()).released).toBe(true)
  expect(await labels()).toEqual(before)
})

test.concurrent('a retained server and the port that it made lose their markers', async (context) => {
  const { stack, nova, neutron, portsOf } = await onCloud(context)
  const server = retained(bareServer({ networks: [{ subnet: 'private-subnet' }] }))
  expectStatus(await stack.apply({ resources: { server } }), 'CREATE_COMPLETE')
  const { server: id } = stack.ids
  const [port] = await portsOf(id)
  context.onTestFinished(() => Promise.all([nova.delete(['servers', id]), neutron.delete(['ports', port.id])]).then())
  await stack.delete()
  expect((await nova.read('servers', id)).metadata).toEqual({})
  expect(await portsOf(id)).toMatchObject([{ id: port.id, description: '' }])
})

test.concurrent('a stack without state claims every core type, and the first stack then deletes none', async (context) => {
  const { name, stack, withoutState, census } = await onCloud(context)
  const template = everyCoreType(name, { userData: 'one', edition: 1 })
  expectStatus(await stack.apply(template), 'CREATE_COMPLETE')
  const [ids, made] = [stack.ids, await census()]

  const second = withoutState()
  expect((await second.apply(template)).readiness.message).not.toContain('signal URLs')
  await claim(second, template)
  expect(second.ids).toEqual({ ...ids, association: expect.any(String) })
  expect((await stack.delete()).released).toBe(true)
  expect(await census()).toEqual(made)
  expect(await second.drift()).toEqual([])
  expect((await second.delete()).released).toBe(true)
  expect(await census()).toEqual(NOTHING)
})

test.concurrent('a rebuilt server in a group is claimed, and still owns the port that it made', async (context) => {
  const { stack, withoutState, portsOf, census } = await onCloud(context)
  const template = (image: string, address: string) => {
    const settings = { allowed_address_pairs: [{ ip_address: address }] }
    const member = bareServer({ image, networks: [{ subnet: 'private-subnet', port_extra_properties: settings }] })
    return { resources: { group: resource('Heat::ResourceGroup', { count: 1, resource_def: member }) } }
  }
  expectStatus(await stack.apply(template('cirros', '10.0.9.1')), 'CREATE_COMPLETE')
  expectStatus(await stack.apply(template('Ubuntu 24.04', '10.0.9.2')), 'UPDATE_COMPLETE')
  const id = stack.ids['group/0']
  const [port] = await portsOf(id)

  const second = withoutState()
  await claim(second, template('Ubuntu 24.04', '10.0.9.2'))
  expect(second.ids['group/0']).toBe(id)
  expectStatus(await second.apply(template('Ubuntu 24.04', '10.0.9.3')), 'UPDATE_COMPLETE')
  expect(await portsOf(id)).toMatchObject([{ id: port.id, allowed_address_pairs: [{ ip_address: '10.0.9.3' }] }])
  await second.delete()
  expect(await census()).toEqual(NOTHING)
})

test.concurrent("a claim takes the stack's volumes, whatever they hold, and never a user's copy", async (context) => {
  const { name, stack, withoutState, cinder } = await onCloud(context)
  const own = { data: volume(), wordy: volume({ description: LONG }), clone: volume({ source_volid: ref('data') }) }
  expectStatus(await stack.apply({ resources: own }), 'CREATE_COMPLETE')
  const copies: string[] = []
  context.onTestFinished(async () => void (await Promise.all(copies.map((id) => cinder.delete(['volumes', id])))))
  const restore = async (id: string | undefined) => {
    const { backup } = await cinder.post(['backups'], { backup: { volume_id: id } })
    context.onTestFinished(() => cinder.delete(['backups', backup.id]))
    await available(cinder, 'backups', backup.id)
    copies.push((await cinder.post(['backups', backup.id, 'restore'], { restore: {} })).restore.volume_id)
    await available(cinder, 'volumes', copies.at(-1)!)
    return backup.id
  }
  const backup = await restore(stack.ids.data)
  await restore(stack.ids.wordy)
  const { description } = await cinder.read('volumes', stack.ids.data)
  copies.push(
    (await cinder.post(['volumes'], { volume: { name, description, source_volid: stack.ids.data } })).volume.id,
  )
  await available(cinder, 'volumes', copies.at(-1)!)
  for (const id of copies) expect(JSON.stringify(await cinder.read('volumes', id))).toMatch(MARKER)
  const template = { resources: { ...own, restored: volume({ backup_id: backup }) } }
  expectStatus(await stack.apply(template), 'UPDATE_COMPLETE')

  const second = withoutState()
  await claim(second, template)
  expect(second.ids).toEqual(stack.ids)
  await second.delete()
  expectStatus(await withoutState().apply({ resources: { data: volume(), wordy: volume() } }), 'CREATE_COMPLETE')
  for (const id of copies) expect(await cinder.read('volumes', id)).toMatchObject({ status: 'available' })
})

test.concurrent('a claim takes back the AWS types, with the parts that they made', async (context) => {
  const { name, stack, withoutState, neutron, census } = await onCloud(context)
  const aws = (type: string, properties: object = {}) => ({ type: `AWS::EC2::${type}`, properties })
  const resources = {
    vpc: aws('VPC', { CidrBlock: '10.74.0.0/16' }),
    subnet: aws('Subnet', { VpcId: ref('vpc'), CidrBlock: '10.74.0.0/24' }),
    gateway: aws('InternetGateway'),
    uplink: aws('VPCGatewayAttachment', { VpcId: ref('vpc'), InternetGatewayId: ref('gateway') }),
    table: aws('RouteTable', { VpcId: ref('vpc') }),
    route: aws('SubnetRouteTableAssociation', { RouteTableId: ref('table'), SubnetId: ref('subnet') }),
    guard: aws('SecurityGroup', { GroupDescription: 'Web' }),
    nic: aws('NetworkInterface', { SubnetId: ref('subnet') }),
    instance: aws('Instance', { ImageId: 'cirros', InstanceType: 'm1.tiny', SubnetId: ref('subnet') }),
    address: aws('EIP'),
    target: aws('EIPAssociation', {
      AllocationId: { get_attr: ['address', 'AllocationId'] },
      InstanceId: ref('instance'),
    }),
    disk: aws('Volume', { Size: 1, AvailabilityZone: 'nova' }),
    mount: aws('VolumeAttachment', { InstanceId: ref('instance'), VolumeId: ref('disk'), Device: '/dev/vdb' }),
  }
  const objects = async () => {
    const lists = ['networks', 'routers', 'security-groups'].map((each) => neutron.list([each], each.replace('-', '_')))
    const named = (await Promise.all(lists)).flat().filter((each: Answer) => each.name.startsWith(name))
    return { ...(await census()), others: named.length }
  }
  expectStatus(await stack.apply({ resources }), 'CREATE_COMPLETE')
  const [{ gateway: _, uplink: __, target: ___, ...ids }, made] = [stack.ids, await objects()]

  const second = withoutState()
  await claim(second, { resources })
  expect(second.ids).toMatchObject(ids)
  expect((await stack.delete()).released).toBe(true)
  expect(await objects()).toEqual(made)
  expect(await second.drift()).toEqual([])
  expect((await second.delete()).released).toBe(true)
  expect(await objects()).toEqual({ ...NOTHING, others: 0 })
})

test.concurrent('what a claimant retains outlives the first stack, and can be adopted', async (context) => {
  const { stack, withoutState, neutron, portsOf, census } = await onCloud(context)
  const resources = { server: bareServer({ networks: [{ subnet: 'private-subnet' }] }), data: volume() }
  expectStatus(await stack.apply({ resources }), 'CREATE_COMPLETE')
  const [ids, made] = [stack.ids, await census()]
  const second = withoutState()
  await claim(second, { resources: { server: retained(resources.server), data: retained(resources.data) } })
  await second.delete()
  expect((await stack.delete()).released).toBe(true)
  expect(await census()).toEqual(made)
  const [port] = await portsOf(ids.server)
  expect(port.description).toBe('')

  const heir = withoutState()
  expectStatus(await heir.apply({ resources }, { policy: { adopt: new Map(Object.entries(ids)) } }), 'CREATE_COMPLETE')
  await heir.delete()
  await neutron.delete(['ports', port.id])
  expect(await census()).toEqual(NOTHING)
})

test.concurrent('a stack with only a server group knows it by its generated name', async (context) => {
  const { stack, withoutState } = await onCloud(context)
  const template = { resources: { group: resource('Nova::ServerGroup', {}) } }
  expectStatus(await stack.apply(template), 'CREATE_COMPLETE')
  const second = withoutState()
  await claim(second, template)
  expect(second.ids).toEqual(stack.ids)
})
