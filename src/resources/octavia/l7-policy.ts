import type { ResourceType, Sibling } from '../../engine/resource/resource-type.ts'
import { number, string } from '../../engine/resource/schema.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { isGiven, problemIf } from '../common/property-rules.ts'
import {
  adminStateUp,
  balancerPart,
  description,
  type ConstraintPrefix,
  foreignChildren,
  name,
  parent,
} from './octavia-resource.ts'

const TARGETS = { redirect_pool: 'REDIRECT_TO_POOL', redirect_url: 'REDIRECT_TO_URL' } as const

function positionOf({ properties }: Sibling): number {
  const position = properties.get('position')
  return typeof position === 'bigint' || typeof position === 'number' ? Number(position) : Infinity
}

function policy(type: string, prefix: ConstraintPrefix): ResourceType<Cloud> {
  return balancerPart(type, {
    summary: 'What a listener does with a request that matches all of some rules.',
    collection: 'lbaas/l7policies',
    item: 'l7policy',
    noun: 'L7 policy',
    properties: {
      name,
      description,
      admin_state_up: adminStateUp,
      listener: parent(prefix, 'listener', 'Its listener.').required().sentAs('listener_id'),
      action: string('What happens to the request.')
        .required()
        .oneOf('REJECT', ...Object.values(TARGETS))
        .updatable(),
      redirect_pool: parent(prefix, 'pool', 'The pool for REDIRECT_TO_POOL.').sentAs('redirect_pool_id').updatable(),
      redirect_url: string('The URL for REDIRECT_TO_URL.').updatable(),
      position: number("Its place among the listener's policies, from 1. By default, the last.")
        .range({ min: 1 })
        .updatable(),
    },
    attributes: { rules: { description: 'Its rules.', live: true } },
    cleared: { redirect_url: () => null },
    // Octavia renumbers policies as others come and go.
    normalise: ({ position: _, ...fields }) => fields,

    validate: (properties, terms) =>
      (['redirect_pool', 'redirect_url'] as const).flatMap((target) => {
        const [{ action }, needing] = [properties, TARGETS[target]]
        return [
          ...problemIf(action === needing && !isGiven(terms.get(target)), 'action', `${action} needs "${target}".`),
          ...problemIf(
            action && action !== needing && properties[target],
            target,
            `It is only for the action ${needing}.`,
          ),
        ]
      }),
    // A position past the end means the end, so policies only come out in order if they are made in order.
    implicitDependencies: (self, siblings) =>
      siblings
        .ofType(type)
        .filter((other) => other.properties.get('listener') === self.properties.get('listener'))
        .filter((other) => positionOf(other) < positionOf(self)),
    cascadeBlockers: foreignChildren('lbaas/l7policies'),
  })
}

export const l7PolicyTypes = [
  policy('OS::Octavia::L7Policy', 'octavia'),
  policy('OS::Neutron::LBaaS::L7Policy', 'neutron.lbaas'),
]
