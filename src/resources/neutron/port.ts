import type { Exclusive } from '../../engine/resource/resource-type.ts'
import { boolean, listOf, type Properties, record, reference, string } from '../../engine/resource/schema.ts'
import { fromPlain, type Json, type JsonObject, toPlain } from '../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { canonicalMac, fixedIpClaim } from '../common/addresses.ts'
import { adminStateUp, name, qosPolicy, tagging, tags, valueSpecs } from './common/common-properties.ts'
import { shown } from '../rest/rest-resource.ts'
import { neutronResource } from './common/neutron-resource.ts'
import { reclaimAddresses, releaseAddresses, updatePort } from './port-addresses.ts'
import { notBoth } from '../common/property-rules.ts'
import { isOwn, obstacle } from '../rest/delete.ts'
import { deviceOf, isLeftOver } from './common/delete.ts'
import { requestBody } from '../rest/request-body.ts'
import { textOf, textsOf } from '../rest/response.ts'
import type { CallContext } from '../rest/hook-context.ts'
import { neutron } from '../clients/neutron.ts'
import { subnetsOf } from './common/topology.ts'

const VNIC_TYPES = ['normal', 'direct', 'macvtap', 'direct-physical', 'baremetal', 'virtio-forwarder', 'smart-nic']

const addressPair = record('An address that the port may also use.', {
  ip_address: string('An IP address or a network.').custom('ip_or_cidr').required(),
  mac_address: string("Defaults to the port's own.").custom('mac_addr'),
})
const fixedIp = record('An address, a subnet to take one from, or both.', {
  ip_address: string('The address.').custom('ip_addr'),
  subnet: reference('neutron.subnet', 'The subnet.').sentAs('subnet_id'),
  subnet_id: string('The old name of `subnet`.').custom('neutron.subnet').renamedTo('subnet'),
})

/** What a server may also set on the ports that it makes. */
export const extraPortProperties = {
  admin_state_up: adminStateUp,
  mac_address: string('Its MAC address.').custom('mac_addr'),
  allowed_address_pairs: listOf('Further addresses that pass its anti-spoofing.', addressPair).updatable(),
  'binding:vnic_type': string('How it is plugged in.')
    .oneOf(...VNIC_TYPES)
    .default('normal')
    .updatable(),
  port_security_enabled: boolean("Whether it filters traffic. Defaults to the network's setting.").updatable(),
  propagate_uplink_status: boolean('Whether an SR-IOV port follows the state of its uplink.').updatable(),
  no_fixed_ips: boolean('Gives it no IP address at all.').default(false).updatable().sentAs(false),
  qos_policy: qosPolicy,
  value_specs: valueSpecs.updatable(),
}

const schema = {
  name,
  network: reference('neutron.network', 'The network that it is on.').sentAs('network_id').required(),
  network_id: string('The old name of `network`.').custom('neutron.network').renamedTo('network'),
  fixed_ips: listOf('Its addresses. By default, Neutron picks them.', fixedIp).updatable(),
  security_groups: listOf(
    "Defaults to the project's `default` group.",
    string('A group.').resolves('neutron.security_group'),
  ).updatable(),
  device_id: string('The device that uses it.').default('').updatable(),
  device_owner: string('The kind of device that uses it.').default('').updatable(),
  dns_name: string('Its host name.').custom('dns_name').updatable(),
  replacement_policy: string('`REPLACE_ALWAYS` replaces it on every update of the stack.')
    .oneOf('REPLACE_ALWAYS', 'AUTO')
    .default('AUTO')
    .updatable()
    .hidden()
    .sentAs(false),
  tags,
  ...extraPortProperties,
}
type PortProperties = Partial<Properties<typeof schema>>

/** The fields of a request for a port with these properties. */
export function portBody(properties: PortProperties): JsonObject {
  const { fixed_ips: given, ...fields } = requestBody(schema, properties)
  const addresses = objectsIn(given).filter((address) => Object.keys(address).length > 0)
  return {
    // Neutron refuses to turn port security off while the port is in a group.
    ...(fields.port_security_enabled === false && { security_groups: [] }),
    ...fields,
    ...(properties.no_fixed_ips ? { fixed_ips: [] } : addresses.length > 0 && { fixed_ips: addresses }),
  }
}

/** Only an administrator may change a MAC address, so a port cannot give one up. */
export function portClaims({ network = '', fixed_ips = [], mac_address }: PortProperties): Exclusive[] {
  const addresses = fixed_ips.flatMap(({ ip_address }) => (ip_address ? [fixedIpClaim(network, ip_address)] : []))
  const macs = mac_address ? [{ key: `mac:${network}:${canonicalMac(mac_address)}` }] : []
  return [...addresses.map((claim) => ({ ...claim, releasable: true })), ...macs]
}

function networkOf(session: CallContext, port: JsonObject): Promise<JsonObject | undefined> {
  return neutron(session).read('networks', textOf(port.network_id))
}

async function defaultGroups(session: CallContext, secured: Json | undefined): Promise<string[]> {
  return secured === false ? [] : [await session.lookup('neutron.security_group', 'default')]
}

export const port = neutronResource('OS::Neutron::Port', {
  summary: 'A connection to a network, with its MAC and IP addresses.',
  collection: 'ports',
  item: 'port',
  builds: true,
  properties: schema,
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
    if (attribute === 'network') return shown(await api.read('networks', textOf(field('network_id')))) ?? null
    if (attribute !== 'subnets') return live.get(attribute) ?? null
    const ids = objectsIn(field('fixed_ips')).map((address) => textOf(address.subnet_id))
    return fromPlain(await Promise.all(ids.map(async (id) => shown(await api.read('subnets', id)))))
  },

  exclusives: portClaims,
  release: releaseAddresses,
  reclaim: (context, keys) => reclaimAddresses(context, keys, objectsIn(portBody(context.properties).fixed_ips)),

  /** Neutron would pull the port out of a stranger's running server. A floating IP only loses its target. */
  async bystanders(context) {
    const live = await neutron(context).read('ports', context.id)
    const servers = live
      ? deviceOf(live).filter(({ type, id }) => type === 'server' && id !== context.properties.device_id)
      : []
    if (!live || servers.length === 0 || isOwn(context, servers) || (await isLeftOver(context, live))) return []
    return [obstacle(context, ...servers)]
  },
  async users(context) {
    const live = await neutron(context).read('ports', context.id)
    const trunk = textOf(objectIn(live?.trunk_details).trunk_id)
    const holders = trunk ? [{ type: 'trunk', id: trunk }] : deviceOf(live ?? {})
    return holders.map((holder) => obstacle(context, holder))
  },
})
