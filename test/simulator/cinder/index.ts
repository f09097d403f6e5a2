import { namedFault, ok, type Service } from '../service.ts'
import { copyRoutes } from './copies.ts'
import { requireType, VOLUME_TYPE, volumeRoutes } from './volumes.ts'

export const cinder: Service = {
  name: 'volume',
  version: 'v3',
  microversions: { major: 3, min: 0, max: 70 },
  routes: {
    ...volumeRoutes,
    ...copyRoutes,
    'GET types': () => ok({ volume_types: [VOLUME_TYPE] }),
    'GET types/:': (_, id) => ok({ volume_type: requireType(id) }),
    'GET messages': () => ok({ messages: [] }),
  },
  errorBody: namedFault,
}
