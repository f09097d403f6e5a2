/** By type and then by reason: the facts (`path aspect`) in which a schema differs from Heat's. */
export const DIFFERENCES: Readonly<Record<string, Readonly<Record<string, readonly string[]>>>> = {
  'OS::Designate::Zone': {
    'Added to Heat after 19': ['attributes change', 'attributes required', 'attributes type'],
  },
  'OS::Designate::RecordSet': {
    'CAA, CERT and NAPTR were added to Heat after 19': ['type allowed_values'],
  },
  'OS::Octavia::AvailabilityZone': {
    'The name is the id, and Octavia cannot change it': ['name change'],
  },
  'OS::Swift::Container': {
    'Replacing a container under its own name would destroy its objects; one without a name is still replaced': [
      'X-Account-Meta change',
      'X-Container-Meta change',
      'X-Container-Read change',
      'X-Container-Write change',
    ],
    'It is set so that the existing container can be deleted': ['PurgeOnDelete change'],
  },
  'OS::Heat::SoftwareComponent': {
    'Heat implements it, but leaves it out of the schema': ['configs attribute'],
  },
  'OS::Ironic::Port': {
    'Ironic 21 fails to move a port to another node, so the port is replaced': ['node change'],
  },
  'OS::Neutron::MeteringRule': {
    'Heat spells this boolean as the text False': ['excluded default'],
  },
  'OS::Neutron::Port': {
    'Heat leaves the items untyped, and looks their names up in code': [
      'security_groups.* required',
      'security_groups.* type',
    ],
  },
  'OS::Neutron::ProviderNet': {
    'Added to Heat after 19': ['tenant_id change', 'tenant_id required', 'tenant_id type'],
  },
  'OS::Neutron::Router': {
    'Added to Heat after 19': ['tenant_id change', 'tenant_id required', 'tenant_id type'],
  },
  'OS::Neutron::SecurityGroup': {
    'Added to Heat after 19': [
      'rules.*.description required',
      'rules.*.description type',
      'stateful change',
      'stateful required',
      'stateful type',
    ],
  },
  'OS::Nova::Server': {
    'Added to Heat after 19': [
      'block_device_mapping_v2.*.volume_type custom_constraint',
      'block_device_mapping_v2.*.volume_type required',
      'block_device_mapping_v2.*.volume_type type',
    ],
  },
  'OS::Zun::Container': {
    'Heat leaves the items untyped, and Zun looks their names up': [
      'security_groups.* required',
      'security_groups.* type',
    ],
  },
}
