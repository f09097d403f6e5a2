const NETWORKS = ['OS::Neutron::Net', 'OS::Neutron::ProviderNet', 'AWS::EC2::VPC']

function loadBalancing(kind: string, type: string): [string, string[]][] {
  const types = [`OS::Octavia::${type}`, `OS::Neutron::LBaaS::${type}`]
  return [`octavia.${kind}`, `neutron.lbaas.${kind}`].map((name) => [name, types])
}

/** For each kind of look-up, the resource types whose objects it can find. */
export const TYPES_BY_LOOKUP: ReadonlyMap<string, readonly string[]> = new Map([
  ['nova.flavor', ['OS::Nova::Flavor']],
  ['nova.keypair', ['OS::Nova::KeyPair']],
  ['nova.server', ['OS::Nova::Server', 'AWS::EC2::Instance']],
  ['nova.network', NETWORKS],
  ['glance.image', ['OS::Glance::Image', 'OS::Glance::WebImage']],
  ['neutron.network', NETWORKS],
  ['neutron.subnet', ['OS::Neutron::Subnet', 'AWS::EC2::Subnet']],
  ['neutron.port', ['OS::Neutron::Port', 'AWS::EC2::NetworkInterface']],
  ['neutron.router', ['OS::Neutron::Router', 'AWS::EC2::RouteTable']],
  ['neutron.security_group', ['OS::Neutron::SecurityGroup', 'AWS::EC2::SecurityGroup']],
  ['neutron.floatingip', ['OS::Neutron::FloatingIP', 'OS::Nova::FloatingIP', 'AWS::EC2::EIP']],
  ['neutron.subnetpool', ['OS::Neutron::SubnetPool']],
  ['neutron.address_scope', ['OS::Neutron::AddressScope']],
  ['neutron.qos_policy', ['OS::Neutron::QoSPolicy']],
  ['neutron.segment', ['OS::Neutron::Segment']],
  ['cinder.volume', ['OS::Cinder::Volume', 'AWS::EC2::Volume']],
  ['cinder.vtype', ['OS::Cinder::VolumeType']],
  ['cinder.qos_specs', ['OS::Cinder::QoSSpecs']],
  ...loadBalancing('loadbalancer', 'LoadBalancer'),
  ...loadBalancing('listener', 'Listener'),
  ...loadBalancing('pool', 'Pool'),
  ['octavia.l7policy', ['OS::Octavia::L7Policy', 'OS::Neutron::LBaaS::L7Policy']],
  ['octavia.flavor', ['OS::Octavia::Flavor']],
  ['octavia.flavorprofile', ['OS::Octavia::FlavorProfile']],
  ['octavia.availabilityzone', ['OS::Octavia::AvailabilityZone']],
  ['octavia.availabilityzoneprofile', ['OS::Octavia::AvailabilityZoneProfile']],
  ['designate.zone', ['OS::Designate::Zone']],
  ['barbican.secret', ['OS::Barbican::Secret']],
  ['barbican.container', ['Generic', 'Certificate', 'RSA'].map((kind) => `OS::Barbican::${kind}Container`)],
  ['manila.share_network', ['OS::Manila::ShareNetwork']],
  ['manila.share_type', ['OS::Manila::ShareType']],
  ['manila.security_service', ['OS::Manila::SecurityService']],
  ...['User', 'Project', 'Role', 'Group', 'Domain', 'Service', 'Region'].map((type): [string, string[]] => [
    `keystone.${type.toLowerCase()}`,
    [`OS::Keystone::${type}`],
  ]),
])

export function servesLookup(type: string, kind: string): boolean {
  return TYPES_BY_LOOKUP.get(kind)?.includes(type) === true
}
