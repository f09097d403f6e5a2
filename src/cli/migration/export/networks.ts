import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../../openstack/http/fields.ts'
import { idOf, textOf } from '../../../resources/common/response.ts'
import { type TemplateBuilder, pick } from './template-builder.ts'

const INTERFACE_OWNER = /^network:(router_interface|ha_router_replicated_interface)/

/** Heat has no property for a description on most of Neutron's objects. */
export function descriptionSpecs(object: JsonObject): JsonObject {
  return object.description ? { value_specs: { description: object.description } } : {}
}

function subnetOf(builder: TemplateBuilder, address: JsonObject | undefined): JsonObject | undefined {
  return builder.all('subnets').find(({ id }) => id === address?.subnet_id)
}

export function isRouterPort(builder: TemplateBuilder, port: JsonObject): boolean {
  return INTERFACE_OWNER.test(textOf(port.device_owner)) && builder.has(port.device_id)
}

/** A router that is attached by subnet takes its gateway address. At any other address it was attached by port. */
export function isAtGateway(builder: TemplateBuilder, port: JsonObject): boolean {
  return objectsIn(port.fixed_ips).every((address) => {
    const subnet = subnetOf(builder, address)
    return !subnet || subnet.gateway_ip === address.ip_address
  })
}

/** Neutron works out a SLAAC address from the MAC address, and refuses a request for one. */
export function isAutomatic(builder: TemplateBuilder, address: JsonObject): boolean {
  return ['slaac', 'dhcpv6-stateless'].includes(textOf(subnetOf(builder, address)?.ipv6_address_mode))
}

function describeNetwork(builder: TemplateBuilder, network: JsonObject): void {
  if (network['router:external'] || network.shared) {
    builder.warnings.push(
      `${builder.nameOf(network.id)} is shared or external; its provider settings are not in the template`,
    )
  }
  builder.describe(network, 'OS::Neutron::Net', {
    ...pick(network, 'name', 'admin_state_up', 'shared', 'dns_domain', 'availability_zone_hints', 'tags'),
    port_security_enabled: network.port_security_enabled === false ? false : undefined,
    qos_policy: builder.reference(network.qos_policy_id, 'QoS policy'),
    ...descriptionSpecs(network),
  })
}

function describeSubnet(builder: TemplateBuilder, subnet: JsonObject): void {
  if (subnet.subnetpool_id) {
    builder.warnings.push(`${builder.nameOf(subnet.id)} comes from a subnet pool; the template gives its CIDR instead`)
  }
  builder.describe(subnet, 'OS::Neutron::Subnet', {
    ...pick(subnet, 'name'),
    network: builder.reference(subnet.network_id, 'network'),
    ...pick(subnet, 'cidr', 'ip_version'),
    gateway_ip: subnet.gateway_ip ?? null,
    ...pick(subnet, 'enable_dhcp', 'allocation_pools', 'dns_nameservers', 'host_routes', 'tags'),
    ...pick(subnet, 'ipv6_ra_mode', 'ipv6_address_mode'),
    ...descriptionSpecs(subnet),
  })
}

/** Returns the resource names of the interfaces. */
function describeInterfaces(builder: TemplateBuilder, router: JsonObject): string[] {
  const ports = builder.all('ports').filter((port) => port.device_id === router.id && isRouterPort(builder, port))
  const interfaces = ports.flatMap((port) =>
    builder.has(port.id)
      ? [{ by: 'port', target: idOf(port) }]
      : objectsIn(port.fixed_ips).map(({ subnet_id: id }) => ({ by: 'subnet', target: textOf(id) })),
  )
  return interfaces.flatMap(({ by, target }) => {
    const id = `${idOf(router)}:${by}_id=${target}`
    if (builder.inventory.owned.has(id) || builder.inventory.owned.has(target)) return []
    return builder.addUnreferenced(`${builder.nameOf(router.id)}_${builder.nameOf(target) || by}`, id, {
      type: 'OS::Neutron::RouterInterface',
      properties: { router: builder.reference(router.id, 'router'), [by]: builder.reference(target, by) },
    })
  })
}

/** Only an administrator may set SNAT or the gateway's address, so the address is left out, and SNAT unless it is off. */
function describeRouter(builder: TemplateBuilder, router: JsonObject): void {
  const gateway = objectIn(router.external_gateway_info)
  const network = builder.reference(gateway.network_id, 'network')
  builder.describe(router, 'OS::Neutron::Router', {
    ...pick(router, 'name', 'admin_state_up', 'availability_zone_hints', 'tags'),
    external_gateway_info: network && { network, ...(gateway.enable_snat === false && { enable_snat: false }) },
    ...descriptionSpecs(router),
  })
  const dependsOn = describeInterfaces(builder, router)
  for (const { destination, nexthop } of objectsIn(router.routes)) {
    const id = [router.id, destination, nexthop].map(textOf).join(':')
    if (builder.inventory.owned.has(id)) continue
    const properties = { router_id: builder.reference(router.id, 'router'), destination, nexthop }
    builder.addUnreferenced(`${builder.nameOf(router.id)}_route`, id, {
      type: 'OS::Neutron::ExtraRoute',
      properties,
      dependsOn,
    })
  }
}

export function describeNetworks(builder: TemplateBuilder): void {
  for (const network of builder.included('networks')) describeNetwork(builder, network)
  for (const subnet of builder.included('subnets')) describeSubnet(builder, subnet)
  for (const router of builder.included('routers')) describeRouter(builder, router)
}
