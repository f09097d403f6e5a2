import { containerTypes } from './containers.ts'
import { order } from './order.ts'
import { secret } from './secret.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'

/** Secrets and keys. */
export const barbicanService: ServiceDescriptor = {
  endpoint: {
    name: 'key-manager',
    title: 'Barbican',
    types: ['key-manager'],
    version: 'v1',
    usually: { singular: undefined },
    notFound: { formats: ['pecan'] },
  },
  types: [secret, order, ...containerTypes],
  lookups: {
    'barbican.secret': {
      noun: 'secret',
      service: 'key-manager',
      collection: 'secrets',
      types: [secret.name],
      byUrl: true,
    },
    'barbican.container': {
      noun: 'secret container',
      service: 'key-manager',
      collection: 'containers',
      types: containerTypes.map(({ name }) => name),
      byUrl: true,
    },
  },
}
