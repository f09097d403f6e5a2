import { randomBytes } from 'node:crypto'
import { z } from 'zod'
import { ADMIN } from '../accounts.ts'
import { type Actor, owns, parse, refuse } from '../service.ts'
import { type AddressRequest, addressRequests, allocate, automaticAddress, isAutomatic } from './allocation.ts'
import { type Collection, flag, forbidden, newRow, noPolicy, ownership, text } from './collection.ts'
import { findGroup, requireGroup, requireNetwork } from './find.ts'
import type { FixedIp, Port } from '../tables/neutron.ts'

const mac = z
  .string()
  .regex(/^[\da-f]{2}([:-][\da-f]{2}){5}$/i)
  .transform((given) => given.toLowerCase().replaceAll('-', ':'))
const changeable = z
  .strictObject({
    name: text,
    description: text,
    admin_state_up: flag,
    mac_address: mac,
    fixed_ips: addressRequests,
    device_id: text,
    device_owner: text,
    security_groups: z.array(z.string()),
    port_security_enabled: flag,
    allowed_address_pairs: z.array(z.strictObject({ ip_address: z.string(), mac_address: mac.optional() })),
    extra_dhcp_opts: z.array(z.unknown()),
    dns_name: text.toLowerCase(),
    dns_domain: text.toLowerCase(),
    'binding:vnic_type': z.string(),
    qos_policy_id: noPolicy,
  })
  .partial()
const creatable = changeable.extend({ network_id: z.string(), propagate_uplink_status: flag.optional(), ...ownership })

const DEFAULTS = {
  name: '',
  status: 'DOWN',
  admin_state_up: true,
  device_id: '',
  device_owner: '',
  dns_name: '',
  dns_domain: '',
  extra_dhcp_opts: [],
  'binding:vnic_type': 'normal',
  propagate_uplink_status: true,
  qos_policy_id: null,
  qos_network_policy_id: null,
  ip_allocation: 'immediate',
}

function freeMac({ simulation }: Actor, network: string, wanted: string | undefined): string {
  const isTaken = (address: string): boolean => simulation.neutron.ports.count('mac', `${network} ${address}`) > 0
  if (wanted && isTaken(wanted)) {
    const message = `Unable to complete operation for network ${network}. The mac address ${wanted} is in use.`
    refuse(409, message, 'MacAddressInUse')
  }
  let address = wanted
  while (!address || isTaken(address)) address = `fa:16:3e${randomBytes(3).toString('hex').replaceAll(/../g, ':$&')}`
  return address
}

/** Checks the three settings that depend on each other, as they would be after the request. */
function security(
  actor: Actor,
  port: Pick<Port, 'mac_address' | 'security_groups' | 'allowed_address_pairs' | 'port_security_enabled'>,
  given: z.infer<typeof changeable>,
): Pick<Port, 'security_groups' | 'allowed_address_pairs' | 'port_security_enabled'> {
  const { port_security_enabled = port.port_security_enabled } = given
  const security_groups = [
    ...new Set(given.security_groups?.map((id) => requireGroup(actor, id).id) ?? port.security_groups),
  ]
  const pairs = given.allowed_address_pairs ?? port.allowed_address_pairs
  if (!port_security_enabled && security_groups.length > 0) {
    if (!given.security_groups) {
      const message =
        'Port has security group associated. Cannot disable port security or ip address until it is removed'
      refuse(409, message, 'PortSecurityPortHasSecurityGroup')
    }
    const message = 'Port security must be enabled and port must have an IP address in order to use security groups.'
    refuse(400, message, 'PortSecurityAndIPRequiredForSecurityGroups')
  }
  if (!port_security_enabled && pairs.length > 0) {
    const message = 'Port Security must be enabled in order to have allowed address pairs on a port.'
    refuse(409, message, 'AddressPairAndPortSecurityRequired')
  }
  const allowed_address_pairs = pairs.map((pair) => ({ mac_address: port.mac_address, ...pair }))
  return { port_security_enabled, security_groups, allowed_address_pairs }
}

