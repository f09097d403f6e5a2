import type { ResourceType } from '../../engine/resource/resource-type.ts'
import { boolean, type Property, string } from '../../engine/resource/schema.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { isGiven, problemIf } from '../common/property-rules.ts'
import { adminStateUp, balancerPart } from './octavia-resource.ts'

const policy = string('Its L7 policy.').required().resolves('octavia.l7policy').sentAs(false)

function rule(typeName: string, l7policy: Property<string>): ResourceType<Cloud> {
  return balancerPart(typeName, {
    summary: 'One test that an L7 policy puts to a request.',
    collection: (properties) => `lbaas/l7policies/${properties.l7policy}/rules`,
    item: 'rule',
    noun: 'L7 rule',
    properties: {
      l7policy,
      admin_state_up: adminStateUp,
      type: string('The part of the request to test.')
        .required()
        .oneOf('HOST_NAME', 'PATH', 'FILE_TYPE', 'HEADER', 'COOKIE')
        .updatable(),
      key: string('The name of the header or cookie.').updatable(),
      compare_type: string('How it is compared.')
        .required()
        .oneOf('REGEX', 'STARTS_WITH', 'ENDS_WITH', 'CONTAINS', 'EQUAL_TO')
        .updatable(),
      value: string('What it is compared with.').required().updatable(),
      invert: boolean('Whether to match when the comparison fails.').default(false).updatable(),
    },
    attributes: {},
    cleared: { key: () => null },
    validate: ({ type }, terms) =>
      problemIf((type === 'HEADER' || type === 'COOKIE') && !isGiven(terms.get('key')), 'type', `${type} needs "key".`),
  })
}

export const l7RuleTypes = [
  rule('OS::Octavia::L7Rule', policy.custom('octavia.l7policy')),
  rule('OS::Neutron::LBaaS::L7Rule', policy),
]
