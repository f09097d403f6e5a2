/** By type and then by reason: the facts (`path aspect`) in which a schema differs from Heat's. */
export const DIFFERENCES: Readonly<Record<string, Readonly<Record<string, readonly string[]>>>> = {
  'OS::Nova::Server': {
    'Added to Heat after 19': [
      'block_device_mapping_v2.*.volume_type custom_constraint',
      'block_device_mapping_v2.*.volume_type required',
      'block_device_mapping_v2.*.volume_type type',
    ],
  },
}
