import type { Exclusive } from '../../engine/resource/resource-type.ts'
import { boolean, reference, string } from '../../engine/resource/schema.ts'
import type { HookContext } from '../common/hook-context.ts'
import { type DeleteBlocker, blockedBy } from '../rest/delete.ts'
import { restResource } from '../rest/rest-resource.ts'
import { blockersIn } from './relations.ts'
import { description, name } from './octavia-resource.ts'
import { octavia } from './lock.ts'

const common = {
  description: description.default(''),
  enabled: boolean('Whether new load balancers may use it.').default(true).updatable(),
}

async function balancersWith(context: HookContext, field: string): Promise<DeleteBlocker[]> {
  const query = { [field]: context.id }
  const found = await octavia(context).list(['lbaas', 'loadbalancers'], 'loadbalancers', { query })
  return blockersIn('loadbalancer', found).map((balancer) => blockedBy(context, balancer))
}

function nameExclusives(kind: string, given: string | undefined): Exclusive[] {
  return given ? [{ key: `octavia-${kind}:${given}` }] : []
}

export const flavor = restResource('OS::Octavia::Flavor', {
  summary: 'A kind of load balancer that users can ask for. For administrators.',
  service: 'load-balancer',
  collection: 'lbaas/flavors',
  item: 'flavor',
  holdsData: false,
  properties: {
    ...common,
    name,
    flavor_profile: reference('octavia.flavorprofile', 'Its settings.').required().sentAs('flavor_profile_id'),
  },
  attributes: { flavor_profile_id: 'The id of its profile.' },
  exclusives: (properties) => nameExclusives('flavor', properties.name),
  blockers: (context) => balancersWith(context, 'flavor_id'),
})

export const availabilityZone = restResource('OS::Octavia::AvailabilityZone', {
  summary: 'A place where load balancers can run. For administrators.',
  service: 'load-balancer',
  collection: 'lbaas/availabilityzones',
  item: 'availability_zone',
  idField: 'name',
  holdsData: false,
  properties: {
    ...common,
    // Octavia cannot rename a zone.
    name: string('Its name, which is also its id. Defaults to one made from the stack and the resource.'),
    availability_zone_profile: string('Its settings.')
      .required()
      .custom('octavia.availabilityzoneprofile')
      .resolves('octavia.availabilityzoneprofile')
      .sentAs('availability_zone_profile_id'),
  },
  attributes: { availability_zone_profile_id: 'The id of its profile.' },
  exclusives: (properties) => nameExclusives('zone', properties.name),
  blockers: (context) => balancersWith(context, 'availability_zone'),
})
