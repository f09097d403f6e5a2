import { z } from 'zod'
import { type Actor, parse, refuse } from '../service.ts'
import { type Collection, forbidden, newRow, noPolicy, ownership, text } from './collection.ts'
import { GATEWAY_OWNER, INTERFACE_OWNER, requireNetwork, requirePort, routerPorts } from './find.ts'
import { ipAddress, versionOf } from './ip.ts'
import { addServicePort } from './ports.ts'
import type { FixedIp, FloatingIp, Port } from '../tables/neutron.ts'

const changeable = z
  .strictObject({
    description: text,
    port_id: z.string().nullable(),
    fixed_ip_address: ipAddress.nullable(),
    qos_policy_id: noPolicy,
  })
  .partial()
const creatable = changeable.extend({
  floating_network_id: z.string(),
  floating_ip_address: ipAddress.optional(),
  subnet_id: z.string().optional(),
  dns_name: text.default(''),
  dns_domain: text.default(''),
  ...ownership,
})

function badRequest(reason: string): never {
  return refuse(400, `Bad floatingip request: ${reason}.`, 'BadRequest')
}

function addressOf(port: Port, wanted: string | null | undefined): FixedIp {
  const addresses = port.fixed_ips.filter((ip) => versionOf(ip.ip_address) === 4)
  if (wanted) {
    return (
      addresses.find((ip) => ip.ip_address === wanted) ?? badRequest(`Port ${port.id} does not have fixed ip ${wanted}`)
    )
  }
  if (addresses.length > 1) badRequest(`Port ${port.id} has multiple fixed IPv4 addresses. Must provide a specific one`)
  return addresses[0] ?? badRequest(`Cannot add floating IP to port ${port.id} that has no fixed IPv4 addresses`)
}

function target(
  actor: Actor,
  { id, floating_network_id: network }: Pick<FloatingIp, 'id' | 'floating_network_id'>,
  { port_id, fixed_ip_address }: z.infer<typeof changeable>,
): Pick<FloatingIp, 'port_id' | 'fixed_ip_address' | 'router_id'> {
  if (!port_id && fixed_ip_address) badRequest('fixed_ip_address cannot be specified without a port_id')
  if (!port_id) return { port_id: null, fixed_ip_address: null, router_id: null }
  const { ports, floatingIps } = actor.simulation.neutron
  const { subnet_id, ip_address } = addressOf(requirePort(actor, port_id), fixed_ip_address)
  const router_id = ports
    .where('subnet', subnet_id)
    .filter((port) => port.device_owner === INTERFACE_OWNER)
    .find((port) => routerPorts(actor, port.device_id, GATEWAY_OWNER)[0]?.network_id === network)?.device_id
  if (!router_id) {
    const result = `Therefore, cannot associate Port ${port_id} with a Floating IP.`
    const message = `External network ${network} is not reachable from subnet ${subnet_id}.  ${result}`
    refuse(404, message, 'ExternalGatewayForFloatingIPNotFound')
  }
  if (floatingIps.where('port_id', port_id).some((other) => other.id !== id && other.fixed_ip_address === ip_address)) {
    const reason = `as that fixed IP already has a floating IP on external network ${network}`
    const message = `Cannot associate floating IP ${id} with port ${port_id} using fixed IP ${ip_address}, ${reason}.`
    refuse(409, message, 'FloatingIPPortAlreadyAssociated')
  }
  return { port_id, fixed_ip_address: ip_address, router_id }
}

export const floatingIps: Collection<FloatingIp> = {
  item: 'floatingip',
  title: 'Floating IP',
  table: (tables) => tables.floatingIps,
  derived: () => ({ status: 'DOWN', qos_policy_id: null, port_forwardings: [] }),
  create(actor, fields) {
    const { subnet_id, floating_ip_address: ip_address, ...given } = parse(creatable, fields)
    const network_id = given.floating_network_id
    if (ip_address && !actor.who.admin) forbidden('create_floatingip:floating_ip_address')
    if (!requireNetwork(actor, network_id)['router:external']) {
      badRequest(`Network ${network_id} is not a valid external network`)
    }
    const row = { ...given, ...newRow(actor, given) }
    const pointed = target(actor, row, given)
    const device = { network_id, device_id: row.id, device_owner: 'network:floatingip' }
    const port = addServicePort(actor, device, (subnet_id ?? ip_address) ? [{ subnet_id, ip_address }] : undefined)
    const floating_ip_address = port.fixed_ips[0]?.ip_address ?? ''
    return actor.simulation.neutron.floatingIps.add({ ...row, ...pointed, floating_ip_address })
  },
  change(actor, row, fields) {
    const given = parse(changeable, fields)
    return 'port_id' in given || given.fixed_ip_address ? { ...given, ...target(actor, row, given) } : given
  },
  remove({ simulation: { neutron } }, row) {
    for (const port of neutron.ports.where('device_id', row.id)) neutron.ports.delete(port)
    neutron.floatingIps.delete(row)
  },
}
