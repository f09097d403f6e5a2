import { fromPlain, type Json, type JsonObject, toPlain } from '../../hot/value/plain.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import { tagging } from './common/common-properties.ts'
import { templateView } from '../common/shown.ts'
import { neutronResource } from './common/neutron-resource.ts'
import { reclaimAddresses, releaseAddresses, updatePort } from './port-addresses.ts'
import { notBoth } from '../common/property-rules.ts'
import { isOwn, blockedBy } from '../rest/delete.ts'
import { deviceOf, isLeftOver, searchBlockers } from './common/delete.ts'
import { foreignTaps } from './taas.ts'
import { textOf, textsOf } from '../common/response.ts'
import type { HookContext } from '../common/hook-context.ts'
import { neutron } from '../clients/neutron/api.ts'
import { subnetsOf } from '../clients/neutron/topology.ts'
import { portProperties, portBody, portExclusives } from '../clients/neutron/port-schema.ts'

function networkOf(context: HookContext, port: JsonObject): Promise<JsonObject | undefined> {
  return neutron(context).read('networks', textOf(port.network_id))
}

async function defaultGroups(context: HookContext, secured: Json | undefined): Promise<string[]> {
  return secured === false ? [] : [await context.lookup('neutron.security_group', 'default')]
}

export const port = neutronResource('OS::Neutron::Port', {
  summary: 'A connection to a network, with its MAC and IP addresses.',
  collection: 'ports',
  item: 'port',
  builds: true,
  statusOnCreate: true,
  properties: portProperties,
  attributes: {
    admin_state_up: 'Whether it forwards traffic.',
    allowed_address_pairs: 'The further addresses that it may use.',
    device_id: { description: 'The device that uses it.', live: true },
    device_owner: { description: 'The kind of device that uses it.', live: true },
    dns_assignment: 'The DNS names of its addresses.',
    fixed_ips: 'Its addresses, each with its subnet.',
    mac_address: 'Its MAC address.',
    name: 'Its name.',
    network: 'Its network, in full.',
    network_id: 'The id of its network.',
    port_security_enabled: 'Whether it filters traffic.',
    propagate_uplink_status: 'Whether it follows the state of its uplink.',
    qos_policy_id: 'The id of its QoS policy.',
    security_groups: 'The ids of its security groups.',
    status: { description: 'Its status.', live: true },
    subnets: 'The subnet of each of its addresses, in full.',
    tenant_id: 'The project that owns it.',
  },
  separately: { tags: tagging },

  validate: (properties) => notBoth(properties, 'fixed_ips', 'no_fixed_ips'),
  implicitDependencies: (self, siblings) => subnetsOf(self.properties.get('network'), siblings),
  classify: ({ after }) =>
    after.replacement_policy === 'REPLACE_ALWAYS' ? { action: 'replace', because: ['replacement_policy'] } : undefined,

  body: (fields, properties) => ({ ...('name' in fields && { name: fields.name }), ...portBody(properties) }),
  updateWith: ({ context }, fields) => updatePort(context, fields),
  // Nova keeps a device's address there.
  sharedMaps: ['binding:profile'],
  cleared: {
    port_security_enabled: async (context, live) => (await networkOf(context, live))?.port_security_enabled,
    security_groups: async (context, live) =>
      defaultGroups(
        context,
        context.properties.port_security_enabled ?? (await networkOf(context, live))?.port_security_enabled,
      ),
    /** A port keeps the addresses that it has, as in Heat. */
    async fixed_ips(context, live) {
      if (objectsIn(live.fixed_ips).length > 0) return undefined
      const subnets = textsOf((await networkOf(context, live))?.subnets)
      return subnets.slice(0, 1).map((id) => ({ subnet_id: id }))
    },
  },

  async attribute(context, attribute, live) {
    const api = neutron(context)
    const field = (key: string): Json => toPlain(live.get(key) ?? null)
    if (attribute === 'network') return templateView(await api.read('networks', textOf(field('network_id')))) ?? null
    if (attribute !== 'subnets') return live.get(attribute) ?? null
    const ids = objectsIn(field('fixed_ips')).map((address) => textOf(address.subnet_id))
    return fromPlain(await Promise.all(ids.map(async (id) => templateView(await api.read('subnets', id)))))
  },

  exclusives: portExclusives,
  release: releaseAddresses,
  reclaim: (context, keys) => reclaimAddresses(context, keys, objectsIn(portBody(context.properties).fixed_ips)),

  /**
   * Neutron would pull the port out of a running server that is not part of this stack. A floating IP only loses its
   * target.
   */
  async cascadeBlockers(context) {
    const live = await neutron(context).read('ports', context.id)
    const servers = live
      ? deviceOf(live).filter(({ type, id }) => type === 'server' && id !== context.properties.device_id)
      : []
    if (!live || servers.length === 0 || isOwn(context, servers) || (await isLeftOver(context, live)))
      return foreignTaps(context)
    return [blockedBy(context, ...servers)]
  },
  async blockers(context) {
    const live = await neutron(context).read('ports', context.id)
    const holders = await Promise.all([
      searchBlockers(context, 'trunk', (trunk) =>
        [trunk, ...objectsIn(trunk.sub_ports)].some(({ port_id }) => port_id === context.id),
      ),
      searchBlockers(context, 'local_ip', ({ local_port_id }) => local_port_id === context.id),
    ])
    if (holders.flat().length > 0) return holders.flat()
    return deviceOf(live ?? {}).map((device) => blockedBy(context, device))
  },
})
