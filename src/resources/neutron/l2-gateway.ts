import { list, listOf, record, reference, string } from '../../engine/resource/schema.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { isKnown } from '../../hot/value/value.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import type { HookContext } from '../common/hook-context.ts'
import { problemIf } from '../common/property-rules.ts'
import { idOf, isArray, textOf } from '../common/response.ts'
import type { DeleteBlocker } from '../rest/delete.ts'
import { inFirstName } from '../rest/marking.ts'
import { plainProperties } from '../rest/request-body.ts'
import { neutronResource } from './common/neutron-resource.ts'
import { listObjects, pluginBlockers, pluginCascadeBlockers } from './common/plugin-objects.ts'

const CONNECTIONS = {
  extension: 'l2-gateway-connection',
  collection: 'l2-gateway-connections',
  item: 'l2_gateway_connection',
}

/** Neutron deletes a network's connections with it. */
export function foreignGatewayConnections(context: HookContext): Promise<DeleteBlocker[]> {
  return pluginCascadeBlockers(context, CONNECTIONS, { network_id: context.id })
}

function vlansOf({ segmentation_id: vlans }: JsonObject): readonly Json[] {
  return isArray(vlans) ? vlans : []
}

function mapInterfaces(fields: JsonObject, change: (interfaces: JsonObject[]) => JsonObject[]): JsonObject {
  const devices = objectsIn(fields.devices).map(({ device_name, interfaces }) => ({
    device_name,
    interfaces: change(objectsIn(interfaces)),
  }))
  return { ...fields, devices }
}

/** Whether a device's interfaces have VLANs, as a set: it has both values if only some do. */
function tagging(device: JsonObject): Set<boolean> {
  return new Set(objectsIn(device.interfaces).map((each) => vlansOf(each).length > 0))
}

/** What an update cannot change. Neutron refuses a new device, and silently keeps one that is left out. */
function layout(properties: object): string {
  const devices = objectsIn(plainProperties(properties).devices)
  return JSON.stringify(devices.map((each) => `${textOf(each.device_name)} ${tagging(each).has(true)}`).toSorted())
}

export const l2Gateway = neutronResource('OS::Neutron::L2Gateway', {
  summary: 'Interfaces of physical switches that networks can be bridged to. For administrators.',
  collection: 'l2-gateways',
  item: 'l2_gateway',
  noun: 'L2 gateway',
  extension: 'l2-gateway',
  marking: inFirstName,
  properties: {
    name: string('Its name, which need not be unique.').required().updatable(),
    devices: listOf(
      'The switches. Adding or removing one, or changing whether its interfaces have VLANs, replaces the gateway.',
      record('A switch.', {
        device_name: string("The switch's name.").required(),
        interfaces: listOf(
          'Its interfaces. Either all have VLANs, or none.',
          record('An interface.', {
            name: string("The interface's name.").required(),
            segmentation_id: list('Its VLANs. Without any, each connection names one.'),
          }),
        ).required(),
      }),
    )
      .required()
      .updatable(),
  },
  attributes: {},
  holdsData: false,

  /** Neutron refuses an empty list of VLANs. */
  body: (fields) =>
    mapInterfaces(fields, (interfaces) =>
      interfaces.map((each) => (vlansOf(each).length > 0 ? each : { name: each.name })),
    ),

  /** Neutron shows each interface once, with all its VLANs. */
  normalise: (fields) =>
    mapInterfaces(fields, (interfaces) =>
      [...Map.groupBy(interfaces, ({ name }) => textOf(name))].map(([name, alike]) => ({
        name,
        segmentation_id: alike.flatMap(vlansOf),
      })),
    ),

  validate: (properties, terms) =>
    problemIf(
      isKnown(terms.get('devices') ?? null) &&
        objectsIn(plainProperties(properties).devices).some((each) => tagging(each).size > 1),
      'devices',
      'Give "segmentation_id" to all interfaces of a device, or to none.',
    ),

  classify: ({ before, after }) =>
    layout(before) === layout(after) ? undefined : { action: 'replace', because: ['devices'] },

  blockers: (context) => pluginBlockers(context, CONNECTIONS, { l2_gateway_id: context.id }),
})

export const l2GatewayConnection = neutronResource('OS::Neutron::L2GatewayConnection', {
  ...CONNECTIONS,
  summary: 'Bridges a network to an L2 gateway. For administrators.',
  noun: 'L2 gateway connection',
  properties: {
    l2_gateway_id: string('The gateway.').resolves('neutron.l2_gateway').required(),
    network_id: reference('neutron.network', 'The network.').required(),
    segmentation_id: string("The VLAN on the switches. Give it only if the gateway's interfaces have none."),
  },
  attributes: {},
  holdsData: false,
  link: true,
  marking: 'none',

  /** A gateway takes a network once, and its switches take a VLAN once. */
  exclusives: ({ l2_gateway_id: gateway, network_id: network, segmentation_id: vlan }) => [
    { key: `l2-gateway:${gateway}:network:${network}` },
    ...(vlan ? [{ key: `l2-gateway:${gateway}:vlan:${vlan}` }] : []),
  ],

  async findByNaturalKey(context) {
    const { l2_gateway_id, network_id } = context.properties
    return (await listObjects(context, CONNECTIONS, { l2_gateway_id, network_id })).map(idOf)
  },
})
