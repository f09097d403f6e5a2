import { expect, test, type TestContext } from 'vitest'
import {
  type Answer,
  bareServer,
  expectStatus,
  NOTHING,
  onCloud,
  ref,
  resource,
} from '../../unit/resources/nova/on-cloud.ts'
import type { Harness } from '../../../testbed/engine/engine.ts'

const SUBNET = { subnet: 'private-subnet' }
const NETWORK = { network: 'private' }
const pairs = (address: string) => ({ allowed_address_pairs: [{ ip_address: address }] })
const identity = ({ id, mac_address, fixed_ips }: Answer) => ({ id, mac_address, fixed_ips })

/** A stack that is deleted in a dry run is abandoned. */
function deleteForReal(stack: Harness<any>) {
  stack.set({ policy: { dryRun: false }, deleting: true })
  return stack.until(({ released }) => released)
}

async function withServer(context: TestContext, networks: object[], more: object = {}) {
  const cloud = await onCloud(context)
  const { stack, portsOf } = cloud
  const template = (wanted: object[], others: object = {}) => ({
    resources: { server: bareServer({ networks: wanted, ...more }), ...others },
  })
  expectStatus(await stack.apply(template(networks)), 'CREATE_COMPLETE')
  const ports = async () => (await portsOf(stack.ids.server)).toSorted((a, b) => a.id.localeCompare(b.id))
  return {
    ...cloud,
    template,
    ports,
    async update(wanted: object[]) {
      expectStatus(await stack.apply(template(wanted)), 'UPDATE_COMPLETE')
      return ports()
    },
    async plan(input: object) {
      const { plan } = await stack.apply(input, { policy: { dryRun: true } })
      return plan?.changes.find(({ path }) => path === 'server')
    },
  }
}

test.concurrent.for([
  ['the server', SUBNET],
  ['Nova', NETWORK],
] as const)('settings come to, change on and leave a port that %s made', async ([, place], context) => {
  const { stack, ports, update, census, actionsOf } = await withServer(context, [place])
  const [first] = await ports()
  const settings = (extra: object) => update([{ ...place, port_extra_properties: extra }])
  const same = identity(first)
  expect(await settings({ ...pairs('10.0.9.1'), admin_state_up: false })).toMatchObject([
    { ...same, ...pairs('10.0.9.1'), admin_state_up: false },
  ])
  expect(await settings({ port_security_enabled: false, value_specs: { description: 'Uplink' } })).toMatchObject([
    {
      ...same,
      allowed_address_pairs: [],
      admin_state_up: true,
      port_security_enabled: false,
      security_groups: [],
      description: expect.stringMatching(/^Uplink/),
    },
  ])
  const { security_groups, description } = first
  expect(await update([place])).toMatchObject([{ ...same, port_security_enabled: true, security_groups, description }])
  expect(await actionsOf(stack.ids.server)).toEqual(['create'])
  expect(await stack.drift()).toEqual([])
  await stack.delete()
  expect(await census()).toEqual(NOTHING)
})

test.concurrent('of two like ports, the same one takes each change', async (context) => {
  const { ports, update } = await withServer(context, [NETWORK, NETWORK])
  const first = await ports()
  const paired = async (address: string) =>
    (await update([NETWORK, { ...NETWORK, port_extra_properties: pairs(address) }])).map((port) =>
      port.allowed_address_pairs.map((pair: Answer) => pair.ip_address).join(),
    )
  const once = await paired('10.0.9.1')
  expect(once.toSorted()).toEqual(['', '10.0.9.1'])
  expect(await paired('10.0.9.2')).toEqual(once.map((address) => address && '10.0.9.2'))
  expect((await ports()).map(identity)).toEqual(first.map(identity))
})

test.concurrent('a new tag plugs the same port in again', async (context) => {
  const { stack, ports, update, actionsOf } = await withServer(context, [SUBNET])
  const [first] = await ports()
  expect(await update([{ ...SUBNET, tag: 'uplink' }])).toMatchObject([identity(first)])
  expect((await actionsOf(stack.ids.server)).toSorted()).toEqual(['attach_interface', 'create', 'detach_interface'])
})

