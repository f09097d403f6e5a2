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

export const octaviaTypes = [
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
]