/** A port cannot give up an automatic IPv6 address by leaving it out. */
function keptAutomatically({ simulation }: Actor, port: Port, chosen: readonly FixedIp[]): FixedIp[] {
  return simulation.neutron.subnets
    .where('network_id', port.network_id)
    .filter((subnet) => isAutomatic(subnet) && chosen.every((ip) => ip.subnet_id !== subnet.id))
    .filter((subnet) => port.fixed_ips.some((ip) => ip.subnet_id === subnet.id))
    .map((subnet) => automaticAddress(subnet, port.mac_address))
}

function create(actor: Actor, fields: unknown): Port {
  const given = parse(creatable, fields)
  const network = requireNetwork(actor, given.network_id)
  if (!owns(actor, network) && !network.shared) forbidden('create_port')
  const mac_address = freeMac(actor, network.id, given.mac_address)
  const port = { ...DEFAULTS, ...given, ...newRow(actor, given), mac_address, fixed_ips: [] }
  const secured =
    !port.device_owner.startsWith('network:') && (given.port_security_enabled ?? network.port_security_enabled)
  const security_groups = secured ? [findGroup(actor, 'default')?.id ?? []].flat() : []
  const usual = { mac_address, security_groups, allowed_address_pairs: [], port_security_enabled: secured }
  return actor.simulation.neutron.ports.add({
    ...port,
    ...security(actor, usual, given),
    fixed_ips: allocate(actor, port, given.fixed_ips),
  })
}

/** The port behind a floating IP or a router's gateway, which belongs to no project. */
export function addServicePort(
  { simulation }: Actor,
  device: { network_id: string; device_id: string; device_owner: string },
  fixed_ips: readonly AddressRequest[] | undefined,
): Port {
  return create({ simulation, who: ADMIN }, { ...device, project_id: '', ...(fixed_ips && { fixed_ips }) })
}

/** Its floating IPs lose their target. */
export function dropPort({ simulation: { neutron } }: Actor, port: Port): void {
  for (const floatingIp of neutron.floatingIps.where('port_id', port.id)) {
    neutron.floatingIps.update(floatingIp, { port_id: null, fixed_ip_address: null, router_id: null })
  }
  neutron.ports.delete(port)
}

export const ports: Collection<Port> = {
  item: 'port',
  title: 'Port',
  table: (tables) => tables.ports,
  visible: (actor, port) =>
    owns(actor, port) || owns(actor, actor.simulation.neutron.networks.get(port.network_id) ?? port),
  create,
  derived: (_, { fixed_ips, dns_name }) => ({
    dns_assignment: fixed_ips.map(({ ip_address }) => {
      const hostname = dns_name || `host-${ip_address.replaceAll(/[.:]/g, '-')}`
      return { ip_address, hostname, fqdn: `${hostname}.simulator.test.` }
    }),
  }),
  change(actor, port, fields) {
    const given = parse(changeable, fields)
    if (given.mac_address && !actor.who.admin) forbidden('update_port:mac_address')
    const chosen = given.fixed_ips ? allocate(actor, port, given.fixed_ips) : port.fixed_ips
    const pointed = actor.simulation.newer ? actor.simulation.neutron.floatingIps.where('port_id', port.id) : []
    // Neutron looks at the request, so an address that the port would keep counts as lost unless it is spelt out.
    const asked = given.fixed_ips ?? port.fixed_ips
    if (pointed.some(({ fixed_ip_address }) => !asked.some(({ ip_address }) => ip_address === fixed_ip_address))) {
      const reason = 'because its original fixed_ip has been associated to a floating ip'
      refuse(400, `Bad request: Cannot update the fixed_ips of the port ${port.id}, ${reason}.`, 'BadRequest')
    }
    return {
      ...given,
      ...security(actor, port, given),
      fixed_ips: [...chosen, ...keptAutomatically(actor, port, chosen)],
    }
  },
  remove(actor, port) {
    const { routers, floatingIps } = actor.simulation.neutron
    if (port.device_owner.startsWith('network:') && (routers.get(port.device_id) ?? floatingIps.get(port.device_id))) {
      const message = `Port ${port.id} cannot be deleted directly via the port API: has device owner ${port.device_owner}.`
      refuse(409, message, 'ServicePortInUse')
    }
    dropPort(actor, port)
  },
}
