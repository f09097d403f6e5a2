import type { ResourceContext } from '../../engine/resource/context.ts'
import { string } from '../../engine/resource/schema.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { problemIf } from '../common/property-rules.ts'
import { idOf, textOf } from '../common/response.ts'
import { tenantId } from './common/common-properties.ts'
import { neutronResource } from './common/neutron-resource.ts'
import { portBlockers, searchBlockers } from './common/delete.ts'
import { qosPolicyUsers } from './qos.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import type { HookContext } from '../common/hook-context.ts'
import type { DeleteBlocker } from '../rest/delete.ts'
import { neutron } from '../clients/neutron/api.ts'

const properties = {
  object_type: string('The kind of object to share.')
    .oneOf('network', 'qos_policy', 'security_group', 'address_scope', 'subnetpool')
    .required(),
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

/** What the target project has that needs the policy. */
async function usersOf(context: HookContext, policy: JsonObject): Promise<DeleteBlocker[]> {
  const id = textOf(policy.object_id)
  const isTarget = ({ project_id }: JsonObject): boolean =>
    policy.target_tenant === '*' ? project_id !== policy.project_id : project_id === policy.target_tenant
  const having = (type: string, field: string): Promise<DeleteBlocker[]> =>
    searchBlockers(context, type, (item) => item[field] === id && isTarget(item), ['project_id', field])
  switch (policy.object_type) {
    case 'qos_policy':
      return qosPolicyUsers(context, id, isTarget)
    case 'security_group':
      return portBlockers(context, { security_groups: id }, isTarget)
    case 'address_scope':
      return having('subnetpool', 'address_scope_id')
    case 'subnetpool':
      return having('subnet', 'subnetpool_id')
  }
  if (policy.action === 'access_as_shared')
    return [...(await portBlockers(context, { network_id: id }, isTarget)), ...(await having('subnet', 'network_id'))]
  const hasGateway = (router: JsonObject): boolean => objectIn(router.external_gateway_info).network_id === id
  return searchBlockers(context, 'router', (router) => hasGateway(router) && isTarget(router))
}

export const rbacPolicy = neutronResource('OS::Neutron::RBACPolicy', {
  summary: 'Shares a network, QoS policy, security group, address scope or subnet pool with another project.',
  collection: 'rbac-policies',
  item: 'rbac_policy',
  noun: 'RBAC policy',
  extension: 'rbac-policies',
  marking: 'none',
  link: true,
  properties,
  attributes: {},
  validate: ({ action, object_type }) =>
    problemIf(
      action === 'access_as_external' && object_type && object_type !== 'network',
      'action',
      'It is only for networks.',
    ),
  exclusives: ({ object_id, action, target_tenant }) => [{ key: `rbac:${object_id}:${action}:${target_tenant}` }],

  /** Neutron shares a subnet pool only with a project that may use its address scope. */
  implicitDependencies: ({ properties: own }, siblings) =>
    own.get('object_type') === 'subnetpool'
      ? siblings
          .ofType('OS::Neutron::RBACPolicy')
          .filter((other) => other.properties.get('object_type') === 'address_scope')
      : [],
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
    return live ? usersOf(context, live) : []
  },
})
