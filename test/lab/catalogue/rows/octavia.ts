import { expect } from 'vitest'
import { api } from '../../../../testbed/cloud/cloud.ts'
import { type Resources, type Row, unique } from '../row.ts'

/** Rows that share a load balancer also put its queue to the test. */
export const BALANCER: Resources = {
  net: { type: 'OS::Neutron::Net' },
  subnet: { type: 'OS::Neutron::Subnet', properties: { network: { get_resource: 'net' }, cidr: '10.66.0.0/24' } },
  lb: {
    type: 'OS::Octavia::LoadBalancer',
    properties: { vip_subnet: { get_resource: 'subnet' }, vip_address: '10.66.0.200' },
  },
}

const subnet = { get_param: 'subnet' }
const loadbalancer = { get_param: 'lb' }
const ref = (name: string) => ({ get_resource: name })
const pool = { type: 'OS::Octavia::Pool', properties: { loadbalancer, protocol: 'HTTP', lb_algorithm: 'ROUND_ROBIN' } }
const listener = (protocol_port: number) => ({
  type: 'OS::Octavia::Listener',
  properties: { loadbalancer, protocol: 'HTTP', protocol_port },
})
const rejecting = { type: 'OS::Octavia::L7Policy', properties: { listener: ref('listener'), action: 'REJECT' } }

function commonRows(prefix: string, base: Resources, native: boolean): Row[] {
  const port = 8000
  const only = (properties: object) => (native ? properties : {})
  const vip_address = '10.66.0.250'
  return [
    {
      type: `${prefix}::LoadBalancer`,
      base,
      properties: { vip_subnet: subnet, vip_address, description: 'Front' },
      update: { name: 'renamed', description: undefined, admin_state_up: false },
      replace: { provider: 'amphora' },
      attributes: (ids) => ({ vip_address, vip_subnet_id: ids.subnet, vip_port_id: expect.any(String), pools: [] }),
      updated: { show: { name: 'renamed', description: '', admin_state_up: false, tags: [] } },
    },
    {
      type: `${prefix}::Listener`,
      base,
      around: { pool },
      properties: {
        default_pool: ref('pool'),
        loadbalancer,
        protocol: 'HTTP',
        protocol_port: port,
        ...only({ allowed_cidrs: ['10.0.0.0/8'] }),
      },
      update: { connection_limit: 50, default_pool: undefined, allowed_cidrs: undefined },
      replace: { protocol: 'TCP' },
      attributes: (ids) => ({ default_pool_id: ids.pool, loadbalancers: [{ id: ids.lb }] }),
      updated: { default_pool_id: null, show: { connection_limit: 50, allowed_cidrs: null } },
    },
    {
      type: `${prefix}::Pool`,
      base,
      around: { listener: listener(port + 1) },
      properties: {
        listener: ref('listener'),
        protocol: 'HTTP',
        lb_algorithm: 'ROUND_ROBIN',
        session_persistence: { type: 'APP_COOKIE', cookie_name: 'id' },
      },
      update: { lb_algorithm: 'SOURCE_IP', ...only({ session_persistence: { type: 'SOURCE_IP' } }) },
      replace: { loadbalancer },
      attributes: (ids) => ({ listeners: [{ id: ids.listener }], members: [], healthmonitor_id: null }),
      updated: { show: { lb_algorithm: 'SOURCE_IP', session_persistence: { cookie_name: native ? null : 'id' } } },
    },
    {
      type: `${prefix}::PoolMember`,
      base,
      around: { pool },
      properties: { pool: ref('pool'), address: '10.66.0.9', protocol_port: 80, subnet, ...only({ tags: ['a'] }) },
      update: { weight: 0, ...only({ tags: ['b'] }) },
      replace: native ? { monitor_port: 81 } : { protocol_port: 81 },
      attributes: (ids) => (native ? { show: { tags: ['a'] } } : { address: '10.66.0.9', pool_id: ids.pool }),
      updated: { show: { weight: 0, tags: native ? ['b'] : [] } },
    },
    {
      type: `${prefix}::HealthMonitor`,
      base,
      around: { pool },
      properties: { pool: ref('pool'), type: 'HTTP', delay: 5, timeout: 3, max_retries: 2, url_path: '/health' },
      update: { delay: 7, url_path: undefined },
      replace: { type: 'TCP' },
      attributes: (ids) => ({ pools: [{ id: ids.pool }], show: { url_path: '/health' } }),
      updated: { show: { delay: 7, url_path: '/' } },
    },
    {
      type: `${prefix}::L7Policy`,
      base,
      around: { listener: listener(port + 2), other: listener(port + 3), pool },
      properties: {
        listener: ref('listener'),
        action: 'REDIRECT_TO_URL',
        redirect_url: 'https://example.org/',
        position: 5,
      },
      update: { action: 'REDIRECT_TO_POOL', redirect_url: undefined, redirect_pool: ref('pool') },
      replace: { listener: ref('other') },
      attributes: { rules: [], show: { redirect_url: 'https://example.org/' } },
      updated: (ids) => ({ show: { redirect_url: null, redirect_pool_id: ids.pool } }),
    },
    {
      type: `${prefix}::L7Rule`,
      base,
      around: { listener: listener(port + 4), policy: rejecting, other: rejecting },
      properties: { l7policy: ref('policy'), type: 'HEADER', key: 'X-Beta', compare_type: 'EQUAL_TO', value: 'yes' },
      update: { type: 'PATH', key: undefined, value: '/beta', invert: true },
      replace: { l7policy: ref('other') },
      updated: { show: { type: 'PATH', key: null, invert: true } },
    },
  ]
}

