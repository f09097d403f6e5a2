import { accepted, ok, refuse } from '../../simulator/service.ts'
import type { Call, ServiceRules } from '../rules.ts'
import type { Fields } from '../store.ts'

const WITHOUT_GROUPS =
  "Invalid input for field/attribute master_count. Value: '0'. Value should be greater or equal to 1"
const COUNTS = { worker: 'node_count', master: 'master_count' }

function clusterAt({ store, service }: Call, id: string): Fields {
  return store.require(service, 'clusters', id).fields
}

export const magnum: ServiceRules = {
  collections: {
    clusters: {
      ready: { status: 'CREATE_COMPLETE' },
      // The node groups are deleted a moment before their cluster.
      derived: ({ fields }) => (fields.status === 'DELETE_IN_PROGRESS' ? refuse(400, WITHOUT_GROUPS) : {}),
    },
  },
  routes: {
    'GET clusters/:/nodegroups'(call, id) {
      const cluster = clusterAt(call, id)
      const nodegroups = Object.entries(COUNTS).map(([role, count]) => ({
        uuid: count,
        role,
        is_default: true,
        status: cluster.status,
        node_count: cluster[count],
      }))
      return ok({ nodegroups })
    },
    'POST clusters/:/actions/resize'(call, id) {
      const cluster = clusterAt(call, id)
      if (!cluster.status.endsWith('_COMPLETE'))
        refuse(400, `Resizing a cluster in ${cluster.status} is not supported.`)
      Object.assign(cluster, { status: 'UPDATE_IN_PROGRESS', [call.body.nodegroup]: call.body.node_count })
      call.simulation.later(() => cluster.status === 'UPDATE_IN_PROGRESS' && (cluster.status = 'UPDATE_COMPLETE'))
      return accepted({ uuid: id })
    },
  },
}
