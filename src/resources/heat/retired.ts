/** What to use in place of each type that Heat has deprecated, hidden or dropped. */
const RETIRED: ReadonlyMap<string, string> = new Map(
  Object.entries({
    'OS::Heat::SoftwareDeployments': 'OS::Heat::SoftwareDeploymentGroup',
    'OS::Heat::StructuredDeployments': 'OS::Heat::StructuredDeploymentGroup',
    'OS::Heat::HARestarter': 'drift correction or the mark-unhealthy annotation',
    'OS::Heat::CWLiteAlarm': 'an OS::Aodh alarm',
    'AWS::CloudWatch::Alarm': 'an OS::Aodh alarm',
    'OS::Ceilometer::*': 'an OS::Aodh alarm',
    'OS::Aodh::Alarm': 'a Gnocchi alarm',
    'OS::Aodh::CombinationAlarm': 'OS::Aodh::CompositeAlarm',
    'OS::Nova::FloatingIP': 'OS::Neutron::FloatingIP',
    'OS::Nova::FloatingIPAssociation': 'OS::Neutron::FloatingIPAssociation',
    'OS::Neutron::RouterGateway': 'the external_gateway_info of OS::Neutron::Router',
    'OS::Neutron::LoadBalancer': 'OS::Octavia::LoadBalancer',
    'OS::Neutron::Pool': 'OS::Octavia::Pool',
    'OS::Neutron::PoolMember': 'OS::Octavia::PoolMember',
    'OS::Neutron::HealthMonitor': 'OS::Octavia::HealthMonitor',
    'OS::Neutron::LBaaS::*': 'the OS::Octavia types',
    'OS::Designate::Domain': 'OS::Designate::Zone',
    'OS::Designate::Record': 'OS::Designate::RecordSet',
    'OS::Glance::Image': 'OS::Glance::WebImage',
    'OS::Magnum::Bay': 'OS::Magnum::Cluster',
    'OS::Magnum::BayModel': 'OS::Magnum::ClusterTemplate',
  }),
)

/** Undefined unless Heat has retired the type. */
export function successorOf(type: string): string | undefined {
  return RETIRED.get(type) ?? RETIRED.get(type.replace(/\w+$/, '*'))
}
