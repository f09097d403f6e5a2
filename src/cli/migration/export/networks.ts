import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../../openstack/http/fields.ts'
import { idOf, textOf } from '../../../resources/rest/response.ts'
import { type Draft, pick } from './template-builder.ts'

const INTERFACE_OWNER = /^network:(router_interface|ha_router_replicated_interface)/

/** Heat has no property for a description on most of Neutron's objects. */
export function described(object: JsonObject): JsonObject {
  return object.description ? { value_specs: { description: object.description } } : {}
}

function subnetOf(draft: Draft, address: JsonObject | undefined): JsonObject | undefined {
  return draft.all('subnets').find(({ id }) => id === address?.subnet_id)
}

export function isRouterPort(draft: Draft, port: JsonObject): boolean {
  return INTERFACE_OWNER.test(textOf(port.device_owner)) && draft.has(port.device_id)
}

/** A router that joins a subnet takes its gateway address; one at another address was given a port. */
export function isAtGateway(draft: Draft, port: JsonObject): boolean {
  return objectsIn(port.fixed_ips).every((address) => {
    const subnet = subnetOf(draft, address)
    return !subnet || subnet.gateway_ip === address.ip_address
  })
}

/** Neutron works out a SLAAC address from the MAC address, and refuses a request for one. */
export function isAutomatic(draft: Draft, address: JsonObject): boolean {
  return ['slaac', 'dhcpv6-stateless'].includes(textOf(subnetOf(draft, address)?.ipv6_address_mode))
}

function describeNetwork(draft: Draft, network: JsonObject): void {
  if (network['router:external'] || network.shared) {
    draft.warnings.push(
      `${draft.nameOf(network.id)} is shared or external; its provider settings are not in the template`,
    )
  }
  draft.describe(network, 'OS::Neutron::Net', {
    ...pick(network, 'name', 'admin_state_up', 'shared', 'dns_domain', 'availability_zone_hints', 'tags'),
    port_security_enabled: network.port_security_enabled === false ? false : undefined,
    qos_policy: draft.refer(network.qos_policy_id, 'QoS policy'),
    ...described(network),
  })
}

function describeSubnet(draft: Draft, subnet: JsonObject): void {
  if (subnet.subnetpool_id) {
    draft.warnings.push(`${draft.nameOf(subnet.id)} comes from a subnet pool; the template gives its CIDR instead`)
  }
  draft.describe(subnet, 'OS::Neutron::Subnet', {
    ...pick(subnet, 'name'),
    network: draft.refer(subnet.network_id, 'network'),
    ...pick(subnet, 'cidr', 'ip_version'),
    gateway_ip: subnet.gateway_ip ?? null,
    ...pick(subnet, 'enable_dhcp', 'allocation_pools', 'dns_nameservers', 'host_routes', 'tags'),
    ...pick(subnet, 'ipv6_ra_mode', 'ipv6_address_mode'),
    ...described(subnet),
  })
}

/** Gives the names of the interfaces. */
function describeInterfaces(draft: Draft, router: JsonObject): string[] {
  const ports = draft.all('ports').filter((port) => port.device_id === router.id && isRouterPort(draft, port))
  const joints = ports.flatMap((port) =>
    draft.has(port.id)
      ? [{ by: 'port', target: idOf(port) }]
      : objectsIn(port.fixed_ips).map(({ subnet_id: id }) => ({ by: 'subnet', target: textOf(id) })),
  )
  return joints.flatMap(({ by, target }) => {
    const id = `${idOf(router)}:${by}_id=${target}`
    if (draft.inventory.owned.has(id) || draft.inventory.owned.has(target)) return []
    return draft.link(`${draft.nameOf(router.id)}_${draft.nameOf(target) || by}`, id, {
      type: 'OS::Neutron::RouterInterface',
      properties: { router: draft.refer(router.id, 'router'), [by]: draft.refer(target, by) },
    })
  })
}

/** Whether SNAT is on and which address the gateway has are an administrator's to say. */
function describeRouter(draft: Draft, router: JsonObject): void {
  const gateway = objectIn(router.external_gateway_info)
  const network = draft.refer(gateway.network_id, 'network')
  draft.describe(router, 'OS::Neutron::Router', {
    ...pick(router, 'name', 'admin_state_up', 'availability_zone_hints', 'tags'),
    external_gateway_info: network && { network, ...(gateway.enable_snat === false && { enable_snat: false }) },
    ...described(router),
  })
  const after = describeInterfaces(draft, router)
  for (const { destination, nexthop } of objectsIn(router.routes)) {
    const id = [router.id, destination, nexthop].map(textOf).join(':')
    if (draft.inventory.owned.has(id)) continue
    const properties = { router_id: draft.refer(router.id, 'router'), destination, nexthop }
    draft.link(`${draft.nameOf(router.id)}_route`, id, { type: 'OS::Neutron::ExtraRoute', properties, after })
  }
}

export function describeNetworks(draft: Draft): void {
  for (const network of draft.chosen('networks')) describeNetwork(draft, network)
  for (const subnet of draft.chosen('subnets')) describeSubnet(draft, subnet)
  for (const router of draft.chosen('routers')) describeRouter(draft, router)
}
