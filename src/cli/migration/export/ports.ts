import { isDeepStrictEqual } from 'node:util'
import type { Json, JsonObject } from '../../../hot/value/plain.ts'
import { objectsIn } from '../../../openstack/http/fields.ts'
import { textOf } from '../../../resources/common/response.ts'
import { type TemplateBuilder, pick, textsIn } from './template-builder.ts'
import { descriptionSpecs, isAtGateway, isAutomatic, isRouterPort } from './networks.ts'
import { groupReference } from './security-groups.ts'

const SETTINGS = ['name', 'description', 'tags', 'allowed_address_pairs', 'qos_policy_id', 'trunk_details']

export function portsOf(builder: TemplateBuilder, server: JsonObject): JsonObject[] {
  return builder.all('ports').filter((port) => port.device_id === server.id)
}

export function requestedAddresses(builder: TemplateBuilder, port: JsonObject): JsonObject[] {
  return objectsIn(port.fixed_ips).filter((address) => !isAutomatic(builder, address))
}

export function groupsOf(builder: TemplateBuilder, port: JsonObject): Json[] {
  return textsIn(port.security_groups)
    .toSorted()
    .map((id) => groupReference(builder, id) ?? id)
}

function looksNovaMade(builder: TemplateBuilder, port: JsonObject): boolean {
  const addresses = objectsIn(port.fixed_ips)
  const families = new Set(addresses.map(({ ip_address: address }) => textOf(address).includes(':')))
  const network = builder.all('networks').find(({ id }) => id === port.network_id)
  const asNetwork = port.port_security_enabled !== false || network?.port_security_enabled === false
  const ordinary = (port['binding:vnic_type'] ?? 'normal') === 'normal' && port.admin_state_up !== false && asNetwork
  const usualAddresses = addresses.length > 0 && addresses.length === families.size
  return ordinary && usualAddresses && Object.keys(pick(port, ...SETTINGS)).length === 0
}

/**
 * Nova deletes a port that it made as soon as that leaves its server, so such a port belongs in the server's `networks`.
 * There it gets the server's `security_groups`, which cannot be combined with a port that is given.
 */
function novaPorts(builder: TemplateBuilder, server: JsonObject): JsonObject[] {
  const ports = portsOf(builder, server)
  const plain = ports.filter((port) => looksNovaMade(builder, port))
  const groups = new Set(plain.map((port) => textsIn(port.security_groups).toSorted().join()))
  const secured = plain.every(
    (port) => textsIn(port.security_groups).length > 0 || port.port_security_enabled === false,
  )
  if (plain.length === ports.length && groups.size === 1 && secured) return plain
  const kept = plain.filter((port) => isDeepStrictEqual(groupsOf(builder, port), ['default']))
  if (kept.length < plain.length) {
    const name = builder.nameOf(server.id)
    builder.warnings.push(
      `${name} has a nameless port as a resource; if Nova made it, replacing the server loses that port`,
    )
  }
  return kept
}

/** The ports that are resources of their own. The rest come and go with a server, a router or another service. */
export function standalonePorts(builder: TemplateBuilder): JsonObject[] {
  const implied = new Set(builder.included('servers').flatMap((server) => novaPorts(builder, server)))
  const vipPorts = new Set(builder.all('loadbalancers').map(({ vip_port_id: id }) => id))
  return builder.all('ports').filter((port) => {
    if (isRouterPort(builder, port)) return !isAtGateway(builder, port)
    if (textOf(port.device_owner).startsWith('compute:')) return builder.has(port.device_id) && !implied.has(port)
    return !port.device_owner && !vipPorts.has(port.id)
  })
}

/** An address on someone else's subnet is not kept, since a copy of the stack would collide with it. */
function addressOf(builder: TemplateBuilder, address: JsonObject): JsonObject {
  return {
    subnet: builder.reference(address.subnet_id, 'subnet'),
    ...(builder.has(address.subnet_id) && pick(address, 'ip_address')),
  }
}

function describePort(builder: TemplateBuilder, port: JsonObject): void {
  const addresses = requestedAddresses(builder, port)
  const pairs = objectsIn(port.allowed_address_pairs).map((pair) =>
    pair.mac_address === port.mac_address ? pick(pair, 'ip_address') : pair,
  )
  const secured = port.port_security_enabled !== false && !isRouterPort(builder, port)
  const network = builder.all('networks').find(({ id }) => id === port.network_id)
  const asNetwork = port.port_security_enabled === (network?.port_security_enabled ?? true)
  builder.describe(port, 'OS::Neutron::Port', {
    ...pick(port, 'name'),
    network: builder.reference(port.network_id, 'network'),
    fixed_ips: addresses.length > 0 ? addresses.map((address) => addressOf(builder, address)) : undefined,
    no_fixed_ips: objectsIn(port.fixed_ips).length === 0,
    security_groups: secured ? groupsOf(builder, port) : undefined,
    port_security_enabled: asNetwork ? undefined : port.port_security_enabled,
    ...pick(
      { ...port, allowed_address_pairs: pairs },
      'allowed_address_pairs',
      'admin_state_up',
      'binding:vnic_type',
      'tags',
    ),
    ...(!port.device_id && pick(port, 'dns_name')),
    qos_policy: builder.reference(port.qos_policy_id, 'QoS policy'),
    ...descriptionSpecs(port),
  })
}

/** A floating IP on a port that Nova made is attached in the server's `networks` instead. */
function targetOf(builder: TemplateBuilder, address: JsonObject): JsonObject {
  const balancer = builder.included('loadbalancers').find(({ vip_port_id: id }) => id === address.port_id)
  if (balancer) return { port_id: { get_attr: [builder.nameOf(balancer.id), 'vip_port_id'] } }
  const port = builder.included('ports').find(({ id }) => id === address.port_id)
  if (!port) return {}
  const several = objectsIn(port.fixed_ips).length > 1 && builder.has(port.network_id)
  return { port_id: builder.reference(port.id, 'port'), ...(several && pick(address, 'fixed_ip_address')) }
}

/** Only an administrator may ask for a given address, so the template names none. */
function describeFloatingIp(builder: TemplateBuilder, address: JsonObject): void {
  const router = address.port_id ? textOf(address.router_id) : ''
  const interfaces = [...builder.adopt].filter(([, id]) => router !== '' && id.startsWith(`${router}:subnet_id=`))
  const properties = {
    floating_network: builder.reference(address.floating_network_id, 'network'),
    ...targetOf(builder, address),
    ...pick(address, 'dns_name', 'dns_domain'),
    ...descriptionSpecs(address),
  }
  builder.describe(
    address,
    'OS::Neutron::FloatingIP',
    properties,
    interfaces.map(([name]) => name),
  )
}

export function describePorts(builder: TemplateBuilder): void {
  for (const port of builder.included('ports')) describePort(builder, port)
  for (const address of builder.included('floatingips')) describeFloatingIp(builder, address)
}
