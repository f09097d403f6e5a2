import type { LookupKind } from '../cloud/lookup-kind.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { port } from './port.ts'

/** Ironic's lists have no filter by name. */
function kind(noun: string, collection: string): LookupKind {
  return { noun, service: 'baremetal', collection, normalize: ({ uuid, name }) => ({ id: uuid, name }) }
}

/** Bare metal. */
export const ironicService: ServiceDescriptor = {
  endpoint: {
    name: 'baremetal',
    title: 'Ironic',
    types: ['baremetal', 'bare-metal'],
    version: 'v1',
    // 1.90 adds the keys of OVN's VTEP switches to `local_link_connection`.
    microversions: { newest: '1.90', name: 'baremetal', legacyHeader: 'x-openstack-ironic-api-version' },
    usually: { singular: undefined },
    notFound: { formats: ['encoded-wsme'], alwaysJson: true },
  },
  types: [port],
  lookups: {
    'ironic.node': kind('bare metal node', 'nodes'),
    'ironic.portgroup': kind('port group', 'portgroups'),
  },
}
