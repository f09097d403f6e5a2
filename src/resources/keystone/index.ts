import type { ResourceType } from '../../engine/resource/resource-type.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { groupRoleAssignment, userRoleAssignment } from './grants.ts'
import { group, role, user } from './users.ts'
import { endpoint, region, service } from './service-catalog.ts'
import { domain, project } from './projects.ts'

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
