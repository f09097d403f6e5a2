/** By type and then by reason: the facts (`path aspect`) in which a schema differs from Heat's. */
export const DIFFERENCES: Readonly<Record<string, Readonly<Record<string, readonly string[]>>>> = {
  'OS::Heat::SoftwareComponent': {
    'Heat implements it, but leaves it out of the schema': ['configs attribute'],
  },
  'OS::Neutron::Port': {
    'Heat leaves the items untyped, and looks their names up in code': [
      'security_groups.* required',
      'security_groups.* type',
    ],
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
}
