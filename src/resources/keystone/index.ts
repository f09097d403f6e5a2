import type { ResourceType } from '../../engine/resource-type.ts'
import type { Cloud } from '../cloud.ts'
import { groupRoleAssignment, userRoleAssignment } from './grants.ts'
import { group, role, user } from './people.ts'
import { endpoint, region, service } from './service-catalog.ts'
import { domain, project } from './tenancy.ts'

export const keystoneTypes: readonly ResourceType<Cloud>[] = [
  domain,
  endpoint,
  group,
  groupRoleAssignment,
  project,
  region,
  role,
  service,
  user,
  userRoleAssignment,
]
