import { securityService } from './security-service.ts'
import { shareNetwork } from './share-network.ts'
import { shareType } from './share-type.ts'
import { share } from './share.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { lookups } from './lookups.ts'

/** Shared file systems. */
export const manilaService: ServiceDescriptor = {
  endpoint: {
    name: 'share',
    title: 'Manila',
    types: ['sharev2', 'shared-file-system'],
    version: 'v2',
    projectUntil: '2.60',
    microversions: { newest: '2.73', name: 'shared-file-system', legacyHeader: 'x-openstack-manila-api-version' },
    usually: { detail: 'detail' },
    collections: {
      // Only an administrator still sees a share whose deletion the cloud has deferred, and retries by itself.
      shares: { batch: 'scan', gone: ['deleted', 'deferred_deleting', 'error_deferred_deleting'] },
      types: { singular: 'share_type', plural: 'share_types', detail: undefined },
    },
    notFound: { formats: ['named-fault'], alwaysJson: true },
  },
  types: [share, shareNetwork, shareType, securityService],
  lookups,
}
