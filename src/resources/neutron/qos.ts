import type { ResourceType } from '../../engine/resource/resource-type.ts'
import { integer, type Property, reference, type Schema, string } from '../../engine/resource/schema.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { idOf } from '../common/response.ts'
import { description, shared, tenantId } from './common/common-properties.ts'
import { name } from '../clients/neutron/properties.ts'
import { neutronResource } from './common/neutron-resource.ts'
import type { DeleteBlocker } from '../rest/delete.ts'
import { searchBlockers } from './common/delete.ts'
import type { HookContext } from '../common/hook-context.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { neutron } from '../clients/neutron/api.ts'

/** Not every release filters these by policy, and one that does not gives them all. */
export async function qosPolicyUsers(
  context: HookContext,
  policy: string,
  isUser: (item: JsonObject) => boolean = (): boolean => true,
): Promise<DeleteBlocker[]> {
  const uses = (item: JsonObject): boolean =>
    [item, objectIn(item.external_gateway_info)].some(({ qos_policy_id }) => qos_policy_id === policy) && isUser(item)
  const fields = ['project_id', 'qos_policy_id', 'external_gateway_info']
  const kinds = ['network', 'port', 'floatingip', 'router'].map((type) => searchBlockers(context, type, uses, fields))
  return (await Promise.all(kinds)).flat()
}

const qosPolicy = neutronResource('OS::Neutron::QoSPolicy', {
  summary: 'A set of traffic rules for ports and networks. Usually for administrators.',
  collection: 'qos/policies',
  item: 'policy',
  noun: 'QoS policy',
  extension: 'qos',
  properties: { name, description, shared: shared.updatable(), tenant_id: tenantId },
  attributes: { rules: { description: 'Its rules.', live: true } },

  blockers: (context) => qosPolicyUsers(context, context.id),
})

const policy = reference('neutron.qos_policy', 'The policy to add it to.').required().sentAs(false)

function direction(...more: readonly string[]): Property<string> {
  return string('The traffic that it applies to, as seen from the port.')
    .oneOf('egress', 'ingress', ...more)
    .default('egress')
    .updatable()
}

function rate(what: string): Property<number | undefined> {
  return integer(what).range({ min: 0 }).updatable()
}

interface RuleKind {
  readonly summary: string
  /** Its `type` in a policy's list of rules. */
  readonly kind: string
  readonly extension: string
  readonly properties: Schema & { readonly direction?: Property<string> }
}

/** A policy holds one rule of each kind and direction. */
function rule(type: string, { summary, kind, extension, properties }: RuleKind): ResourceType<Cloud> {
  const schema: Schema & { policy: typeof policy } = { policy, ...properties, tenant_id: tenantId }
  return neutronResource(type, {
    summary,
    collection: (given) => `qos/policies/${given.policy}/${kind}_rules`,
    item: `${kind}_rule`,
    extension,
    marking: 'none',
    properties: schema,
    attributes: {},
    exclusives: (given) => [{ key: `qos-rule:${given.policy}:${kind}:${String(given.direction)}` }],
    async findByNaturalKey(context) {
      const given = context.properties
      const rules = objectsIn((await neutron(context).read('qos/policies', given.policy))?.rules)
      return rules.filter((each) => each.type === kind && each.direction === given.direction).map(idOf)
    },
  })
}

const DSCP_MARKS = [0, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 46, 48, 56]

export const qosTypes = [
  qosPolicy,
  rule('OS::Neutron::QoSBandwidthLimitRule', {
    summary: 'Caps the bandwidth of each port that has the policy.',
    kind: 'bandwidth_limit',
    extension: 'qos',
    properties: {
      max_kbps: rate('The cap, in kilobits a second.').required(),
      max_burst_kbps: rate('The largest burst, in kilobits.').default(0),
      direction: direction(),
    },
  }),
  rule('OS::Neutron::QoSDscpMarkingRule', {
    summary: 'Marks the packets that leave each port that has the policy.',
    kind: 'dscp_marking',
    extension: 'qos',
    properties: {
      dscp_mark: integer('The DSCP value.')
        .oneOf(...DSCP_MARKS)
        .required()
        .updatable(),
    },
  }),
  rule('OS::Neutron::QoSMinimumBandwidthRule', {
    summary: 'Guarantees bandwidth to each port that has the policy.',
    kind: 'minimum_bandwidth',
    extension: 'qos-bw-minimum-ingress',
    properties: { min_kbps: rate('The guarantee, in kilobits a second.').required(), direction: direction() },
  }),
  rule('OS::Neutron::QoSMinimumPacketRateRule', {
    summary: 'Guarantees a packet rate to each port that has the policy.',
    kind: 'minimum_packet_rate',
    extension: 'qos-pps-minimum',
    properties: { min_kpps: rate('The guarantee, in 1,000 packets a second.').required(), direction: direction('any') },
  }),
]
