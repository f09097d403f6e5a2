import type { ResourceContext } from '../../engine/resource/context.ts'
import { listOf, map, reference, string } from '../../engine/resource/schema.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { byName } from '../rest/by-name.ts'
import { entriesOf, members, membershipResource, separately, settings } from '../rest/membership.ts'
import { blockedBy } from '../rest/delete.ts'
import { idOf } from '../common/response.ts'
import { restResource } from '../rest/rest-resource.ts'
import { dropEmpty } from '../rest/unique-name.ts'
import { cinder } from '../clients/cinder.ts'

const COLLECTION = 'qos-specs'

async function associatedTypes(context: ResourceContext<Cloud>, specs: string): Promise<string[]> {
  return objectsIn((await cinder(context).find([COLLECTION, specs, 'associations']))?.qos_associations).map(idOf)
}

const properties = {
  name: string('Defaults to a name made from the stack and the resource.'),
  specs: map('The limits, such as `read_iops_sec`, and who enforces them: `consumer`.')
    .required()
    .updatable()
    .sentAs(false),
}

export const qosSpecs = restResource('OS::Cinder::QoSSpecs', {
  summary: 'Limits on the speed of volumes. For administrators.',
  service: 'volume',
  collection: COLLECTION,
  item: 'qos_specs',
  noun: 'QoS specification',
  marking: 'none',
  holdsData: false,
  properties,
  attributes: {},
  translate: dropEmpty('name'),
  exclusives: ({ name }) => (name ? [{ key: `qos-specs:${name.toLowerCase()}` }] : []),
  ...byName('QoS specification', (context) => cinder(context).list([COLLECTION], 'qos_specs')),
  separately: {
    specs: separately<typeof properties>({
      property: 'specs',
      /** Cinder keeps `consumer` apart from the other keys, and it always has a value. */
      wanted: ({ specs }) => new Map([['consumer', 'back-end'], ...settings(specs)]),
      async current(context) {
        const live = await cinder(context).read(COLLECTION, context.id)
        return entriesOf({ ...objectIn(live?.specs), consumer: live?.consumer })
      },
      add: (context, entries) =>
        cinder(context).put([COLLECTION, context.id], { qos_specs: Object.fromEntries(entries) }),
      remove: (context, keys) => cinder(context).put([COLLECTION, context.id, 'delete_keys'], { keys }, { once: true }),
    }),
  },
  inUseStatuses: [400],
  blockers: async (context) =>
    (await associatedTypes(context, context.id)).map((id) => blockedBy(context, { type: 'volume_type', id })),
})

/** Cinder makes these changes on a GET. */
async function link(
  context: ResourceContext<Cloud>,
  specs: string,
  action: string,
  types: Iterable<string>,
): Promise<void> {
  for (const id of types) await cinder(context).get([COLLECTION, specs, action], { query: { vol_type_id: id } })
}

export const qosAssociation = membershipResource('OS::Cinder::QoSAssociation', {
  summary: 'Applies a QoS specification to volume types. For administrators.',
  properties: {
    qos_specs: reference('cinder.qos_specs', 'The specification.').required(),
    volume_types: listOf('The volume types.', reference('cinder.vtype', 'A volume type.')).required().updatable(),
  },
  property: 'volume_types',
  ifExisting: 'leave',
  wanted: ({ volume_types }) => members(volume_types),
  exclusiveKey: (_, type) => `volume-type-qos:${type}`,
  current: async (context) => members(await associatedTypes(context, context.properties.qos_specs)),
  add: (context, entries) => link(context, context.properties.qos_specs, 'associate', entries.keys()),
  remove: (context, keys) => link(context, context.properties.qos_specs, 'disassociate', keys),
})
