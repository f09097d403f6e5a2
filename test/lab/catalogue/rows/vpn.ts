import type { Resources, Row } from '../row.ts'
import { param, ref, resource, ROUTED } from '../shorthand.ts'

const policies = { ike: resource('Neutron::IKEPolicy'), ipsec: resource('Neutron::IPsecPolicy') }
const service = { router: param('router'), subnet: param('subnet') }
const tunnel = { peer_address: '192.0.2.7', peer_id: 'branch', peer_cidrs: ['10.9.0.0/24'], psk: 'open sesame' }

function connectionTo(vpnservice: string) {
  return { ...tunnel, ikepolicy_id: ref('ike'), ipsecpolicy_id: ref('ipsec'), vpnservice_id: ref(vpnservice) }
}

const base: Resources = {
  ...ROUTED,
  second: resource('Neutron::Subnet', { network: ref('net'), cidr: '10.72.0.0/24' }),
  joined: resource('Neutron::RouterInterface', { router: ref('router'), subnet: ref('second') }),
}
const around = { ...policies, service: resource('Neutron::VPNService', service) }
const description = 'A long story. '.repeat(17).trim()

export const rows: Row[] = [
  {
    type: 'OS::Neutron::IKEPolicy',
    properties: { description: 'Phase 1', auth_algorithm: 'sha256', lifetime: { value: 600 } },
    update: { description: 'Stronger', encryption_algorithm: 'aes-256', ike_version: 'v2', lifetime: undefined },
    without: { replace: 'The one property that would replace it has a single value' },
    attributes: { description: 'Phase 1', auth_algorithm: 'sha256', lifetime: { units: 'seconds', value: 600 } },
    updated: { description: 'Stronger', encryption_algorithm: 'aes-256', ike_version: 'v2', lifetime: { value: 3600 } },
  },
  {
    type: 'OS::Neutron::IPsecPolicy',
    properties: { encapsulation_mode: 'transport', pfs: 'group14' },
    update: { name: 'renamed', description: 'Phase 2' },
    replace: { transform_protocol: 'ah' },
    attributes: { encapsulation_mode: 'transport', pfs: 'group14', transform_protocol: 'esp' },
    updated: { name: 'renamed', description: 'Phase 2' },
  },
  {
    type: 'OS::Neutron::VPNService',
    base,
    around: { ...policies, connection: resource('Neutron::IPsecSiteConnection', connectionTo('subject')) },
    properties: service,
    update: { name: 'renamed', description: 'Head office' },
    replace: { subnet: param('second') },
    attributes: (ids) => ({ router_id: ids.router, subnet_id: ids.subnet, status: 'ACTIVE' }),
    updated: { name: 'renamed', description: 'Head office' },
  },
  {
    type: 'OS::Neutron::VPNService',
    title: 'has no room for a marker, and no connection',
    base,
    properties: { router_id: param('router'), subnet_id: param('subnet'), description },
    replace: { subnet_id: param('second') },
    without: { update: 'Neutron does not change a service that has had no connection' },
    attributes: { description, status: 'PENDING_CREATE' },
  },
  {
    type: 'OS::Neutron::IPsecSiteConnection',
    base,
    around,
    properties: { ...connectionTo('service'), dpd: { actions: 'restart' }, mtu: 1400 },
    update: { name: 'renamed', admin_state_up: false },
    replace: { psk: 'another key' },
    attributes: {
      ...tunnel,
      dpd: { action: 'restart', interval: 30, timeout: 120 },
      mtu: 1400,
      status: 'ACTIVE',
      show: { psk: '******' },
    },
    updated: { name: 'renamed', admin_state_up: false },
  },
  {
    type: 'OS::Neutron::IPsecSiteConnection',
    title: 'has no room for a marker, and is down',
    base,
    around,
    properties: { ...connectionTo('service'), description, admin_state_up: false },
    attributes: { description, status: 'DOWN' },
    without: { update: 'The other row has it', replace: 'The other row has it' },
  },
]
