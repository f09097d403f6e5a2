import { container } from './container.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'

/** Object storage. */
export const swiftService: ServiceDescriptor = {
  endpoint: {
    name: 'object-store',
    title: 'Swift',
    types: ['object-store'],
    version: 'v1',
    verbatim: true,
  },
  types: [container],
}
