import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { host } from './host.ts'
import { lease } from './lease.ts'

const notRun = "The lab has no Blazar. It is written from Blazar's source, and tested against the simulator."

/** Reservations of hosts and of room for servers. */
export const blazarService: ServiceDescriptor = {
  endpoint: {
    name: 'reservation',
    title: 'Blazar',
    types: ['reservation'],
    version: 'v1',
    notFound: { formats: [], alwaysJson: true },
  },
  types: [host, lease].map((type) => ({ ...type, notRun })),
  lookups: {
    'blazar.reservation': { noun: 'lease', service: 'reservation', collection: 'leases', types: ['OS::Blazar::Lease'] },
  },
}
