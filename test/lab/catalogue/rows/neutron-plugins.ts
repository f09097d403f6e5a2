import { type Resources, type Row, unique } from '../row.ts'
import { param, ref, resource } from '../shorthand.ts'

/** An administrator can put a port on a host without a server. */
const bound = resource('Neutron::Port', { network: ref('net'), value_specs: { 'binding:host_id': 'lab' } })
const base: Resources = { net: resource('Neutron::Net') }
const ports: Resources = { net: resource('Neutron::Net'), first: bound, second: bound }

const device = (device_name: string, ...interfaces: object[]) => ({ device_name, interfaces })

export const rows: Row[] = [
  {
    type: 'OS::Neutron::MeteringLabel',
    cloud: 'admin',
    properties: { description: 'Billed' },
    replace: { name: 'renamed' },
    without: { update: 'Neutron cannot change a label' },
    attributes: { description: 'Billed', shared: false },
  },
  {
    type: 'OS::Neutron::MeteringLabel',
    title: 'has no room for a marker',
    cloud: 'admin',
    properties: { description: 'x'.repeat(300) },
    replace: { name: 'renamed' },
    without: { update: 'Neutron cannot change a label' },
    attributes: { description: 'x'.repeat(300) },
  },
  {
    type: 'OS::Neutron::MeteringRule',
    cloud: 'admin',
    around: { label: resource('Neutron::MeteringLabel') },
    properties: { metering_label_id: ref('label'), remote_ip_prefix: '10.0.0.0/24', direction: 'egress' },
    replace: { remote_ip_prefix: '10.0.0.0/16' },
    without: { update: 'Neutron cannot change a rule' },
    attributes: (ids) => ({ metering_label_id: ids.label, remote_ip_prefix: '10.0.0.0/24', excluded: false }),
  },
  {
    type: 'OS::Neutron::TaaS::TapService',
    cloud: 'admin',
    base: ports,
    properties: { port: param('first'), description: 'Probe' },
    update: { name: 'renamed', description: undefined },
    replace: { port: param('second') },
    attributes: (ids) => ({ show: { port_id: ids.first, description: 'Probe', status: 'ACTIVE' } }),
    updated: { show: { name: 'renamed', description: '' } },
  },
  {
    type: 'OS::Neutron::TaaS::TapFlow',
    cloud: 'admin',
    base: ports,
    around: { service: resource('Neutron::TaaS::TapService', { port: param('first') }) },
    properties: { port: param('second'), tap_service: ref('service'), vlan_filter: '9,18-27' },
    update: { name: 'renamed' },
    replace: { direction: 'IN' },
    attributes: (ids) => ({
      show: { source_port: ids.second, direction: 'BOTH', vlan_filter: '9,18-27', status: 'ACTIVE' },
    }),
    updated: { show: { name: 'renamed' } },
  },
  {
    type: 'OS::Neutron::L2Gateway',
    cloud: 'admin',
    properties: { name: unique('rack'), devices: [device('top', { name: 'eth0', segmentation_id: [100] })] },
    update: { name: unique('row'), devices: [device('top', { name: 'eth1', segmentation_id: [200] })] },
    replace: { devices: [device('bottom', { name: 'eth1', segmentation_id: [] })] },
    attributes: {
      show: { name: unique('rack'), devices: [device('top', { name: 'eth0', segmentation_id: ['100'] })] },
    },
    updated: { show: { name: unique('row'), devices: [device('top', { name: 'eth1', segmentation_id: ['200'] })] } },
  },
  {
    type: 'OS::Neutron::L2GatewayConnection',
    cloud: 'admin',
    base,
    around: {
      gateway: resource('Neutron::L2Gateway', { name: unique('bridge'), devices: [device('top', { name: 'eth0' })] }),
    },
    properties: { l2_gateway_id: ref('gateway'), network_id: param('net'), segmentation_id: 100 },
    replace: { segmentation_id: 101 },
    without: { update: 'Neutron cannot change a connection' },
    attributes: (ids) => ({ show: { l2_gateway_id: ids.gateway, network_id: ids.net, segmentation_id: 100 } }),
  },
]
