import { z } from 'zod'
import { type Actor, refuse } from '../service.ts'
import { invalid } from './collection.ts'
import { requireSubnet } from './find.ts'
import { hostsOf, ipAddress, rangeOf, toAddress, toNumber, versionOf, within } from './ip.ts'
import type { FixedIp, Port, Subnet } from '../tables/neutron.ts'

export const addressRequests = z.array(
  z.strictObject({ subnet_id: z.string().optional(), ip_address: ipAddress.optional() }),
)
export type AddressRequest = z.infer<typeof addressRequests>[number]
type Holder = Pick<Port, 'id' | 'network_id' | 'mac_address' | 'fixed_ips' | 'device_owner'>

/** How many addresses each subnet has handed out, so that the search for a free one starts after them. */
const handedOut = new WeakMap<Subnet, bigint>()

export function isAutomatic({ ipv6_address_mode, ipv6_ra_mode }: Subnet): boolean {
  return /slaac|stateless/.test(`${ipv6_address_mode} ${ipv6_ra_mode}`)
}

export function automaticAddress(subnet: Subnet, mac: string): FixedIp {
  const digits = mac.replaceAll(':', '')
  const host = BigInt(`0x${digits.slice(0, 6)}fffe${digits.slice(6)}`) ^ (2n << 56n)
  return { subnet_id: subnet.id, ip_address: toAddress(rangeOf(subnet.cidr)[0] + host, 6) }
}

/** Chooses a port's addresses. Nothing is stored, so a refusal leaves no trace. */
class Allocation {
  readonly chosen: FixedIp[] = []
  readonly subnets: readonly Subnet[]
  readonly #actor: Actor
  readonly #port: Holder

  constructor(actor: Actor, port: Holder) {
    this.#actor = actor
    this.#port = port
    this.subnets = actor.simulation.neutron.subnets.where('network_id', port.network_id)
  }

  /** An address that the port already has stays in its subnet, whichever one the request names. */
  exact(ip_address: string, subnetId: string | undefined): void {
    const held = this.#port.fixed_ips.find((ip) => ip.ip_address === ip_address)
    if (held) return void this.chosen.push(held)
    const fits = (subnet: Subnet): boolean =>
      subnet.ip_version === versionOf(ip_address) && within(hostsOf(subnet.cidr), ip_address)
    const subnet = subnetId ? this.#subnet(subnetId) : this.subnets.find(fits)
    if (!subnet || !fits(subnet)) {
      const [place, type] = subnet
        ? ['the specified subnet', 'InvalidIpForSubnet']
        : ['any of the subnets on the specified network', 'InvalidIpForNetwork']
      refuse(400, `IP address ${ip_address} is not a valid IP for ${place}.`, type)
    }
    if (!this.#isFree(subnet, ip_address)) {
      refuse(409, `IP address ${ip_address} already allocated in subnet ${subnet.id}`, 'IpAddressAlreadyAllocated')
    }
    this.chosen.push({ subnet_id: subnet.id, ip_address })
  }

  /** A port keeps an address that it already has there. */
  fromSubnet(id: string): void {
    const subnet = this.#subnet(id)
    const held = this.#port.fixed_ips.find((ip) => ip.subnet_id === id && this.#isFree(subnet, ip.ip_address))
    if (held) this.chosen.push(held)
    else this.fromAny([subnet])
  }

  fromAny(subnets: readonly Subnet[]): void {
    for (const subnet of subnets) {
      const address = isAutomatic(subnet) ? automaticAddress(subnet, this.#port.mac_address) : this.#next(subnet)
      if (address) return void this.chosen.push(address)
    }
    refuse(409, `No more IP addresses available on network ${this.#port.network_id}.`, 'IpAddressGenerationFailure')
  }

  /** Neutron picks at random. Starting two thirds in keeps clear of the addresses that templates like to name. */
  #next(subnet: Subnet): FixedIp | undefined {
    for (const pool of subnet.allocation_pools) {
      const first = toNumber(pool.start)
      const size = toNumber(pool.end) - first + 1n
      const skipped = handedOut.get(subnet) ?? 0n
      for (let step = skipped; step < skipped + size; step++) {
        const ip_address = toAddress(first + (((size * 2n) / 3n + step) % size), subnet.ip_version)
        if (!this.#isFree(subnet, ip_address)) continue
        handedOut.set(subnet, step + 1n)
        return { subnet_id: subnet.id, ip_address }
      }
    }
    return undefined
  }

  #subnet(id: string): Subnet {
    const subnet = requireSubnet(this.#actor, id)
    if (subnet.network_id === this.#port.network_id) return subnet
    return invalid(
      `Failed to create port on network ${this.#port.network_id}, because fixed_ips included invalid subnet ${id}`,
    )
  }

  #isFree(subnet: Subnet, address: string): boolean {
    const holders = this.#actor.simulation.neutron.ports.where('address', `${subnet.id} ${address}`)
    return holders.every(({ id }) => id === this.#port.id) && this.chosen.every((ip) => ip.ip_address !== address)
  }
}

/** With no requests, one address of each IP version. */
export function allocate(actor: Actor, port: Holder, requests: readonly AddressRequest[] | undefined): FixedIp[] {
  const allocation = new Allocation(actor, port)
  for (const { ip_address, subnet_id } of requests ?? []) if (ip_address) allocation.exact(ip_address, subnet_id)
  for (const { ip_address, subnet_id } of requests ?? []) {
    if (!ip_address) allocation.fromSubnet(subnet_id ?? invalid('IP allocation requires subnet_id or ip_address'))
  }
  if (requests) return allocation.chosen
  const pooled = allocation.subnets.filter((subnet) => !isAutomatic(subnet))
  for (const family of Map.groupBy(pooled, (subnet) => subnet.ip_version).values()) allocation.fromAny(family)
  for (const subnet of allocation.subnets.filter(isAutomatic)) allocation.fromAny([subnet])
  return allocation.chosen
}
