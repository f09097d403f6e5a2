import type { ResourceType } from '../../engine/resource/resource-type.ts'
import { string } from '../../engine/resource/schema.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { inFirstName } from '../rest/marking.ts'
import { blockedBy } from '../rest/delete.ts'
import { textOf } from '../common/response.ts'
import { restResource } from '../rest/rest-resource.ts'
import { name } from './octavia-resource.ts'
import { octavia } from './lock.ts'

/** `subject` is what it is a profile of. */
function profile(type: string, subject: 'flavor' | 'availability_zone', item: string): ResourceType<Cloud> {
  const [words, path, data] = [subject.replace('_', ' '), subject.replace('_', ''), `${subject}_data`]
  return restResource(type, {
    summary: `A provider's settings for a load balancer ${words}. For administrators.`,
    service: 'load-balancer',
    collection: `lbaas/${path}profiles`,
    item,
    noun: `${words} profile`,
    marking: inFirstName,
    holdsData: false,
    properties: {
      name,
      provider_name: string('The provider that the settings are for. Octavia requires it.').updatable(),
      [data]: string('The settings, as JSON.').custom('json_string').required().updatable(),
    },
    attributes: {},
    async blockers(context) {
      const all = await octavia(context).list(['lbaas', `${path}s`], `${subject}s`)
      return all
        .filter((user) => user[`${subject}_profile_id`] === context.id)
        .map((user) => blockedBy(context, { type: subject, id: textOf(user.id ?? user.name) }))
    },
  })
}

export const profileTypes = [
  profile('OS::Octavia::FlavorProfile', 'flavor', 'flavorprofile'),
  profile('OS::Octavia::AvailabilityZoneProfile', 'availability_zone', 'availability_zone_profile'),
]
