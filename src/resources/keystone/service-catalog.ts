import { reference, string } from '../../engine/resource/schema.ts'
import { neverCleared } from '../common/property-rules.ts'
import { restResource } from '../rest/rest-resource.ts'
import { description, enabled, keystoneObject, listBlockers, name } from './keystone-resource.ts'

export const region = restResource(
  'OS::Keystone::Region',
  keystoneObject({
    summary: 'A part of the cloud with endpoints of its own. For administrators.',
    item: 'region',
    holdsData: false,
    properties: {
      id: string('Its id, which is also its name. By default, a random one.'),
      description,
      enabled,
      parent_region: reference('keystone.region', 'The region that it is in.').sentAs('parent_region_id').updatable(),
    },
    attributes: {},
    exclusives: ({ id }) => (id ? [{ key: `region:${id}` }] : []),
    /** Keystone would delete the regions in it. */
    cascadeBlockers: async (context) => [
      ...(await listBlockers(context, 'region', { parent_region_id: context.id })),
      ...(await listBlockers(context, 'endpoint', { region_id: context.id })),
    ],
  }),
)

export const service = restResource(
  'OS::Keystone::Service',
  keystoneObject({
    summary: 'An entry in the service catalog. For administrators.',
    item: 'service',
    holdsData: false,
    properties: { name, description, enabled, type: string('Its type, such as `compute`.').required().updatable() },
    attributes: {},
    /** Keystone would delete its endpoints. */
    cascadeBlockers: (context) => listBlockers(context, 'endpoint', { service_id: context.id }),
  }),
)

export const endpoint = restResource(
  'OS::Keystone::Endpoint',
  keystoneObject({
    summary: 'A URL of a service in the catalog. For administrators.',
    item: 'endpoint',
    holdsData: false,
    properties: {
      name,
      enabled,
      service: reference('keystone.service', 'The service.').sentAs('service_id').required().updatable(),
      region: reference('keystone.region', 'The region that it serves.').sentAs('region_id').updatable(),
      interface: string('Who it is for.').oneOf('public', 'internal', 'admin').required().updatable(),
      url: string('The URL.').required().updatable(),
    },
    attributes: {},
    cleared: { region_id: () => undefined },
    classify: ({ before, after }) => neverCleared('region', before.region, after.region),
  }),
)