const flavorProfile = { provider_name: 'amphora', flavor_data: '{"loadbalancer_topology": "SINGLE"}' }
const zoneProfile = { provider_name: 'amphora', availability_zone_data: '{}' }
const twice = (type: string, properties: object) => ({ first: { type, properties }, second: { type, properties } })

export const rows: Row[] = [
  ...commonRows('OS::Octavia', BALANCER, true),
  ...commonRows('OS::Neutron::LBaaS', { ...BALANCER }, false),
  {
    type: 'OS::Octavia::Quota',
    cloud: 'admin',
    properties: { project: 'tight', loadbalancer: 7, healthmonitor: 3 },
    update: { loadbalancer: 8, healthmonitor: undefined },
    replace: { project: 'other' },
    attributes: { show: { load_balancer: 7, health_monitor: 3 } },
    updated: { show: { load_balancer: 8, health_monitor: -1 } },
    without: { gone: 'A project always has a quota' },
    async check(cloud, _, stage) {
      if (stage !== 'deleted') return
      const [project] = await api(cloud, 'identity').list(['projects'], 'projects', { query: { name: 'other' } })
      const { quota } = await api(cloud, 'load-balancer').get(['lbaas', 'quotas', project!.id as string])
      expect(quota).toMatchObject({ load_balancer: -1 })
    },
  },
  {
    type: 'OS::Octavia::FlavorProfile',
    cloud: 'admin',
    properties: { ...flavorProfile, name: 'single' },
    update: { flavor_data: '{"loadbalancer_topology": "ACTIVE_STANDBY"}' },
    attributes: { show: { name: 'single' } },
    updated: { show: { flavor_data: expect.stringContaining('ACTIVE_STANDBY') } },
  },
  {
    type: 'OS::Octavia::Flavor',
    cloud: 'admin',
    around: twice('OS::Octavia::FlavorProfile', flavorProfile),
    properties: { name: unique('flavor'), flavor_profile: ref('first') },
    update: { enabled: false, description: 'Retired' },
    replace: { flavor_profile: ref('second') },
    attributes: (ids) => ({ flavor_profile_id: ids.first }),
    updated: { show: { enabled: false, description: 'Retired' } },
  },
  {
    type: 'OS::Octavia::AvailabilityZoneProfile',
    cloud: 'admin',
    properties: zoneProfile,
    update: { name: 'renamed' },
    updated: { show: { name: 'renamed' } },
  },
  {
    type: 'OS::Octavia::AvailabilityZone',
    cloud: 'admin',
    around: twice('OS::Octavia::AvailabilityZoneProfile', zoneProfile),
    properties: { name: unique('zone'), availability_zone_profile: ref('first') },
    update: { enabled: false },
    replace: { availability_zone_profile: ref('second') },
    attributes: (ids) => ({ availability_zone_profile_id: ids.first }),
    updated: { show: { enabled: false } },
  },
]
