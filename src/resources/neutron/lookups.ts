import { type LookupKind, nameFilter } from '../cloud/lookup-kind.ts'

function kind(noun: string, collection: string, rest: Partial<LookupKind> = {}): LookupKind {
  return { noun, service: 'network', collection, filter: nameFilter, anyCase: true, ...rest }
}

/** For a property that Heat leaves unchecked. */
function unchecked(noun: string, collection: string, type: string, extension: string): LookupKind {
  return kind(noun, collection, { types: [`OS::Neutron::${type}`], extension, propertiesOnly: true })
}

const network = kind('network', 'networks', {
  types: ['OS::Neutron::Net', 'OS::Neutron::ProviderNet', 'AWS::EC2::VPC'],
})

export const lookups: Readonly<Record<string, LookupKind>> = {
  'neutron.network': network,
  'nova.network': network,
  'neutron.subnet': kind('subnet', 'subnets', { types: ['OS::Neutron::Subnet', 'AWS::EC2::Subnet'] }),
  'neutron.port': kind('port', 'ports', { types: ['OS::Neutron::Port', 'AWS::EC2::NetworkInterface'] }),
  'neutron.router': kind('router', 'routers', { types: ['OS::Neutron::Router', 'AWS::EC2::RouteTable'] }),
  'neutron.security_group': kind('security group', 'security-groups', {
    types: ['OS::Neutron::SecurityGroup', 'AWS::EC2::SecurityGroup'],
    preferOwn: true,
    anyCase: false,
  }),
  'neutron.floatingip': kind('floating IP', 'floatingips', {
    types: ['OS::Neutron::FloatingIP', 'OS::Nova::FloatingIP', 'AWS::EC2::EIP'],
    propertiesOnly: true,
    filter: (text) => (text.includes('.') ? { floating_ip_address: text } : { id: text }),
    normalize: ({ id, floating_ip_address }) => ({ id, name: floating_ip_address }),
  }),
  'neutron.subnetpool': kind('subnet pool', 'subnetpools', { types: ['OS::Neutron::SubnetPool'] }),
  'neutron.address_scope': kind('address scope', 'address-scopes', {
    types: ['OS::Neutron::AddressScope'],
    extension: 'address-scope',
  }),
  'neutron.qos_policy': kind('QoS policy', 'qos/policies', { types: ['OS::Neutron::QoSPolicy'], extension: 'qos' }),
  'neutron.segment': kind('segment', 'segments', { types: ['OS::Neutron::Segment'], extension: 'segment' }),
  'neutron.port_pair': kind('port pair', 'sfc/port_pairs', { extension: 'sfc' }),
  'neutron.port_pair_group': kind('port pair group', 'sfc/port_pair_groups', { extension: 'sfc' }),
  'neutron.flow_classifier': kind('flow classifier', 'sfc/flow_classifiers', { extension: 'flow_classifier' }),
  'neutron.taas.tap_service': kind('tap service', 'taas/tap_services', {
    types: ['OS::Neutron::TaaS::TapService'],
    extension: 'taas',
  }),
  'neutron.taas.tap_flow': kind('tap flow', 'taas/tap_flows', {
    types: ['OS::Neutron::TaaS::TapFlow'],
    extension: 'taas',
  }),
  'neutron.vpn.ikepolicy': unchecked('IKE policy', 'vpn/ikepolicies', 'IKEPolicy', 'vpnaas'),
  'neutron.vpn.ipsecpolicy': unchecked('IPsec policy', 'vpn/ipsecpolicies', 'IPsecPolicy', 'vpnaas'),
  'neutron.vpn.vpnservice': unchecked('VPN service', 'vpn/vpnservices', 'VPNService', 'vpnaas'),
  'neutron.metering_label': unchecked('metering label', 'metering/metering-labels', 'MeteringLabel', 'metering'),
  'neutron.l2_gateway': unchecked('L2 gateway', 'l2-gateways', 'L2Gateway', 'l2-gateway'),
}
