import { expect, test } from 'vitest'
import { NEVER, testCloud } from '../../../testbed/cloud/cloud.ts'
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

const network = {
  net: resource('Neutron::Net'),
  subnet: resource('Neutron::Subnet', { network: ref('net'), cidr: '10.77.0.0/24' }),
}
const addressesOf = (ports: Answer[]) =>
  ports.flatMap((port) => port.fixed_ips.map((ip: Answer) => ip.ip_address)).toSorted()
const rollingBack = { policy: { rollbackOnFailure: true } }

test.concurrent('ports, addresses and volumes go to a replacement, and come back when it fails', async (context) => {
  const { stack, neutron, cinder, portsOf, census } = await onCloud(context)
  const template = (properties: object, more: object = {}) => ({
    resources: {
      ...network,
      router: resource('Neutron::Router', { external_gateway_info: { network: 'public' } }),
      uplink: resource('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
      address: resource('Neutron::FloatingIP', { floating_network: 'public' }),
      port: resource('Neutron::Port', { network: ref('net'), fixed_ips: [{ ip_address: '10.77.0.10' }] }),
      data: resource('Cinder::Volume', { size: 1 }),
      server: bareServer({
        networks: [
          { port: ref('port') },
          { network: ref('net'), fixed_ip: '10.77.0.11' },
          { subnet: ref('subnet'), fixed_ip: '10.77.0.12', floating_ip: ref('address') },
        ],
        ...properties,
      }),
      attachment: resource('Cinder::VolumeAttachment', { instance_uuid: ref('server'), volume_id: ref('data') }),
      ...more,
    },
  })
  const holdings = async () => {
    const ports = await portsOf(stack.ids.server)
    const floating = await neutron.read('floatingips', stack.ids.address)
    expect(addressesOf(ports)).toEqual(['10.77.0.10', '10.77.0.11', '10.77.0.12'])
    expect(floating.fixed_ip_address).toBe('10.77.0.12')
    expect((await cinder.read('volumes', stack.ids.data)).attachments).toMatchObject([{ server_id: stack.ids.server }])
    expect(await stack.drift()).toEqual([])
    return { server: stack.ids.server, ports: ports.map((port) => port.id).toSorted() }
  }
  expectStatus(await stack.apply(template({})), 'CREATE_COMPLETE')
  const original = await holdings()

  const failure = { ...resource('Heat::TestResource', { fail: true }), depends_on: 'attachment' }
  const undone = await stack.apply(template({ user_data: 'two' }, { failure }), rollingBack)
  expectStatus(undone, 'ROLLBACK_COMPLETE')
  expect(undone.failure?.path).toBe('failure')
  expect(await holdings()).toEqual(original)

  expectStatus(await stack.apply(template({ user_data: 'three' })), 'UPDATE_COMPLETE')
  expect((await holdings()).server).not.toBe(original.server)
  expect(await census()).toMatchObject({ servers: 1, ports: 2 })
  expect((await stack.delete()).released).toBe(true)
  expect(await census()).toEqual(NOTHING)
})

test.concurrent("interfaces change in place, and someone else's is left alone", async (context) => {
  const { stack, lost, nova, neutron, portsOf, census } = await onCloud(context)
  const apply = (networks: object[]) =>
    stack.apply({
      resources: {
        ...network,
        port: resource('Neutron::Port', { network: ref('net'), fixed_ips: [{ ip_address: '10.77.0.10' }] }),
        server: { ...bareServer({ networks }), depends_on: 'port' },
      },
    })
  const kept = { uuid: ref('net'), fixed_ip: '10.77.0.11' }
  expectStatus(await apply([kept, { port: ref('port') }]), 'CREATE_COMPLETE')
  const id = stack.ids.server
  const first = (await portsOf(id)).find((port) => port.id !== stack.ids.port)
  await nova.post(['servers', id, 'os-interface'], {
    interfaceAttachment: { net_id: stack.ids.net, fixed_ips: [{ ip_address: '10.77.0.99' }] },
  })

  lost.add('ports').add('os-interface')
  const added = {
    subnet: ref('subnet'),
    fixed_ip: '10.77.0.12',
    port_extra_properties: { port_security_enabled: false },
  }
  expectStatus(await apply([kept, added]), 'UPDATE_COMPLETE')
  const ports = await portsOf(id)
  expect(addressesOf(ports)).toEqual(['10.77.0.11', '10.77.0.12', '10.77.0.99'])
  expect(ports.map((port) => port.id)).toContain(first.id)
  expect(ports.filter((port) => !port.port_security_enabled)).toHaveLength(1)
  expect((await neutron.read('ports', stack.ids.port)).device_id).toBe('')
  expect(await stack.drift()).toEqual([])

  expectStatus(await apply([{ allocate_network: 'none' }]), 'UPDATE_COMPLETE')
  expect(addressesOf(await portsOf(id))).toEqual(['10.77.0.99'])
  expect(await census()).toMatchObject({ servers: 1, ports: 1 })
})

test.concurrent('a boot volume that would die with its server survives a replacement, even a failed one', async (context) => {
  const { stack, nova, cinder, census } = await onCloud(context)
  const template = (properties: object) => ({
    resources: {
      root: resource('Cinder::Volume', { size: 1, image: 'cirros' }),
      server: bareServer({
        image: null,
        block_device_mapping_v2: [{ volume_id: ref('root'), delete_on_termination: true }],
        ...properties,
      }),
    },
  })
  expectStatus(await stack.apply(template({})), 'CREATE_COMPLETE')
  const { root, server } = stack.ids
  expectStatus(
    await stack.apply(template({ user_data: 'two', flavor: 'impossible' }), rollingBack),
    'ROLLBACK_COMPLETE',
  )
  expect(stack.ids.server).not.toBe(server)
  expect((await cinder.read('volumes', root)).attachments).toMatchObject([{ server_id: stack.ids.server }])
  const rebuilt = stack.ids.server
  const { volumeAttachment } = await nova.get(['servers', rebuilt, 'os-volume_attachments', root])
  expect(volumeAttachment.delete_on_termination).toBe(true)
  expectStatus(
    await stack.apply(template({ user_data: 'three', user_data_update_policy: 'REBUILD' })),
    'UPDATE_COMPLETE',
  )
  expect(stack.ids).toEqual({ root, server: rebuilt })
  expect((await stack.delete()).released).toBe(true)
  expect(await census()).toEqual(NOTHING)
})

test.concurrent('an adopted server is updated in place, and deleted with the port that was made for it', async (context) => {
  const { name, stack, nova, neutron, census } = await onCloud(context)
  const { connection } = await testCloud()
  const [networkId, imageRef, flavorRef] = await Promise.all([
    connection.lookup('neutron.network', 'private', NEVER),
    connection.lookup('glance.image', 'cirros', NEVER),
    connection.lookup('nova.flavor', 'm1.tiny', NEVER),
  ])
  const { port } = await neutron.post(['ports'], { port: { name, network_id: networkId } })
  const { server } = await nova.post(['servers'], {
    server: { name, imageRef, flavorRef, networks: [{ port: port.id }] },
  })
  await eventually(async () => expect((await nova.read('servers', server.id)).status).toBe('ACTIVE'))
  const template = (metadata: object) => ({
    resources: { server: bareServer({ metadata, networks: [{ subnet: 'private-subnet' }] }) },
  })
  await stack.apply(template({}), { policy: { adopt: new Map([['server', server.id]]) } })
  expect(await stack.drift()).toEqual([])
  expectStatus(await stack.apply(template({ a: 'b' })), 'UPDATE_COMPLETE')
  expect((await nova.read('servers', server.id)).metadata).toEqual({ a: 'b', 'heatstack:marker': expect.any(String) })
  await stack.delete()
  expect(await census()).toEqual(NOTHING)
})
