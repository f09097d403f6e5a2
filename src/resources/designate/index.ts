import { recordSet } from './record-set.ts'
import { zone } from './zone.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { nameFilter } from '../cloud/lookup-kind.ts'

/** DNS. */
export const designateService: ServiceDescriptor = {
  endpoint: {
    name: 'dns',
    title: 'Designate',
    types: ['dns'],
    version: 'v2',
    usually: { singular: undefined, gone: ['DELETED'] },
    notFound: { formats: ['typed-error'] },
  },
  types: [zone, recordSet],
  lookups: {
    'designate.zone': {
      noun: 'DNS zone',
      service: 'dns',
      collection: 'zones',
      types: ['OS::Designate::Zone'],
      filter: nameFilter,
      anyCase: true,
    },
  },
}
