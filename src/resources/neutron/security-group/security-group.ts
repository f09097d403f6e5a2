import { boolean, listOf, record, reference, string } from '../../../engine/resource/schema.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { name } from '../../clients/neutron/properties.ts'
import { adoptedDefaultRules } from './default-rules.ts'
import { applyRules, ruleDifference } from './group-rules.ts'
import { neutronResource } from '../common/neutron-resource.ts'
import { problemIf } from '../../common/property-rules.ts'
import { portBlockers } from '../common/delete.ts'
import { plainProperties } from '../../rest/request-body.ts'
import { ruleProperties } from './rule-identity.ts'

const rule = record('A rule.', {
  ...ruleProperties,
  protocol: string('An IP protocol, by name or number. By default, any.'),
  remote_mode: string('Which of the two `remote_` keys counts.')
    .oneOf('remote_ip_prefix', 'remote_group_id')
    .default('remote_ip_prefix'),
  remote_group_id: reference('neutron.security_group', 'The group at the other end. By default, this one.'),
})

function stated(properties: object): JsonObject[] {
  return objectsIn(plainProperties(properties).rules)
}

/** The fields of a rule that a template could state, and that are set. */
function briefly(fields: JsonObject): JsonObject {
  const known = Object.entries(fields).filter(
    ([field]) => field in ruleProperties || field === 'protocol' || field === 'remote_group_id',
  )
  return Object.fromEntries(known.filter(([, value]) => value !== null && value !== ''))
}

export const securityGroup = neutronResource('OS::Neutron::SecurityGroup', {
  summary: 'A set of firewall rules for ports.',
  collection: 'security-groups',
  item: 'security_group',
  properties: {
    name,
    description: string('What the group is for.').updatable(),
    stateful: boolean('Whether replies pass without a rule of their own. By default they do.').updatable(),
    rules: listOf('What it lets through. With no egress rule, all outgoing traffic passes.', rule)
      .default([])
      .updatable()
      .sentAs(false),
  },
  attributes: {},
  separately: {
    rules: {
      apply: (context, live) => applyRules(context, stated(context.properties), live),
      isApplied(context, live) {
        const { missing, surplus } = ruleDifference(context, stated(context.properties), live)
        return missing.length === 0 && surplus.length === 0
      },
      actual(context, live) {
        const { missing, surplus } = ruleDifference(context, stated(context.properties), live)
        return { extra: surplus.map(briefly), missing: missing.map(briefly) }
      },
    },
  },
  adopted: adoptedDefaultRules,
  cleared: { stateful: () => true },
  validate: (properties) => problemIf(properties.name === 'default', 'name', 'Neutron reserves the name "default".'),
  blockers: (context) => portBlockers(context, { security_groups: context.id }),
})
