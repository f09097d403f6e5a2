import { reference, string } from '../../../engine/resource/schema.ts'
import { UNKNOWN } from '../../../hot/value/value.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { addRules, ruleFields } from './group-rules.ts'
import { neutronResource } from '../common/neutron-resource.ts'
import { notBoth, problemIf } from '../../common/property-rules.ts'
import { requestBody } from '../../rest/request-body.ts'
import { idOf } from '../../common/response.ts'
import { PROTOCOL_NAMES, ruleIdentity, ruleKey, ruleProperties } from './rule-identity.ts'
import { plainTerms } from '../../common/hook-context.ts'
import { neutron } from '../../clients/neutron/api.ts'

const NUMBERS = Array.from({ length: 256 }, (_, number) => number)
const NAMES = PROTOCOL_NAMES.filter((name) => !['hopopt', 'ip', 'ipip'].includes(name))

const schema = {
  security_group: reference('neutron.security_group', 'The group to add it to.').sentAs('security_group_id').required(),
  ...ruleProperties,
  protocol: string('An IP protocol, by name or number.')
    .oneOf(...NUMBERS, ...NAMES)
    .default('tcp'),
  remote_group: reference('neutron.security_group', 'The group at the other end.').sentAs('remote_group_id'),
}

function keyOf(properties: object): string {
  return ruleKey(requestBody(schema, properties))
}

export const securityGroupRule = neutronResource('OS::Neutron::SecurityGroupRule', {
  summary: 'One rule of a security group.',
  collection: 'security-group-rules',
  item: 'security_group_rule',
  properties: schema,
  attributes: {},
  readOnly: true,
  normalise: (fields) => ({ security_group_id: fields.security_group_id, ...ruleIdentity(fields) }),

  validate(properties, terms) {
    const { protocol, port_range_min: min = 0, port_range_max: max = 65535 } = properties
    const reversed = min > max && terms.get('protocol') !== UNKNOWN && !/icmp|^(1|58)$/.test(protocol)
    return [
      ...notBoth(properties, 'remote_group', 'remote_ip_prefix'),
      ...problemIf(reversed, 'port_range_min', 'It must not be above "port_range_max".'),
    ]
  },

  exclusives: (properties) => [{ key: `rule:${properties.security_group}:${keyOf(properties)}` }],

  async findByNaturalKey(context) {
    const group = await neutron(context).read('security-groups', context.properties.security_group)
    const key = keyOf(context.properties)
    return objectsIn(group?.security_group_rules)
      .filter((rule) => ruleKey(rule) === key)
      .map(idOf)
  },

  /** A rule that the template moved into its group's `rules` could not be added there while this one existed. */
  async cleanUp(context) {
    const id = context.properties.security_group
    const group = context.peer(id)
    const inline = objectsIn(group && plainTerms(group.terms).rules).map((rule) => ruleFields(rule, id))
    const sameRule = inline.find((rule) => ruleKey(rule) === keyOf(context.properties))
    if (sameRule && (await neutron(context).read('security-groups', id))) await addRules(context, [sameRule])
  },
})