test.concurrent('a rollback takes back the settings of an update that Neutron refused halfway', async (context) => {
  const entry = (extra: object, more: object = {}) => ({ ...SUBNET, port_extra_properties: extra, ...more })
  const { stack, ports, template } = await withServer(context, [entry(pairs('10.0.9.1')), entry(pairs('10.0.9.2'))])
  const first = await ports()
  const impossible = { ...pairs('10.0.9.4'), port_security_enabled: false }
  const wanted = template([entry(pairs('10.0.9.3')), entry(impossible, { tag: 'uplink' })])
  expectStatus(await stack.apply(wanted, { policy: { rollbackOnFailure: true } }), 'ROLLBACK_COMPLETE')
  const now = await ports()
  expect(now.map(identity)).toEqual(first.map(identity))
  expect(now.map((port) => port.allowed_address_pairs[0].ip_address).toSorted()).toEqual(['10.0.9.1', '10.0.9.2'])
  expect(now.map((port) => port.allowed_address_pairs)).toEqual(first.map((port) => port.allowed_address_pairs))
})

test.concurrent('a plan names each port that an update deletes, and no other', async (context) => {
  const { stack, template, plan } = await withServer(context, [SUBNET, NETWORK])
  const lost = (index: number) => `it destroys the port of networks[${index}], with its addresses`
  const reasonFor = async (networks: object[], others?: object) => (await plan(template(networks, others)))?.reason
  const vip = { vip: resource('Neutron::Port', NETWORK) }
  const later = { allowed_address_pairs: [{ ip_address: { get_attr: ['vip', 'fixed_ips', 0, 'ip_address'] } }] }
  const elsewhere = {
    net: resource('Neutron::Net'),
    subnet: resource('Neutron::Subnet', { network: ref('net'), cidr: '10.73.0.0/24' }),
  }

  const harmless = await plan(template([{ ...SUBNET, tag: 'a', port_extra_properties: later }, NETWORK], vip))
  expect([harmless?.action, harmless?.reason]).toEqual(['Update', undefined])
  expect(await reasonFor([SUBNET])).toBe(lost(1))
  expect(await reasonFor([SUBNET, { ...NETWORK, tag: 'a' }])).toBe(lost(1))
  expect(await reasonFor([{ ...SUBNET, fixed_ip: '10.0.9.9' }, NETWORK])).toBe(lost(0))
  expect(await reasonFor([{ ...SUBNET, port_extra_properties: { mac_address: 'fa:16:3e:00:00:01' } }, NETWORK])).toBe(
    lost(0),
  )
  expect(await reasonFor([{ subnet: ref('subnet') }, NETWORK], elsewhere)).toBe(lost(0))
  const rebuilt = { resources: { server: bareServer({ image: 'Ubuntu 24.04', networks: [SUBNET] }) } }
  expect((await plan(rebuilt))?.reason).toBe(`rebuilding it erases its disk, and ${lost(1)}`)
  await deleteForReal(stack)
})

test.concurrent('a plan says so too when an AWS instance leaves its subnet', async (context) => {
  const { stack } = await onCloud(context)
  const template = (place: object) => ({
    resources: {
      port: resource('Neutron::Port', NETWORK),
      instance: { type: 'AWS::EC2::Instance', properties: { ImageId: 'cirros', InstanceType: 'm1.tiny', ...place } },
    },
  })
  expectStatus(await stack.apply(template({ SubnetId: 'private-subnet' })), 'CREATE_COMPLETE')
  const { plan } = await stack.apply(template({ NetworkInterfaces: [ref('port')] }), { policy: { dryRun: true } })
  expect(plan?.changes).toMatchObject([{ path: 'instance', reason: expect.stringContaining('it destroys the port') }])
  await deleteForReal(stack)
})

test.concurrent('a floating IP points at an interface with a network and settings, through their change', async (context) => {
  const { stack, neutron, portsOf } = await onCloud(context)
  const apply = (address: string) => {
    const networks = [{ ...NETWORK, floating_ip: ref('address'), port_extra_properties: pairs(address) }]
    const floating = resource('Neutron::FloatingIP', { floating_network: 'public' })
    return stack.apply({ resources: { address: floating, server: bareServer({ networks }) } })
  }
  expectStatus(await apply('10.0.9.1'), 'CREATE_COMPLETE')
  const [port] = await portsOf(stack.ids.server)
  expectStatus(await apply('10.0.9.2'), 'UPDATE_COMPLETE')
  expect(await portsOf(stack.ids.server)).toMatchObject([{ ...identity(port), ...pairs('10.0.9.2') }])
  expect((await neutron.read('floatingips', stack.ids.address)).port_id).toBe(port.id)
})
