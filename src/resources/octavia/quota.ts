import { limit, quotaResource } from '../rest/quota.ts'

export const quota = quotaResource('OS::Octavia::Quota', {
  summary: "A project's load balancing limits. For administrators.",
  service: 'load-balancer',
  collection: 'lbaas/quotas',
  item: 'quota',
  // Octavia takes two spellings of two limits, and answers in these.
  limits: {
    loadbalancer: limit('load balancers').sentAs('load_balancer'),
    listener: limit('listeners'),
    pool: limit('pools'),
    member: limit('pool members'),
    healthmonitor: limit('health monitors').sentAs('health_monitor'),
  },
  defaults: (project) => ['lbaas', 'quotas', project, 'default'],
})
