interface Refusal {
  /** The first thing that validation says. */
  readonly says: string
  readonly templates: readonly string[]
}

const onap = (...names: string[]) => names.map((name) => `onap+demo/heat/${name}.yaml`)
const magnum = (...names: string[]) => names.map((name) => `openstack+magnum/magnum/drivers/${name}.yaml`)
const samples = (...names: string[]) => names.map((name) => `openstack+heat-templates/hot/${name}.yaml`)
const vmx = (...names: string[]) => names.map((name) => `Juniper+vmx-heat-templates/openstack/${name}.yaml`)

/**
 * Templates that Heat's template-validate accepts and we refuse, by the reason why Heat cannot create them. Heat 19
 * refused each of them, or its failing resource, for that reason in a preview or a create.
 */
export const STRICTER: Readonly<Record<string, Refusal>> = {
  'The environment has an instruction where an address belongs, and Heat checks property values at create': {
    says: 'is not an IP address',
    templates: onap(
      ...['vLB', 'vLBMS', 'vLB_HPA'].flatMap((folder) => [`${folder}/base_vlb`, `${folder}/dnsscaling`]),
      ...['vdns', 'vlb', 'vpkg'].map((name) => `vLB_CDS/${name}`),
    ),
  },
  'The environment has an instruction where a vNIC type belongs': {
    says: '"normal or direct" is not one of',
    templates: onap(
      'vFW_HPA/vFW/base_vfw',
      'vFW_HPA/vFWCL/vFWSNK/base_vfw',
      'vFW_HPA/vFWCL/vPKG/base_vpkg',
      'vFW_HPA/vFW_SRIOV_NIC/base_vfw',
      'vLB_HPA/vLB_SRIOV_NIC/base_vlb',
    ),
  },
  "The environment's value breaks the parameter's own pattern, which Heat checks at create": {
    says: '"ID_OF_FLOATING_IP_GOES_HERE" does not match the pattern',
    templates: ['syseleven+heat-examples/single-server-with-existing-floating-ip/example.yaml'],
  },
  "A nested template's default expiry date has passed": {
    says: '"2017-12-28T19:14:44.180394" is not in the future',
    templates: samples('barbican/container_generic'),
  },
  "A StructuredConfig's config is a list": {
    says: 'config: expected a map, not a list',
    templates: samples('software-config/example-templates/example-chef-template'),
  },
  'A nested template is not given a parameter that has no default': {
    says: '" is required by ',
    templates: magnum(
      'k8s_coreos_v1/templates/kubecluster',
      'mesos_ubuntu_v1/templates/mesoscluster',
      'swarm_fedora_atomic_v1/templates/cluster',
      'swarm_fedora_atomic_v2/templates/swarmcluster',
    ),
  },
  "A nested template needs Contrail's plug-in": {
    says: 'unknown resource type "OS::Contrail',
    templates: vmx('1vmx_contrail', '1vmx_contrailv2', 'vmx-topologies/contrail-topologies/1vmx_contrail_sriov'),
  },
  "No environment defines the type of a group's members": {
    says: 'unknown resource type',
    templates: [
      'ktenzer+openstack-heat-templates/autoscale/autoscale.yaml',
      'openstack+heat-tempest-plugin/heat_tempest_plugin/tests/scenario/templates/octavia_lbaas.yaml',
    ],
  },
  'A nested template needs a service that the lab lacks: LBaaS v1': {
    says: 'but this operator does not',
    templates: ['redhat-openstack+openshift-on-openstack/openshift.yaml'],
  },
}

/** Templates that Heat refused for want of a service, and that need only what the operator has. */
export const SERVED: Readonly<Record<string, readonly string[]>> = {
  'Octavia serves OS::Neutron::LBaaS::*': [
    'syseleven+heat-examples/autoscaling/clustersetup.yaml',
    'syseleven+heat-examples/lbaas/lbstack.yaml',
  ],
  'Only the cloud can tell whether it has Blazar, Magnum, Trove or Zun': [
    'NeCTAR-RC+heat-templates/trove_database.yaml',
    ...samples('blazar/blazar_host', 'blazar/blazar_lease', 'magnum/create_coe_cluster', 'zun/webapp'),
  ],
  'Only the cloud can tell whether it has Mistral': samples('mistral/templates/stack_restarter', 'mistral_external'),
  "Only the cloud can tell whether it has Cinder's backup service": [
    'openstack+heat-tempest-plugin/heat_tempest_plugin/tests/scenario/templates/test_volumes_delete_snapshot.yaml',
  ],
}
