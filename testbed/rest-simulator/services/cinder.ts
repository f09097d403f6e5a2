import { accepted, ok } from '../../simulator/service.ts'
import { actionIn, changeLink, mapRoutes, quotaRoutes } from '../common-routes.ts'
import type { Call, ServiceRules } from '../rules.ts'
import type { Fields } from '../store.ts'

const encryptionOf = ({ store }: Call, type: string) => store.require('volume', `types/${type}/encryption`, type)
const specsOf = ({ store }: Call, id: string): Fields => store.require('volume', 'qos-specs', id).fields

export const cinder: ServiceRules = {
  collections: {
    types: { unique: ['name'], created: (fields) => ({ is_public: fields['os-volume-type-access:is_public'] }) },
    'qos-specs': { unique: ['name'], created: () => ({ consumer: 'back-end', specs: {} }) },
  },
  routes: {
    ...quotaRoutes('OS::Cinder::Quota', 'os-quota-sets', 'quota_set', 'defaults'),
    ...mapRoutes('types', 'extra_specs', 'extra_specs'),
    'GET types/:/os-volume-type-access': ({ store }, id) =>
      ok({ volume_type_access: store.linked('volume type access', id).map((project_id) => ({ project_id })) }),
    'POST types/:/action'(call, id) {
      const [action, { project }] = actionIn(call)
      call.store.require('volume', 'types', id)
      return changeLink(call, action === 'addProjectAccess', 'volume type access', id, project)
    },
    'GET types/:/encryption': ({ store, path }, id) => ok(store.find('volume', path, id)?.fields ?? {}),
    'POST types/:/encryption'({ store, path, body }, id) {
      store.require('volume', 'types', id)
      return ok({
        encryption: store.add({ service: 'volume', path, id, fields: { ...body.encryption, encryption_id: id } })
          .fields,
      })
    },
    'PUT types/:/encryption/provider': (call, id) =>
      ok(Object.assign(encryptionOf(call, id).fields, call.body.encryption)),
    'DELETE types/:/encryption/provider': (call, id) => (call.store.remove(encryptionOf(call, id)), accepted()),
    'PUT qos-specs/:'(call, id) {
      const fields = specsOf(call, id)
      const { consumer = fields.consumer, ...specs } = call.body.qos_specs
      return ok({ qos_specs: Object.assign(fields, { consumer, specs: { ...fields.specs, ...specs } }) })
    },
    'PUT qos-specs/:/delete_keys'(call, id) {
      for (const key of call.body.keys) Reflect.deleteProperty(specsOf(call, id).specs, key)
      return accepted()
    },
    'GET qos-specs/:/associations': ({ store }, specs) =>
      ok({ qos_associations: store.linked('QoS association', specs).map((id) => ({ id })) }),
    'GET qos-specs/:/associate': ({ store, query }, id) => (
      store.link('QoS association', id, query.get('vol_type_id')!),
      accepted()
    ),
    'GET qos-specs/:/disassociate': ({ store, query }, id) => (
      store.unlink('QoS association', id, query.get('vol_type_id')!),
      accepted()
    ),
  },
}
