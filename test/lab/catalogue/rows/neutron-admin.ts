import type { Resources, Row } from '../row.ts'
import { param, PROJECTS, quotaRow, ref, resource } from '../shorthand.ts'

const base: Resources = { ...PROJECTS, policy: resource('Neutron::QoSPolicy'), net: resource('Neutron::Net') }
const admin = { cloud: 'admin', base } as const
const tenant_id = param('first')
const policies = { left: resource('Neutron::QoSPolicy'), right: resource('Neutron::QoSPolicy') }

function ruleRow(kind: string, properties: Record<string, unknown>, update: Record<string, unknown>): Row {
  return {
    type: `OS::Neutron::QoS${kind}Rule`,
    cloud: 'admin',
    around: policies,
    properties: { policy: ref('left'), ...properties },
    update,
    replace: { policy: ref('right') },
    attributes: { show: properties },
    updated: { show: update },
  }
}

/** Nothing here is shared with everyone or external: that would change what other tests' projects see. */
export const rows: Row[] = [
  {
    type: 'OS::Neutron::QoSPolicy',
    ...admin,
    properties: { description: 'Slow' },
    update: { name: 'renamed', description: undefined },
    replace: { tenant_id },
    attributes: { rules: [], show: { description: 'Slow' } },
    updated: { show: { name: 'renamed', description: '' } },
  },
  ruleRow('BandwidthLimit', { max_kbps: 1000 }, { max_kbps: 2000, max_burst_kbps: 100, direction: 'ingress' }),
  ruleRow('DscpMarking', { dscp_mark: 8 }, { dscp_mark: 0 }),
  ruleRow('MinimumBandwidth', { min_kbps: 1000 }, { min_kbps: 2000, direction: 'ingress' }),
  ruleRow('MinimumPacketRate', { min_kpps: 10 }, { min_kpps: 20, direction: 'any' }),
  quotaRow('OS::Neutron::Quota', 'network', 'quotas', ['network', 'port']),
  {
    type: 'OS::Neutron::RBACPolicy',
    ...admin,
    properties: {
      object_type: 'network',
      object_id: param('net'),
      action: 'access_as_shared',
      target_tenant: tenant_id,
    },
    update: { target_tenant: param('second') },
    replace: { object_type: 'qos_policy', object_id: param('policy') },
    updated: (ids) => ({ show: { object_id: ids.net, target_tenant: ids.second } }),
  },
  {
    type: 'OS::Neutron::ProviderNet',
    ...admin,
    properties: { network_type: 'vlan', physical_network: 'physnet1', segmentation_id: 3001, shared: false },
    update: { name: 'renamed', tags: ['a'], port_security_enabled: false },
    replace: { tenant_id },
    attributes: { status: 'ACTIVE', subnets: [], segments: [{ network_type: 'vlan', segmentation_id: 3001 }] },
    updated: { show: { name: 'renamed', tags: ['a'], 'provider:physical_network': 'physnet1' } },
  },
  {
    type: 'OS::Neutron::Segment',
    ...admin,
    properties: { network: param('net'), network_type: 'vlan', physical_network: 'physnet1', segmentation_id: 3002 },
    update: { name: 'rack', description: 'First' },
    replace: { segmentation_id: 3003 },
    updated: { show: { name: 'rack', description: 'First', segmentation_id: 3002 } },
  },
  {
    type: 'OS::Neutron::Subnet',
    title: 'joins a segment, for another project',
    ...admin,
    around: { own: resource('Neutron::Net', { tenant_id }) },
    properties: { network: ref('own'), cidr: '10.76.0.0/24', tenant_id },
    update: { segment: { get_attr: ['own', 'segments', 0, 'id'] } },
    replace: { cidr: '10.76.1.0/24' },
    attributes: (ids) => ({ tenant_id: ids.first }),
  },
  {
    type: 'OS::Neutron::Net',
    title: 'takes a QoS policy and an owner',
    ...admin,
    properties: { qos_policy: param('policy') },
    update: { qos_policy: undefined },
    replace: { tenant_id },
    attributes: (ids) => ({ qos_policy_id: ids.policy }),
    updated: { qos_policy_id: null },
  },
  {
    type: 'OS::Neutron::Port',
    title: 'takes a QoS policy',
    ...admin,
    properties: { network: param('net'), qos_policy: param('policy'), propagate_uplink_status: true },
    update: { qos_policy: undefined, 'binding:vnic_type': 'direct' },
    attributes: (ids) => ({ qos_policy_id: ids.policy, propagate_uplink_status: true }),
    updated: { qos_policy_id: null, show: { 'binding:vnic_type': 'direct' } },
  },
  {
    type: 'OS::Neutron::Router',
    title: "takes an administrator's fields",
    ...admin,
    properties: { external_gateway_info: { network: 'public', enable_snat: false } },
    update: { external_gateway_info: { network: 'public', external_fixed_ips: [{ ip_address: '198.18.250.71' }] } },
    replace: { tenant_id, distributed: true },
    attributes: { external_gateway_info: { enable_snat: false } },
    updated: { external_gateway_info: { enable_snat: true, external_fixed_ips: [{ ip_address: '198.18.250.71' }] } },
  },
  {
    type: 'OS::Neutron::SubnetPool',
    title: 'is made for another project',
    ...admin,
    properties: { prefixes: ['fd00:71::/48'] },
    replace: { tenant_id },
  },
]
