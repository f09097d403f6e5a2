import { accepted, ok, refuse } from '../../simulator/service.ts'
import type { ServiceRules } from '../rules.ts'

export const glance: ServiceRules = {
  collections: {
    images: {
      ready: undefined,
      seeded: [{ id: 'c1a57e40-0000-4000-8000-000000000001', name: 'cluster-node', status: 'active' }],
      created: (fields, { who }) => ({ owner: fields.owner ?? who.projectId, protected: false }),
    },
  },
  routes: {
    'GET info/import': () => ok({ 'import-methods': { value: ['web-download'] } }),
    'GET images/:/tasks'({ store }, id) {
      const task = store.require('image', 'images', id).fields.os_glance_import_task
      return ok({ tasks: task ? [{ id: task, status: 'processing', message: '' }] : [] })
    },
    'POST images/:/import'({ store, simulation }, id) {
      const { fields } = store.require('image', 'images', id)
      if (fields.status !== 'queued') refuse(409, 'The image has been imported already.')
      Object.assign(fields, { status: 'importing', os_glance_import_task: id })
      simulation.later(() => Object.assign(fields, { status: 'active', os_glance_import_task: undefined }))
      return accepted()
    },
  },
}
