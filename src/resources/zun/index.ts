import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { container } from './container.ts'

/** Application containers. */
export const zunService: ServiceDescriptor = {
  endpoint: {
    name: 'container',
    title: 'Zun',
    types: ['application-container', 'container'],
    version: 'v1',
    microversions: { newest: '1.36', name: 'container' },
    usually: { singular: undefined },
    notFound: { formats: [], alwaysJson: true },
  },
  types: [container],
}
