import type { ResourceContext } from '../../engine/resource/resource-type.ts'
import { string } from '../../engine/resource/schema.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { problemIf } from '../common/property-rules.ts'
import { idOf, textOf } from '../common/response.ts'
import { tenantId } from './common/common-properties.ts'
import { neutronResource } from './common/neutron-resource.ts'
import { portBlockers } from './common/delete.ts'
import { neutron } from '../clients/neutron/api.ts'

const properties = {
  object_type: string('The kind of object to share.').oneOf('network', 'qos_policy').required(),
  object_id: string('The object, by name or id.').required().sentAs(false),
  action: string('What the other project may do with it.').oneOf('access_as_shared', 'access_as_external').required(),
  target_tenant: string('The id of the project to share it with, or `*` for all.').required().updatable(),
  tenant_id: tenantId,
}

/** The id that `object_id` had when the policy was made. */
const OBJECT = 'object'

async function objectOf(context: ResourceContext<Cloud, typeof properties>): Promise<string> {
  const { object_type, object_id } = context.properties
  return textOf(readData(context, OBJECT)) || context.lookup(`neutron.${object_type}`, object_id)
}

export const rbacPolicy = neutronResource('OS::Neutron::RBACPolicy', {
  summary: 'Shares a network or a QoS policy with another project.',
  collection: 'rbac-policies',
  item: 'rbac_policy',
  noun: 'RBAC policy',
  extension: 'rbac-policies',
  marking: 'none',
  link: true,
  properties,
  attributes: {},
  validate: ({ action, object_type }) =>
    problemIf(action === 'access_as_external' && object_type === 'qos_policy', 'action', 'It is only for networks.'),
  exclusives: ({ object_id, action, target_tenant }) => [{ key: `rbac:${object_id}:${action}:${target_tenant}` }],

  async extraCreateFields(context) {
    const id = await objectOf(context)
    await saveData(context, OBJECT, id)
    return { object_id: id }
  },

  async findByNaturalKey(context) {
    const { action, target_tenant } = context.properties
    const query = { object_id: await objectOf(context) }
    const all = await neutron(context).list(['rbac-policies'], 'rbac_policies', { query })
    return all.filter((each) => each.action === action && each.target_tenant === target_tenant).map(idOf)
  },

  async blockers(context) {
    const live = await neutron(context).read('rbac-policies', context.id)
    if (live?.object_type !== 'network') return []
    const project = live.target_tenant === '*' ? undefined : { project_id: textOf(live.target_tenant) }
    return portBlockers(context, { network_id: textOf(live.object_id), ...project })
  },
})
