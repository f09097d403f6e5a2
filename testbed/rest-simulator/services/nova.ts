import { randomInt } from 'node:crypto'
import { ok } from '../../simulator/service.ts'
import { actionIn, changeLink, mapRoutes, quotaRoutes } from '../common-routes.ts'
import type { ServiceRules } from '../rules.ts'

export const nova: ServiceRules = {
  collections: {
    flavors: { unique: ['name'] },
    'os-aggregates': {
      unique: ['name'],
      created: () => ({ id: randomInt(1e9), metadata: {} }),
      derived: ({ id }, { store }) => ({ hosts: store.linked('aggregate host', id) }),
    },
  },
  routes: {
    ...quotaRoutes('OS::Nova::Quota', 'os-quota-sets', 'quota_set', 'defaults'),
    ...mapRoutes('flavors', 'os-extra_specs', 'extra_specs'),
    'GET os-hypervisors/detail': () => ok({ hypervisors: [{ hypervisor_hostname: 'lab', service: { host: 'lab' } }] }),
    'GET flavors/:/os-flavor-access': ({ store }, id) =>
      ok({ flavor_access: store.linked('flavor access', id).map((tenant_id) => ({ tenant_id })) }),
    'POST flavors/:/action'(call, id) {
      const [action, { tenant }] = actionIn(call)
      call.store.require('compute', 'flavors', id)
      return changeLink(call, action === 'addTenantAccess', 'flavor access', id, tenant)
    },
    'POST os-aggregates/:/action'(call, id) {
      const [action, { host, metadata }] = actionIn(call)
      const { fields } = call.store.require('compute', 'os-aggregates', id)
      if (action !== 'set_metadata') return changeLink(call, action === 'add_host', 'aggregate host', id, host)
      const entries = Object.entries({ ...fields.metadata, ...metadata })
      fields.metadata = Object.fromEntries(entries.filter(([, value]) => value !== null))
      return ok({ aggregate: fields })
    },
  },
}
