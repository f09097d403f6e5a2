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
  // Since 2025.1, Neutron refuses a limit below what the project uses, even one that is only being put back.
  retryFields: { force: true },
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
