import { groupRoleAssignment, userRoleAssignment } from './grants.ts'
import { group, role, user } from './users.ts'
import { endpoint, region, service } from './service-catalog.ts'
import { domain, project } from './projects.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { lookups } from './lookups.ts'
import { KEYSTONE } from '../../openstack/session/services.ts'

/** Projects, users and the service catalog. */
export const keystoneService: ServiceDescriptor = {
  endpoint: KEYSTONE,
  skipEndpointCheck: true,
  types: [domain, endpoint, group, groupRoleAssignment, project, region, role, service, user, userRoleAssignment],
  lookups,
}
