import { namedFault, ok, type Service } from '../service.ts'
import { diskRoutes } from './disks.ts'
import { flavorRoutes } from './flavors.ts'
import { interfaceRoutes } from './interfaces.ts'
import { keyPairRoutes } from './key-pairs.ts'
import { serverGroupRoutes } from './server-groups.ts'
import { serverRoutes } from './servers.ts'

export const nova: Service = {
  name: 'compute',
  version: 'v2.1',
  microversions: { major: 2, min: 1, max: 93, newerMax: 104 },
  routes: {
    ...serverRoutes,
    ...interfaceRoutes,
    ...diskRoutes,
    ...flavorRoutes,
    ...keyPairRoutes,
    ...serverGroupRoutes,
    'GET os-availability-zone': () =>
      ok({ availabilityZoneInfo: [{ zoneName: 'nova', zoneState: { available: true }, hosts: null }] }),
  },
  errorBody: namedFault,
}
