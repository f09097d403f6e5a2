import { expect, onTestFinished, test, vi } from 'vitest'
import { mask } from '../../src/hot/value/value.ts'
import { api, testCloud } from '../../testbed/cloud/cloud.ts'
import { Harness } from '../../testbed/engine/engine.ts'
import { type Resources, unique } from './catalogue/row.ts'
import { ref, resource, ROUTED } from './catalogue/shorthand.ts'

vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 })

let stacks = 0

async function open(user = 'demo') {
  const { access, cloud } = await testCloud(user)
  const stack = new Harness({ name: unique(`plugins${++stacks}`), cloud: access })
  onTestFinished(async () => {
    const { released, failure } = stack.view.released ? stack.view : await stack.delete()
    await stack.stop()
    expect(released || failure).toBe(true)
  })
  async function reach(resources: Resources, outputs = {}) {
    const { readiness, failure } = await stack.apply({ resources, outputs })
    expect(failure ?? readiness).toMatchObject({ kind: 'done' })
    return stack.ids
  }
  return { stack, reach, neutron: api(cloud, 'network') }
}

const vpn = {
  ike: resource('Neutron::IKEPolicy'),
  ipsec: resource('Neutron::IPsecPolicy'),
  service: resource('Neutron::VPNService', { router: ref('router'), subnet: ref('subnet') }),
  ...ROUTED,
}
const peer = { peer_address: '192.0.2.7', peer_id: 'branch', peer_cidrs: ['10.9.0.0/24'], psk: 'open sesame' }
const connection = resource('Neutron::IPsecSiteConnection', {
  ...peer,
  ikepolicy_id: ref('ike'),
  ipsecpolicy_id: ref('ipsec'),
  vpnservice_id: ref('service'),
})

test('a VPN keeps its key secret, and a change to a policy in use replaces it and the connection', async () => {
  const { stack, reach, neutron } = await open()
  const outputs = Object.fromEntries(['psk', 'show'].map((key) => [key, { value: { get_attr: ['connection', key] } }]))
  const before = await reach({ ...vpn, connection }, outputs)
  expect(stack.outputs.psk).toBe(peer.psk)
  expect(mask(stack.view.outputs!.get('psk')!)).toBe('******')

  await neutron.put(['vpn', 'ipsec-site-connections', before.connection!], {
    ipsec_site_connection: { psk: 'changed' },
  })
  await stack.drift()
  expect(stack.driftValues).toEqual({ 'connection.psk': ['******', '******'] })

  const after = await reach({ ...vpn, connection, ike: resource('Neutron::IKEPolicy', { ike_version: 'v2' }) })
  const replaced = Object.keys(after).filter((path) => after[path] !== before[path])
  expect(replaced.toSorted()).toEqual(['connection', 'ike'])
  expect(await neutron.read('vpn/ikepolicies', before.ike!)).toBeUndefined()
})

test("a service without a connection says why it cannot change, and another's connection is named as a blocker", async () => {
  const { stack, reach, neutron } = await open()
  const ids = await reach(vpn)
  const renamed = resource('Neutron::VPNService', { ...vpn.service.properties, name: 'renamed' })
  const { failure } = await stack.apply({ resources: { ...vpn, service: renamed } })
  expect(failure?.message).toContain('until it has had a connection')

  const other = await open()
  const foreign = await other.reach({
    connection: resource('Neutron::IPsecSiteConnection', {
      ...peer,
      ikepolicy_id: ids.ike,
      ipsecpolicy_id: ids.ipsec,
      vpnservice_id: ids.service,
    }),
  })
  expect((await stack.delete()).failure?.blockedBy).toEqual([{ type: 'ipsec_site_connection', id: foreign.connection }])
  expect(await neutron.read('vpn/vpnservices', ids.service!)).toBeDefined()
})

test("another's VPN service is named as what blocks a router interface", async () => {
  const { stack, reach } = await open()
  const { router, subnet } = await reach(ROUTED)
  const { service } = await (await open()).reach({ service: resource('Neutron::VPNService', { router, subnet }) })
  expect((await stack.delete()).failure?.blockedBy).toMatchObject([{ id: service }])
})

