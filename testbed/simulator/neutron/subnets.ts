import { z } from 'zod'
import { type Actor, owns, parse, refuse } from '../service.ts'
import { automaticAddress, isAutomatic } from './allocation.ts'
import { type Collection, flag, forbidden, invalid, newRow, ownership, text, whole } from './collection.ts'
import { INTERFACE_OWNER, requireNetwork, seesSubnet, SERVICE_OWNERS } from './find.ts'
import { updateMetadataPort } from './metadata-ports.ts'
import { hostsOf, ipAddress, ipBlock, overlap, type Range, toAddress, toNumber, versionOf, within } from './ip.ts'
import type { Pool, Subnet } from '../tables/neutron.ts'

const mode = z.enum(['dhcpv6-stateful', 'dhcpv6-stateless', 'slaac']).nullable().default(null)
const changeable = z
  .strictObject({
    name: text,
    description: text,
    gateway_ip: ipAddress.nullable(),
    enable_dhcp: flag,
    dns_nameservers: z.array(ipAddress).max(5),
    allocation_pools: z.array(z.strictObject({ start: ipAddress, end: ipAddress })),
    host_routes: z.array(z.strictObject({ destination: ipBlock, nexthop: ipAddress })),
    service_types: z.array(text),
    dns_publish_fixed_ip: flag,
  })
  .partial()
const creatable = changeable.extend({
  network_id: z.string(),
  cidr: ipBlock,
  ip_version: whole,
  ipv6_address_mode: mode,
  ipv6_ra_mode: mode,
  ...ownership,
})

const DEFAULTS = {
  name: '',
  enable_dhcp: true,
  dns_nameservers: [],
  host_routes: [],
  service_types: [],
  subnetpool_id: null,
  dns_publish_fixed_ip: false,
}

function poolsAround(cidr: string, gateway: string | null): Pool[] {
  const [first, last] = hostsOf(cidr)
  const split = gateway && within([first, last], gateway) ? toNumber(gateway) : last + 1n
  const ranges: Range[] = [
    [first, split - 1n],
    [split + 1n, last],
  ]
  return ranges
    .filter(([start, end]) => start <= end)
    .map(([start, end]) => ({ start: toAddress(start, versionOf(cidr)), end: toAddress(end, versionOf(cidr)) }))
}

function checkPools({ cidr, gateway_ip: gateway, allocation_pools: pools }: Subnet): void {
  for (const { start, end } of pools) {
    if (!within(hostsOf(cidr), start) || !within(hostsOf(cidr), end)) {
      const message = `The allocation pool ${start}-${end} spans beyond the subnet cidr ${cidr}.`
      refuse(400, message, 'OutOfBoundsAllocationPool')
    }
    if (gateway && within([toNumber(start), toNumber(end)], gateway)) {
      const message = `Gateway ip ${gateway} conflicts with allocation pool ${start}-${end}.`
      refuse(409, message, 'GatewayConflictWithAllocationPools')
    }
  }
}

function create(actor: Actor, fields: unknown): Subnet {
  const { subnets, ports } = actor.simulation.neutron
  const given = parse(creatable, fields)
  const { cidr, network_id, ip_version } = given
  if (!owns(actor, requireNetwork(actor, network_id))) forbidden('create_subnet')
  if (versionOf(cidr) !== ip_version) invalid(`cidr '${cidr}' does not match the ip_version '${ip_version}'`)
  if (subnets.where('network_id', network_id).some((other) => overlap(other.cidr, cidr))) {
    invalid(`Requested subnet with cidr: ${cidr} for network: ${network_id} overlaps with another subnet`)
  }
  const { gateway_ip = toAddress(hostsOf(cidr)[0], ip_version), allocation_pools = poolsAround(cidr, gateway_ip) } =
    given
  const subnet = { ...DEFAULTS, ...given, gateway_ip, allocation_pools, ...newRow(actor, given) }
  checkPools(subnet)
  for (const port of isAutomatic(subnet) ? ports.where('network_id', network_id) : []) {
    if (port.device_owner === INTERFACE_OWNER) continue
    ports.update(port, { fixed_ips: [...port.fixed_ips, automaticAddress(subnet, port.mac_address)] })
  }
  subnets.add(subnet)
  updateMetadataPort(actor, subnet, subnet.enable_dhcp)
  return subnet
}

export const subnets: Collection<Subnet> = {
  item: 'subnet',
  title: 'Subnet',
  table: (tables) => tables.subnets,
  visible: seesSubnet,
  create,
  change(actor, subnet, fields) {
    const { simulation } = actor
    const given = parse(changeable, fields)
    const [holder] = simulation.neutron.ports.where('address', `${subnet.id} ${subnet.gateway_ip}`)
    const moved = given.gateway_ip && given.gateway_ip !== subnet.gateway_ip
    if (moved && holder?.device_owner === INTERFACE_OWNER) {
      const message = `Current gateway ip ${subnet.gateway_ip} already in use by port ${holder.id}. Unable to update.`
      refuse(409, message, 'GatewayIpInUse')
    }
    checkPools({ ...subnet, ...given })
    if (given.enable_dhcp !== undefined) updateMetadataPort(actor, { ...subnet, ...given }, given.enable_dhcp)
    return given
  },
  remove({ simulation: { neutron } }, subnet) {
    const users = neutron.ports.where('subnet', subnet.id)
    const owners = users.map((port) => port.device_owner).filter((owner) => !SERVICE_OWNERS.has(owner))
    if (owners.some((owner) => !isAutomatic(subnet) || owner === INTERFACE_OWNER)) {
      const reason = 'One or more ports have an IP allocation from this subnet'
      refuse(409, `Unable to complete operation on subnet ${subnet.id}: ${reason}.`, 'SubnetInUse')
    }
    for (const port of users) {
      neutron.ports.update(port, { fixed_ips: port.fixed_ips.filter((ip) => ip.subnet_id !== subnet.id) })
    }
    neutron.subnets.delete(subnet)
  },
}
