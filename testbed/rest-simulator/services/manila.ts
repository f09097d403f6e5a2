import { randomUUID } from 'node:crypto'
import { accepted, ok, refuse } from '../../simulator/service.ts'
import { actionIn, changeLink, mapRoutes } from '../common-routes.ts'
import type { ServiceRules } from '../rules.ts'

const RULES = 'shares/:/access'

export const manila: ServiceRules = {
  collections: {
    shares: {
      ready: { status: 'available' },
      updated: ({ display_name, display_description, ...fields }) => ({
        ...fields,
        ...(display_name !== undefined && { name: display_name }),
        ...(display_description !== undefined && { description: display_description }),
      }),
    },
    types: { unique: ['name'], seeded: [{ id: randomUUID(), name: 'default', extra_specs: {} }] },
    'security-services': {
      derived: ({ id }, { store }) => ({ share_network_id: store.linked('security service', id)[0] }),
    },
  },
  routes: {
    ...mapRoutes('shares', 'metadata', 'metadata'),
    ...mapRoutes('types', 'extra_specs', 'extra_specs'),
    'GET shares/:/export_locations': () => ok({ export_locations: [] }),
    'GET share-access-rules': ({ store, query }) =>
      ok({ access_list: store.list('share', RULES.replace(':', query.get('share_id')!)).map(({ fields }) => fields) }),
    'POST shares/:/action'(call, share) {
      const [{ store }, [action, rule], path] = [call, actionIn(call), RULES.replace(':', share)]
      store.require('share', 'shares', share)
      if (action === 'deny_access') store.remove(store.require('share', path, rule.access_id))
      else if (store.list('share', path).some(({ fields }) => fields.access_to === rule.access_to))
        refuse(400, 'The rule exists.')
      else {
        const id = randomUUID()
        store.add({ service: 'share', path, id, fields: { ...rule, id, state: 'active' } })
      }
      return accepted()
    },
    'POST share-networks/:/action'(call, id) {
      const [action, { security_service_id: service }] = actionIn(call)
      call.store.require('share', 'share-networks', id)
      return changeLink(call, action === 'add_security_service', 'security service', service, id)
    },
  },
}
