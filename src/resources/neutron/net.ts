import { boolean, list, string, type Schema } from '../../engine/resource/schema.ts'
import { fromPlain } from '../../hot/value/plain.ts'
import type { Dict, Term } from '../../hot/value/value.ts'
import { unmarked } from '../common/marker.ts'
import { hosting, shared, tagging, tenantId } from './common/common-properties.ts'
import { adminStateUp, name, qosPolicy, tags, valueSpecs } from '../clients/neutron/properties.ts'
import { neutronResource, type NeutronDeclaration } from './common/neutron-resource.ts'
import type { HookContext } from '../common/hook-context.ts'
import { type DeleteBlocker, blockedBy } from '../rest/delete.ts'
import { portBlockers } from './common/delete.ts'
import { foreignGatewayConnections } from './l2-gateway.ts'
import { idOf } from '../common/response.ts'
import { neutron } from '../clients/neutron/api.ts'

export const netProperties = {
  name,
  admin_state_up: adminStateUp,
  shared: shared.updatable(),
  port_security_enabled: boolean('Whether its new ports get security groups and anti-spoofing.').updatable(),
  dns_domain: string('The DNS domain of its ports.').custom('dns_domain').updatable(),
  qos_policy: qosPolicy,
  availability_zone_hints: list('The availability zones to prefer for it.'),
  dhcp_agent_ids: list('The DHCP agents that serve it. For administrators.').updatable().sentAs(false),
  tags,
  tenant_id: tenantId,
  value_specs: valueSpecs.updatable(),
}

/** What every kind of network has in common. */
export const network = {
  collection: 'networks',
  item: 'network',
  builds: true,
  statusOnCreate: true,
  cleared: { port_security_enabled: (): boolean => true },

  async attribute(context: HookContext, attribute: string, shown: Dict): Promise<Term> {
    if (attribute !== 'segments') return shown.get(attribute) ?? null
    const segments = await neutron(context).list(['segments'], 'segments', { query: { network_id: context.id } })
    return fromPlain(segments.toSorted((a, b) => Number(a.name !== null) - Number(b.name !== null)).map(unmarked))
  },

  async cascadeBlockers(context: HookContext): Promise<DeleteBlocker[]> {
    const query = { network_id: context.id, fields: 'id' }
    const subnets = await neutron(context).list(['subnets'], 'subnets', { query })
    if (subnets.length === 0) return foreignGatewayConnections(context)
    const ports = await portBlockers(context, { network_id: context.id })
    return [...subnets.map((subnet) => blockedBy(context, { type: 'subnet', id: idOf(subnet) })), ...ports]
  },
  blockers: (context: HookContext): Promise<DeleteBlocker[]> => portBlockers(context, { network_id: context.id }),
} satisfies Partial<NeutronDeclaration<Schema>>

export const net = neutronResource('OS::Neutron::Net', {
  summary: 'An isolated layer-2 network.',
  ...network,
  properties: netProperties,
  attributes: {
    admin_state_up: 'Whether it forwards traffic.',
    l2_adjacency: 'Whether all its ports share one layer-2 segment.',
    mtu: 'The largest packet that it carries, in bytes.',
    name: 'Its name.',
    port_security_enabled: 'Whether its new ports get port security.',
    qos_policy_id: 'The id of its QoS policy.',
    segments: { description: 'Its segments, the unnamed one first.', live: true },
    status: 'Its status.',
    subnets: { description: 'The ids of its subnets.', live: true },
    tenant_id: 'The project that owns it.',
  },
  separately: { tags: tagging, dhcp_agent_ids: hosting('dhcp', 'network') },

  validate: ({ value_specs }) =>
    [...(value_specs?.keys() ?? [])]
      .filter((key) => Object.hasOwn(netProperties, key))
      .map((key) => ({ property: 'value_specs', message: `"${key}" is a property; move it out of value_specs.` })),
})
