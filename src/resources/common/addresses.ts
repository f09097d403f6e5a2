import ipaddr from 'ipaddr.js'
import type { Exclusive } from '../../engine/resource/resource-type.ts'

type Address = ipaddr.IPv4 | ipaddr.IPv6

function toNumber(address: Address): bigint {
  return BigInt(`0x${Buffer.from(address.toByteArray()).toString('hex')}`)
}

function isAddress(text: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text)
}

function familyOf(text: string): typeof ipaddr.IPv4 | typeof ipaddr.IPv6 {
  return text.includes(':') ? ipaddr.IPv6 : ipaddr.IPv4
}

/** One spelling for each address or network. A network of one address is that address. Other text stays as it is. */
export function canonicalAddress(text: string): string {
  const [address = '', prefix] = text.split('/')
  if (!isAddress(address)) return text
  if (prefix === undefined || prefix === (address.includes(':') ? '128' : '32')) return ipaddr.parse(address).toString()
  return ipaddr.isValidCIDR(text) ? `${familyOf(text).networkAddressFromCIDR(text).toString()}/${prefix}` : text
}

/** The addresses in a network, or the one address. */
export function rangeOf(text: string): Exclusive['range'] {
  if (isAddress(text)) return [toNumber(ipaddr.parse(text)), toNumber(ipaddr.parse(text))]
  if (!ipaddr.isValidCIDR(text)) return undefined
  const family = familyOf(text)
  return [toNumber(family.networkAddressFromCIDR(text)), toNumber(family.broadcastAddressFromCIDR(text))]
}

/** The gateway that Neutron gives a new subnet. */
export function firstHost(cidr: string): string {
  const bytes = familyOf(cidr).networkAddressFromCIDR(cidr).toByteArray()
  return ipaddr.fromByteArray([...bytes.slice(0, -1), (bytes.at(-1) ?? 0) + 1]).toString()
}

/** Networks may not overlap within `scope`. */
export function cidrExclusives(scope: string, cidr: string | undefined): Exclusive[] {
  const range = cidr ? rangeOf(cidr) : undefined
  return range ? [{ key: `cidr:${scope}:${cidr?.includes(':') ? 'ipv6' : 'ipv4'}`, range }] : []
}

export function fixedIpExclusive(network: string, address: string): Exclusive {
  return { key: `fixed-ip:${network}:${canonicalAddress(address)}` }
}

export function canonicalMac(text: string): string {
  return text.toLowerCase().replaceAll(/[^0-9a-f]/g, '')
}
