import { setTimeout } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import type { JsonObject } from '../../../src/hot/value/plain.ts'
import { systemClock } from '../../../src/runtime/system-clock.ts'
import { type Answer, endpoint, scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

const ID = '11111111-1111-4111-8111-111111111111'
const ROOT = '/neutron/v2.0'

/** A stack for which each pause of a poll counts as a minute. */
async function open(...extensions: string[]) {
  const cloud = await scriptedCloud()
  cloud.on(`GET ${ROOT}/extensions`, { body: { extensions: extensions.map((alias) => ({ alias })) } })
  let skipped = 0
  const sleep = (millis: number, signal: AbortSignal) => {
    if (millis <= 3000) skipped += 60_000
    return systemClock.sleep(millis <= 3000 ? 1 : millis, signal)
  }
  const stack = new Harness({
    cloud: cloud.clouds.access({ keys: cloud.keys }, 'stack'),
    clock: { ...systemClock, now: () => systemClock.now() + skipped, sleep },
    policy: { timeoutMillis: 86_400_000 },
  })
  onTestFinished(() => stack.stop())
  const exists = (collection: string, item: string, fields: JsonObject = {}) =>
    cloud.on(`GET ${ROOT}/${collection}/${ID}`, { body: { [item]: { id: ID, ...fields } } })
  const apply = (type: string, properties: object) => stack.apply({ resources: { it: { type, properties } } })
  return { cloud, stack, exists, apply }
}

const tunnel = {
  peer_address: '192.0.2.7',
  peer_id: 'branch',
  peer_cidrs: ['10.9.0.0/24'],
  psk: 'open sesame',
  ikepolicy_id: ID,
  ipsecpolicy_id: ID,
  vpnservice_id: ID,
}
const top = (...interfaces: object[]) => ({ name: 'rack', devices: [{ device_name: 'top', interfaces }] })

test.for([
  ['Neutron::IKEPolicy', {}, 'vpnaas'],
  ['Neutron::IPsecPolicy', {}, 'vpnaas'],
  ['Neutron::VPNService', { router: ID, subnet: ID }, 'vpnaas'],
  ['Neutron::IPsecSiteConnection', tunnel, 'vpnaas'],
  ['Neutron::MeteringLabel', {}, 'metering'],
  ['Neutron::MeteringRule', { metering_label_id: ID, remote_ip_prefix: '10.0.0.0/8' }, 'metering'],
  ['Neutron::TaaS::TapService', { port: ID }, 'taas'],
  ['Neutron::TaaS::TapFlow', { port: ID, tap_service: ID }, 'taas'],
  ['Neutron::L2Gateway', top({ name: 'eth0' }), 'l2-gateway'],
  ['Neutron::L2GatewayConnection', { l2_gateway_id: ID, network_id: ID }, 'l2-gateway'],
  ['Ironic::Port', { node: ID, address: '52:54:00:00:00:01' }, 'no public endpoint for Ironic'],
] as const)('%s is refused before anything is created on a cloud without it', async ([type, properties, says]) => {
  const { cloud, stack, exists } = await open()
  for (const item of ['router', 'subnet', 'port', 'network']) exists(`${item}s`, item)
  const lacking = { type: `OS::${type}`, properties, depends_on: 'first' }
  const { readiness } = await stack.apply({ resources: { first: { type: 'OS::Neutron::Net' }, lacking } })
  expect(readiness).toMatchObject({ kind: 'stalled', message: expect.stringContaining(says) })
  expect(cloud.seen(`POST ${ROOT}/networks`)).toEqual([])
})

test.for([
  ['IPsecSiteConnection', { ...tunnel, dpd: { interval: 200 } }, 'must be longer'],
  ['L2Gateway', top({ name: 'eth0' }, { name: 'eth1', segmentation_id: [7] }), 'to all interfaces'],
] as const)('an %s that Neutron would refuse is invalid', async ([type, properties, says]) => {
  const { apply } = await open()
  expect((await apply(`OS::Neutron::${type}`, properties)).readiness.message).toContain(says)
})

async function withVpn(answer: Answer) {
  const opened = await open('vpnaas')
  const { cloud, exists } = opened
  exists('vpn/ikepolicies', 'ikepolicy')
  exists('vpn/ipsecpolicies', 'ipsecpolicy')
  exists('vpn/vpnservices', 'vpnservice')
  cloud.on(`GET ${ROOT}/vpn/ipsec-site-connections`, { body: { ipsec_site_connections: [] } })
  cloud.on(`POST ${ROOT}/vpn/ipsec-site-connections`, answer)
  return opened
}

test('a connection that no agent takes fails with that cause', async () => {
  const { exists, apply } = await withVpn({ body: { ipsec_site_connection: { id: ID } } })
  exists('vpn/ipsec-site-connections', 'ipsec_site_connection', { status: 'PENDING_CREATE' })
  expect((await apply('OS::Neutron::IPsecSiteConnection', tunnel)).failure?.message).toContain('No VPN agent')
})

test('a connection to a host name does not drift when Neutron stores its address', async () => {
  const { stack, exists, apply } = await withVpn({ body: { ipsec_site_connection: { id: ID } } })
  exists('vpn/ipsec-site-connections', 'ipsec_site_connection', { ...tunnel, status: 'DOWN' })
  const { stackStatus } = await apply('OS::Neutron::IPsecSiteConnection', { ...tunnel, peer_address: 'vpn.example' })
  expect([stackStatus, await stack.drift()]).toEqual(['CREATE_COMPLETE', []])
})

test('a refusal does not repeat the pre-shared key', async () => {
  const { apply } = await withVpn({ status: 400, body: { NeutronError: { message: 'Invalid: open sesame' } } })
  const view = await apply('OS::Neutron::IPsecSiteConnection', tunnel)
  expect(view.failure?.message).toContain('Invalid: ******')
})

test('tap services are created one at a time', async () => {
  const { cloud, stack, exists } = await open('taas')
  exists('ports', 'port')
  cloud.on(`GET ${ROOT}/taas/tap_services`, { body: { tap_services: [] } })
  const steps: string[] = []
  cloud.on(`POST ${ROOT}/taas/tap_services`, async () => {
    steps.push('begun')
    await setTimeout(50)
    steps.push('answered')
    return { status: 400, body: { NeutronError: { message: 'No more.' } } }
  })
  const tap = { type: 'OS::Neutron::TaaS::TapService', properties: { port: ID } }
  await stack.apply({ resources: { first: tap, second: tap } })
  expect(steps).toEqual(['begun', 'answered', 'begun', 'answered'])
})

/** Ironic's errors are JSON within JSON, and have no X-OpenStack-Request-Id. */
function ironicError(status: number, faultstring: string): Answer {
  return { status, body: { error_message: JSON.stringify({ faultcode: 'Client', faultstring, debuginfo: null }) } }
}

async function withIronic() {
  const opened = await open()
  const { cloud, apply } = opened
  cloud.token.catalog = [endpoint('baremetal', `${cloud.url}/ironic`)]
  cloud.on('GET /ironic/v1/', { body: { version: { id: 'v1', min_version: '1.1', version: '1.104' } } })
  cloud.on('GET /ironic/v1/nodes', { body: { nodes: [{ uuid: 'node-id', name: 'blade' }] } })
  cloud.on('GET /ironic/v1/ports', { body: { ports: [] } })
  cloud.on('POST /ironic/v1/ports', { body: { uuid: ID } })
  return { ...opened, create: () => apply('OS::Ironic::Port', { node: 'blade', address: '52:54:00:00:00:01' }) }
}

test("a port is created once Ironic has unlocked its node, and Ironic's 404 means that it is gone", async () => {
  const { cloud, stack, create } = await withIronic()
  const locked = ironicError(409, 'Node node-id is locked by host one, please retry.')
  cloud.on('POST /ironic/v1/ports', locked, locked, { body: { uuid: ID } })
  cloud.on(`GET /ironic/v1/ports/${ID}`, ironicError(404, `Port ${ID} could not be found.`))
  expect((await create()).stackStatus).toBe('CREATE_COMPLETE')
  expect(await stack.drift()).toMatchObject([{ path: 'it', kind: 'Missing' }])
})

test('a port that is attached to a Neutron port names it when its delete is refused', async () => {
  const { cloud, stack, create } = await withIronic()
  const live = { uuid: ID, node_uuid: 'node-id', internal_info: { tenant_vif_port_id: 'vif-id' } }
  cloud.on(`GET /ironic/v1/ports/${ID}`, { body: live })
  cloud.on(`DELETE /ironic/v1/ports/${ID}`, ironicError(409, 'It is bound to a VIF.'))
  await create()
  expect((await stack.delete()).failure).toMatchObject({
    category: 'InUse',
    message: expect.stringContaining('Ironic: It is bound to a VIF. (HTTP 409)'),
    blockedBy: [
      { type: 'port', id: 'vif-id' },
      { type: 'node', id: 'node-id' },
    ],
  })
})
