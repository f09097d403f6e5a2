import { actionRoutes } from './actions.ts'
import { listRoutes } from './list.ts'
import { readRoutes } from './read.ts'
import { referenceRoutes } from './reference.ts'
import { resourceRoutes } from './resources.ts'
import type { Route } from './route.ts'
import { snapshotRoutes } from './snapshots.ts'
import { softwareRoutes } from './software.ts'
import { writeRoutes } from './write.ts'

/** Every route of Heat's v1 API. */
export const ROUTES: readonly Route[] = [
  ...listRoutes,
  ...readRoutes,
  ...writeRoutes,
  ...actionRoutes,
  ...resourceRoutes,
  ...snapshotRoutes,
  ...softwareRoutes,
  ...referenceRoutes,
]