const network = {
  net: resource('Neutron::Net'),
  subnet: resource('Neutron::Subnet', { network: ref('net'), cidr: '10.73.0.0/24' }),
  port: resource('Neutron::Port', { network: ref('net') }),
}
const tap = resource('Neutron::TaaS::TapService', { port: ref('port') })

test('a tap on a port that no server uses fails with that cause', async () => {
  const { stack } = await open()
  expect((await stack.apply({ resources: { ...network, tap } })).failure?.message).toContain('is on no host')
})

test("a member's tap waits for its server, is not deleted with another's flow, and goes after its port left the host", async () => {
  const { stack, reach } = await open()
  const server = resource('Nova::Server', { image: 'cirros', flavor: 'm1.tiny', networks: [{ port: ref('port') }] })
  const ids = await reach({ ...network, tap, server })
  const other = await open()
  const { flow } = await other.reach({
    flow: resource('Neutron::TaaS::TapFlow', { port: ids.port, tap_service: ids.tap }),
  })
  const { failure } = await stack.apply({ resources: { ...network, server } })
  expect(failure?.blockedBy).toEqual([{ type: 'tap_flow', id: flow }])

  const admin = api((await testCloud('admin')).cloud, 'network')
  await admin.put(['ports', ids.port!], { port: { 'binding:host_id': '' } })
  expect((await other.stack.delete()).released).toBe(true)
  expect(await admin.read('taas/tap_flows', flow!)).toBeUndefined()
})

test("a port is not deleted with another's taps", async () => {
  const { stack, reach } = await open('admin')
  const bound = resource('Neutron::Port', { network: ref('net'), value_specs: { 'binding:host_id': 'lab' } })
  const { port } = await reach({ net: network.net, port: bound })
  const other = await open('admin')
  const { service, flow } = await other.reach({
    service: resource('Neutron::TaaS::TapService', { port }),
    flow: resource('Neutron::TaaS::TapFlow', { port, tap_service: ref('service') }),
  })
  expect((await stack.delete()).failure?.blockedBy).toEqual([
    { type: 'tap_service', id: service },
    { type: 'tap_flow', id: flow },
  ])
})

test("a metering label is not deleted with another's rule", async () => {
  const { stack, reach } = await open('admin')
  const name = unique('label')
  await reach({ label: resource('Neutron::MeteringLabel', { name }) })
  const properties = { metering_label_id: name, remote_ip_prefix: '10.0.0.0/8' }
  const { rule } = await (await open('admin')).reach({ rule: resource('Neutron::MeteringRule', properties) })
  expect((await stack.delete()).failure?.blockedBy).toEqual([{ type: 'metering_label_rule', id: rule }])
})

test("an L2 gateway names another's connection as what blocks its delete", async () => {
  const { stack, reach } = await open('admin')
  const devices = [{ device_name: 'top', interfaces: [{ name: 'eth0', segmentation_id: [7, 8] }] }]
  const { gateway } = await reach({ gateway: resource('Neutron::L2Gateway', { name: unique('gateway'), devices }) })
  expect(await stack.drift()).toEqual([])
  const bridge = resource('Neutron::L2GatewayConnection', { l2_gateway_id: gateway, network_id: ref('net') })
  const foreign = await (await open('admin')).reach({ net: network.net, bridge })
  expect((await stack.delete()).failure?.blockedBy).toEqual([{ type: 'l2_gateway_connection', id: foreign.bridge }])
})

test("a network is not deleted with another's connection to an L2 gateway", async () => {
  const { stack, reach } = await open('admin')
  const { net } = await reach({ net: network.net })
  const devices = [{ device_name: 'side', interfaces: [{ name: 'eth0', segmentation_id: [9] }] }]
  const other = await open('admin')
  const { bridge } = await other.reach({
    gateway: resource('Neutron::L2Gateway', { name: unique('side'), devices }),
    bridge: resource('Neutron::L2GatewayConnection', { l2_gateway_id: ref('gateway'), network_id: net }),
  })
  expect((await stack.delete()).failure?.blockedBy).toEqual([{ type: 'l2_gateway_connection', id: bridge }])
})
