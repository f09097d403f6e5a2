import { healthMonitorTypes } from './health-monitor.ts'
import { l7PolicyTypes } from './l7-policy.ts'
import { l7RuleTypes } from './l7-rule.ts'
import { listenerTypes } from './listener.ts'
import { loadBalancerTypes } from './load-balancer.ts'
import { availabilityZone, flavor } from './flavors-and-zones.ts'
import { poolMemberTypes } from './pool-member.ts'
import { poolTypes } from './pool.ts'
import { profileTypes } from './profiles.ts'
import { quota } from './quota.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { lookups } from './lookups.ts'

/** Load balancers. */
export const octaviaService: ServiceDescriptor = {
  endpoint: {
    name: 'load-balancer',
    title: 'Octavia',
    types: ['load-balancer'],
    version: 'v2.0',
    collections: {
      'lbaas/availabilityzones': { singular: 'availability_zone', plural: 'availability_zones' },
      'lbaas/availabilityzoneprofiles': { singular: 'availability_zone_profile', plural: 'availability_zone_profiles' },
      members: { batch: 'scan' },
    },
    // Octavia answers in Pecan's format when the parent is missing.
    notFound: { formats: ['wsme', 'pecan'] },
  },
  types: [
    ...loadBalancerTypes,
    ...listenerTypes,
    ...poolTypes,
    ...poolMemberTypes,
    ...healthMonitorTypes,
    ...l7PolicyTypes,
    ...l7RuleTypes,
    ...profileTypes,
    flavor,
    availabilityZone,
    quota,
  ],
  lookups,
}
