import { expect, test } from 'vitest'
import { objectIn } from '../../../src/openstack/http/fields.ts'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import { ref, resource, ROUTED } from '../catalogue/shorthand.ts'
import { expectDone, withStack } from './stacks.ts'

type Resources = Record<string, object>
type Ids = Record<string, string>

const network = api((await testCloud('admin')).cloud, 'network')
const neutron = (type: string, properties?: object) => resource(`Neutron::${type}`, properties)
const net = neutron('Net')
const port = neutron('Port', { network: ref('net') })

/** Builds a second stack on the first, and expects the resource `blocker` to hold the first's resource `path` back. */
function blockedDelete(own: Resources, path: string, type: string, theirs: (ids: Ids) => Resources) {
  return withStack(async (stack) => {
    expectDone(await stack.apply({ resources: own }))
    await withStack(async (other) => {
      expectDone(await other.apply({ resources: theirs(stack.ids) }))
      const { [path]: _, ...rest } = own
      const { failure } = await stack.apply({ resources: rest })
      expect(failure).toMatchObject({ path, category: 'InUse', hint: expect.stringContaining('what blocks it') })
      expect(failure?.blockedBy).toContainEqual({ type, id: other.ids.blocker })
    })
  })
}

test.concurrent('a trunk blocks its sub-port', () =>
  blockedDelete({ net, port }, 'port', 'trunk', (ids) => ({
    parent: neutron('Port', { network: ids.net }),
    blocker: neutron('Trunk', {
      port: ref('parent'),
      sub_ports: [{ port: ids.port, segmentation_type: 'vlan', segmentation_id: 7 }],
    }),
  })))

test.concurrent.for(['address', 'interface'])('a port forward blocks the %s that it needs', (path) => {
  const fixed_ips = [{ ip_address: '10.71.0.201' }]
  const own = {
    ...ROUTED,
    port: neutron('Port', { network: ref('net'), fixed_ips }),
    address: neutron('FloatingIP', { floating_network: 'public' }),
  }
  return blockedDelete(own, path, 'port_forwarding', (ids) => ({
    blocker: neutron('FloatingIPPortForward', {
      floating_ip: ids.address,
      protocol: 'tcp',
      external_port: 22,
      internal_port: ids.port,
      internal_ip_address: '10.71.0.201',
    }),
  }))
})

const outside = {
  net: neutron('ProviderNet', { network_type: 'local', router_external: true, shared: false }),
  subnet: neutron('Subnet', { network: ref('net'), cidr: '198.19.7.0/24', enable_dhcp: false }),
}

test.concurrent("a router's gateway blocks an external subnet", () =>
  blockedDelete(outside, 'subnet', 'router', (ids) => ({
    blocker: neutron('Router', { external_gateway_info: { network: ids.net } }),
  })))

test.concurrent("a router's gateway blocks its QoS policy", () =>
  blockedDelete({ ...outside, policy: neutron('QoSPolicy') }, 'policy', 'router', (ids) => ({
    blocker: neutron('Router', {
      value_specs: { external_gateway_info: { network_id: ids.net, qos_policy_id: ids.policy } },
    }),
  })))

test.concurrent.for([
  ['security_group', neutron('SecurityGroup'), 'port'],
  ['address_scope', neutron('AddressScope'), 'subnetpool'],
  ['subnetpool', neutron('SubnetPool', { prefixes: ['10.73.0.0/16'], default_prefixlen: 24 }), 'subnet'],
] as const)('a shared %s stays shared while the other project uses it', ([object_type, shared, type]) => {
  const sharing = { object_type, object_id: ref('shared'), action: 'access_as_shared', target_tenant: ref('project') }
  const own = { project: resource('Keystone::Project'), shared, policy: neutron('RBACPolicy', sharing) }
  return blockedDelete(own, 'policy', type, ({ project: tenant_id, shared: id }) => ({
    net: neutron('Net', { tenant_id }),
    blocker: {
      port: neutron('Port', { network: ref('net'), security_groups: [id], value_specs: { tenant_id } }),
      subnetpool: neutron('SubnetPool', { prefixes: ['10.74.0.0/16'], address_scope: id, tenant_id }),
      subnet: neutron('Subnet', { network: ref('net'), subnetpool: id, tenant_id }),
    }[type],
  }))
})

test.concurrent('a router keeps SNAT turned off when its external address changes', () =>
  withStack(async (stack) => {
    const at = (ip_address: string) => {
      const external_fixed_ips = [{ subnet: ref('subnet'), ip_address }]
      const router = neutron('Router', { external_gateway_info: { network: ref('net'), external_fixed_ips } })
      return stack.apply({ resources: { ...outside, router } })
    }
    expectDone(await at('198.19.7.10'))
    const { router: id = '', net: network_id } = stack.ids
    await network.put(['routers', id], { router: { external_gateway_info: { network_id, enable_snat: false } } })
    expectDone(await at('198.19.7.11'))
    expect(objectIn((await network.read('routers', id))?.external_gateway_info)).toMatchObject({
      enable_snat: false,
      external_fixed_ips: [{ ip_address: '198.19.7.11' }],
    })
  }))

test.concurrent('a provider network takes the id of its tunnel', () =>
  withStack(async (stack) => {
    const tunnel = neutron('ProviderNet', { network_type: 'vxlan', segmentation_id: 9_000_017, shared: false })
    expectDone(await stack.apply({ resources: { tunnel } }))
    expect(await network.read('networks', stack.ids.tunnel!)).toMatchObject({ 'provider:segmentation_id': 9_000_017 })
    expect(await stack.drift()).toEqual([])
  }))
