import { flavor } from './flavor.ts'
import { novaFloatingIp, novaFloatingIpAssociation } from './floating-ip.ts'
import { hostAggregate } from './host-aggregate.ts'
import { keyPair } from './key-pair/key-pair.ts'
import { quota } from './quota.ts'
import { server } from './server/server.ts'
import { serverGroup } from './server-group.ts'
import { GONE_STATUSES } from '../clients/nova.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { lookups } from './lookups.ts'

/** Servers. */
export const novaService: ServiceDescriptor = {
  endpoint: {
    name: 'compute',
    title: 'Nova',
    types: ['compute'],
    version: 'v2.1',
    microversions: { newest: '2.93', name: 'compute', legacyHeader: 'x-openstack-nova-api-version' },
    collections: {
      servers: { batch: 'scan', detail: 'detail', gone: GONE_STATUSES },
      'os-hypervisors/detail': { plural: 'hypervisors' },
      'os-server-groups': { batch: 'scan' },
    },
    notFound: { formats: ['named-fault'], alwaysJson: true },
  },
  skipEndpointCheck: true,
  types: [flavor, hostAggregate, keyPair, novaFloatingIp, novaFloatingIpAssociation, quota, server, serverGroup],
  lookups,
}
