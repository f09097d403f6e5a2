import { retiredImage, webImage } from './images.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'

/** Images. */
export const glanceService: ServiceDescriptor = {
  endpoint: {
    name: 'image',
    title: 'Glance',
    types: ['image'],
    version: 'v2',
    usually: { singular: undefined, gone: ['deleted', 'pending_delete'] },
    notFound: { formats: ['webob'] },
  },
  types: [retiredImage, webImage],
  lookups: {
    'glance.image': {
      noun: 'image',
      service: 'image',
      collection: 'images',
      types: ['OS::Glance::Image', 'OS::Glance::WebImage'],
      // Glance reads what comes before a colon as an operator.
      filter: (name) => ({ name: name.includes(':') ? `eq:${name}` : name }),
      anyCase: true,
      rarelyChanges: true,
    },
  },
}
