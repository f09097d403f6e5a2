import { ok } from '../../simulator/service.ts'
import { quotaRoutes } from '../common-routes.ts'
import type { ServiceRules } from '../rules.ts'
import type { Fields } from '../store.ts'

const inBalancer = ({ loadbalancer_id: id }: Fields): Fields => ({ loadbalancers: id ? [{ id }] : [] })

export const octavia: ServiceRules = {
  collections: {
    // Octavia's own port is not in the census, and goes with the load balancer.
    'lbaas/loadbalancers': { created: ({ id }) => ({ vip_port_id: id, vip_port: { security_groups: [] } }) },
    'lbaas/listeners': { unique: ['loadbalancer_id', 'protocol_port'], created: inBalancer },
    'lbaas/pools': {
      created(fields, { store }) {
        const listener = store.find('load-balancer', 'lbaas/listeners', fields.listener_id)?.fields
        if (listener) listener.default_pool_id ??= fields.id
        return inBalancer(listener ?? fields)
      },
    },
    'lbaas/pools/:/members': { unique: ['address', 'protocol_port'] },
    'lbaas/healthmonitors': { unique: ['pool_id'] },
    'lbaas/flavors': { unique: ['name'] },
  },
  routes: {
    ...quotaRoutes('OS::Octavia::Quota', 'lbaas/quotas', 'quota', 'default'),
    'GET lbaas/providers': () => ok({ providers: [{ name: 'amphora' }] }),
  },
}
