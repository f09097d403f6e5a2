import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { cluster } from './cluster.ts'
import { instance } from './instance.ts'

/** Database servers. */
export const troveService: ServiceDescriptor = {
  endpoint: {
    name: 'database',
    title: 'Trove',
    types: ['database'],
    version: 'v1.0',
    notFound: { formats: ['named-fault'], alwaysJson: true },
  },
  types: [instance, cluster],
  lookups: {
    'trove.flavor': {
      noun: 'flavor',
      service: 'database',
      collection: 'flavors',
      types: ['OS::Nova::Flavor'],
      // `id` is a number, or null for a flavor whose id is not one.
      normalize: ({ str_id, name }) => ({ id: str_id, name }),
    },
  },
}
