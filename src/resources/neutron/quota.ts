import { feature } from '../cloud/features.ts'
import { limit, quotaResource } from '../rest/quota.ts'
import { requireExtension } from './common/extensions.ts'

export const quota = quotaResource('OS::Neutron::Quota', {
  summary: "Limits on a project's networking. For administrators.",
  service: 'network',
  collection: 'quotas',
  item: 'quota',
  defaults: (project) => ['quotas', project, 'default'],
  needs: [feature('network', 'quotas')],
  check: (context) => requireExtension(context, 'quotas'),
  limits: {
    floatingip: limit('floating IPs'),
    network: limit('networks'),
    port: limit('ports'),
    rbac_policy: limit('RBAC policies'),
    router: limit('routers'),
    security_group: limit('security groups'),
    security_group_rule: limit('security group rules'),
    subnet: limit('subnets'),
    subnetpool: limit('subnet pools'),
  },
})
