import { boolean, integer, listOf, record, reference, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import { conflictHooks, type ExclusiveMembership, members, separately } from '../rest/membership.ts'
import { blockedBy } from '../rest/delete.ts'
import { textOf } from '../common/response.ts'
import { description } from './common/common-properties.ts'
import { name } from '../clients/neutron/properties.ts'
import { neutronResource } from './common/neutron-resource.ts'
import { deviceOf } from './common/delete.ts'
import { neutron } from '../clients/neutron/api.ts'

const subPort = record('A port whose traffic it carries, tagged.', {
  port: reference('neutron.port', 'The port.').required(),
  segmentation_type: string('The kind of tag.').oneOf('vlan').required(),
  segmentation_id: integer('The VLAN.').range({ min: 1, max: 4094 }).required(),
})

const properties = {
  name,
  description,
  port: reference('neutron.port', 'The parent port, which a server plugs into.')
    .sentAs('port_id')
    .required()
    .immutable(),
  sub_ports: listOf('Its sub-ports. Those that others add are left alone.', subPort).updatable().sentAs(false),
  admin_state_up: boolean('While false, its sub-ports cannot change.').updatable(),
}

/** A sub-port cannot be edited, so all of it is its key. */
function subPortOf(key: string): JsonObject {
  const [port_id, segmentation_type, id] = key.split(' ')
  return { port_id, segmentation_type, segmentation_id: Number(id) }
}

function keyOf({ port, port_id = port, segmentation_type, segmentation_id }: JsonObject): string {
  return `${textOf(port_id)} ${textOf(segmentation_type)} ${Number(segmentation_id)}`
}

const subPorts: ExclusiveMembership<typeof properties> = {
  property: 'sub_ports',
  wanted: ({ sub_ports = [] }) => members(sub_ports.map(keyOf)),
  exclusiveKey: (_, key) => `trunk-port:${textOf(subPortOf(key).port_id)}`,
  current: async (context) =>
    members(objectsIn((await neutron(context).read('trunks', context.id))?.sub_ports).map(keyOf)),
  add: (context, entries) =>
    neutron(context).put(
      ['trunks', context.id, 'add_subports'],
      { sub_ports: [...entries.keys()].map(subPortOf) },
      { once: true },
    ),
  remove: (context, keys) =>
    neutron(context).put(
      ['trunks', context.id, 'remove_subports'],
      { sub_ports: keys.map((key) => ({ port_id: subPortOf(key).port_id })) },
      { once: true },
    ),
}
const subPortHooks = conflictHooks(subPorts)

export const trunk = neutronResource('OS::Neutron::Trunk', {
  summary: 'Carries several networks over one port of a server, as VLANs.',
  collection: 'trunks',
  item: 'trunk',
  extension: 'trunk',
  builds: true,
  properties,
  attributes: { port_id: 'The id of its parent port.' },
  /** A trunk that starts out disabled can get its sub-ports in no other way. */
  extraCreateFields: (context) =>
    Promise.resolve({ sub_ports: [...subPorts.wanted(context.properties).keys()].map(subPortOf) }),
  separately: { sub_ports: separately(subPorts) },
  cleared: { admin_state_up: () => true },
  ...subPortHooks,
  exclusives: (given, peer) => [{ key: `trunk-port:${given.port}` }, ...subPortHooks.exclusives(given, peer)],

  async blockers(context) {
    const parent = await neutron(context).read('ports', context.properties.port)
    return deviceOf(parent ?? {}).map((device) => blockedBy(context, device))
  },
})
