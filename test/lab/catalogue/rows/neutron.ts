import { expect } from 'vitest'
import { api } from '../../../../testbed/cloud/cloud.ts'
import type { Resources, Row } from '../row.ts'
import { param, ref, resource, ROUTED } from '../shorthand.ts'

const port = () => resource('Neutron::Port', { network: ref('net') })
const base: Resources = { ...ROUTED, one: port(), two: port(), three: port() }
const network = param('net')
const ownPort = (ip_address: string) => resource('Neutron::Port', { network, fixed_ips: [{ ip_address }] })
const address = resource('Neutron::FloatingIP', { floating_network: 'public' })
const route = (third: number) => ({ destination: `192.168.${third}.0/24`, nexthop: '10.71.0.250' })
const subPort = (name: string, id: number) => ({ port: ref(name), segmentation_type: 'vlan', segmentation_id: id })

/** What an ordinary member can make. */
export const rows: Row[] = [
  {
    type: 'OS::Neutron::Net',
    properties: { tags: ['a'], dns_domain: 'example.org.', value_specs: { mtu: 1400 } },
    update: { name: 'renamed', tags: undefined, port_security_enabled: false, dns_domain: undefined },
    attributes: { mtu: 1400, subnets: [], status: 'ACTIVE', show: { tags: ['a'], description: '' } },
    updated: { name: 'renamed', port_security_enabled: false, show: { tags: [], dns_domain: '' } },
  },
  {
    type: 'OS::Neutron::Subnet',
    around: { own: resource('Neutron::Net') },
    properties: { network: ref('own'), cidr: '10.72.0.0/24', dns_nameservers: ['192.0.2.2', '192.0.2.1'] },
    update: { gateway_ip: '', enable_dhcp: false, host_routes: [{ destination: '10.1.0.0/16', nexthop: '10.72.0.9' }] },
    replace: { cidr: '10.72.0.0/23' },
    attributes: { gateway_ip: '10.72.0.1', dns_nameservers: ['192.0.2.2', '192.0.2.1'], ip_version: 4 },
    updated: { gateway_ip: null, enable_dhcp: false },
  },
  {
    type: 'OS::Neutron::Subnet',
    title: 'comes from a pool',
    around: {
      own: resource('Neutron::Net'),
      pool: resource('Neutron::SubnetPool', { prefixes: ['10.73.0.0/16'] }),
    },
    properties: { network: ref('own'), subnetpool: ref('pool'), prefixlen: 26 },
    replace: { prefixlen: 27 },
    attributes: (ids) => ({ cidr: '10.73.0.0/26', show: { subnetpool_id: ids.pool } }),
  },
  {
    type: 'OS::Neutron::Port',
    base,
    properties: { network, fixed_ips: [{ ip_address: '10.71.0.210' }], dns_name: 'web', tags: ['a'] },
    update: { port_security_enabled: false, name: 'renamed' },
    replace: { mac_address: 'fa:16:3e:00:71:01' },
    attributes: (ids) => ({ network: { id: ids.net }, subnets: [{ id: ids.subnet }], status: 'DOWN' }),
    updated: { security_groups: [], name: 'renamed', fixed_ips: [{ ip_address: '10.71.0.210' }] },
  },
  {
    type: 'OS::Neutron::Router',
    properties: { external_gateway_info: { network: 'public' }, tags: ['a'] },
    update: { external_gateway_info: undefined, admin_state_up: false },
    attributes: { external_gateway_info: { enable_snat: true }, status: 'ACTIVE' },
    updated: { external_gateway_info: null, admin_state_up: false },
  },
  {
    type: 'OS::Neutron::RouterInterface',
    around: {
      own: resource('Neutron::Net'),
      block: resource('Neutron::Subnet', { network: ref('own'), cidr: '10.74.0.0/24' }),
      left: resource('Neutron::Router'),
      right: resource('Neutron::Router'),
    },
    properties: { router: ref('left'), subnet: ref('block') },
    replace: { router: ref('right') },
    attributes: (ids) => ({ show: { subnet_ids: [ids.block] } }),
  },
  {
    type: 'OS::Neutron::RouterGateway',
    around: { left: resource('Neutron::Router'), right: resource('Neutron::Router') },
    properties: { router_id: ref('left'), network: 'public' },
    replace: { router_id: ref('right') },
    async check(cloud, ids, stage) {
      if (stage === 'deleted') return
      const router = await api(cloud, 'network').read('routers', stage === 'created' ? ids.left! : ids.right!)
      expect(ids.subject).toBe(
        `${String(router!.id)}:${(router!.external_gateway_info as { network_id: string }).network_id}`,
      )
    },
  },
  {
    type: 'OS::Neutron::ExtraRouteSet',
    base,
    around: {
      second: resource('Neutron::Router'),
      leg: ownPort('10.71.0.211'),
      joint: resource('Neutron::RouterInterface', { router: ref('second'), port: ref('leg') }),
    },
    properties: { router: param('router'), routes: [route(1), route(2)] },
    update: { routes: [route(2), route(3)] },
    replace: { router: ref('second') },
    async check(cloud, ids, stage) {
      const { routes } = (await api(cloud, 'network').read('routers', ids.router!)) as { routes: object[] }
      const present = [1, 2, 3].filter((third) => JSON.stringify(routes).includes(route(third).destination))
      expect(present).toEqual({ created: [1, 2], updated: [2, 3], replaced: [], deleted: [] }[stage])
    },
  },
  {
    type: 'OS::Neutron::ExtraRoute',
    base,
    properties: { router_id: param('router'), ...route(8) },
    replace: route(9),
    async check(cloud, ids, stage) {
      const { routes } = (await api(cloud, 'network').read('routers', ids.router!))!
      if (stage !== 'deleted') expect(routes).toContainEqual(route(stage === 'created' ? 8 : 9))
    },
  },
  {
    type: 'OS::Neutron::FloatingIP',
    base,
    properties: { floating_network: 'public', port_id: param('one') },
    update: { port_id: undefined },
    replace: { value_specs: { description: 'Front' } },
    attributes: (ids) => ({
      port_id: ids.one,
      router_id: ids.router,
      floating_ip_address: expect.stringMatching(/^198/),
    }),
    updated: { port_id: null, fixed_ip_address: null },
  },
  {
    type: 'OS::Neutron::FloatingIPAssociation',
    base,
    around: { address },
    properties: { floatingip_id: ref('address'), port_id: param('two') },
    update: { port_id: param('three') },
    updated: (ids) => ({ show: { port_id: ids.three } }),
  },
  {
    type: 'OS::Neutron::FloatingIPPortForward',
    base,
    around: { address, other: address, inside: ownPort('10.71.0.212') },
    properties: {
      floating_ip: { get_attr: ['address', 'floating_ip_address'] },
      protocol: 'tcp',
      external_port: 80,
      internal_port: ref('inside'),
      internal_ip_address: '10.71.0.212',
    },
    update: { internal_port_number: 8080, protocol: 'udp' },
    replace: { floating_ip: ref('other') },
    attributes: { show: { external_port: 80, internal_port: 80 } },
    updated: { show: { external_port: 80, internal_port: 8080, protocol: 'udp' } },
  },
  {
    type: 'OS::Neutron::SecurityGroup',
    properties: { description: 'Web', rules: [{ protocol: 'tcp', port_range_min: 80, port_range_max: 80 }] },
    update: { name: 'renamed', rules: [{ protocol: 'icmp', remote_mode: 'remote_group_id', description: 'Ping' }] },
    updated: { show: { name: 'renamed', description: 'Web' } },
  },
  {
    type: 'OS::Neutron::SecurityGroupRule',
    around: { group: resource('Neutron::SecurityGroup') },
    properties: { security_group: ref('group'), port_range_min: 22, port_range_max: 22 },
    replace: { description: 'The same rule' },
    attributes: { show: { protocol: 'tcp', port_range_min: 22 } },
  },
  {
    type: 'OS::Neutron::AddressScope',
    properties: {},
    update: { name: 'renamed' },
    replace: { ip_version: 6 },
    attributes: { show: { ip_version: 4, name: expect.stringMatching(/-subject-\w+$/) } },
    updated: { show: { name: 'renamed' } },
  },
  {
    type: 'OS::Neutron::SubnetPool',
    around: { scope: resource('Neutron::AddressScope') },
    properties: { prefixes: ['10.75.0.0/24', '10.75.1.0/24'], default_prefixlen: 26, tags: ['a'] },
    update: { prefixes: ['10.75.0.0/22'], address_scope: ref('scope'), default_quota: 64, max_prefixlen: 28 },
    attributes: { show: { prefixes: ['10.75.0.0/23'], tags: ['a'] } },
    updated: (ids) => ({ show: { address_scope_id: ids.scope, default_quota: 64 } }),
  },
  {
    type: 'OS::Neutron::Trunk',
    base,
    around: { parent: ownPort('10.71.0.213'), red: ownPort('10.71.0.214'), blue: ownPort('10.71.0.215') },
    properties: { port: ref('parent'), description: 'Uplink', sub_ports: [subPort('red', 10)] },
    update: { name: 'renamed', sub_ports: [subPort('red', 11), subPort('blue', 10)] },
    attributes: (ids) => ({ port_id: ids.parent, show: { sub_ports: [{ port_id: ids.red, segmentation_id: 10 }] } }),
    updated: (ids) => ({
      show: {
        description: 'Uplink',
        sub_ports: expect.arrayContaining([{ port_id: ids.blue, segmentation_type: 'vlan', segmentation_id: 10 }]),
      },
    }),
  },
]
