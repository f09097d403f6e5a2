import { namedFault, type Service } from '../service.ts'
import { copyRoutes } from './copies.ts'
import { messageRoutes } from './messages.ts'
import { typeRoutes } from './volume-types.ts'
import { volumeRoutes } from './volumes.ts'

export const cinder: Service = {
  name: 'volume',
  version: 'v3',
  microversions: { major: 3, min: 0, max: 70, newerMax: 71 },
  routes: {
    ...volumeRoutes,
    ...copyRoutes,
    ...typeRoutes,
    ...messageRoutes,
  },
  errorBody: namedFault,
}
