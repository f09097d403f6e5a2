import { isIP } from 'node:net'
import ipaddr from 'ipaddr.js'
import { z } from 'zod'

export type Range = readonly [first: bigint, last: bigint]

export function toNumber(address: string): bigint {
  return ipaddr
    .parse(address)
    .toByteArray()
    .reduce((sum, byte) => (sum << 8n) + BigInt(byte), 0n)
}

export function toAddress(number: bigint, version: number): string {
  const hex = number.toString(16).padStart(version === 4 ? 8 : 32, '0')
  return ipaddr.fromByteArray([...Buffer.from(hex, 'hex')]).toString()
}

export function versionOf(addressOrBlock: string): number {
  return addressOrBlock.includes(':') ? 6 : 4
}

export function rangeOf(cidr: string): Range {
  const [address = '', prefix] = cidr.split('/')
  const size = 1n << BigInt((versionOf(cidr) === 4 ? 32 : 128) - Number(prefix))
  const first = (toNumber(address) / size) * size
  return [first, first + size - 1n]
}

/** Without the network's own address, and IPv4's broadcast address. */
export function hostsOf(cidr: string): Range {
  const [first, last] = rangeOf(cidr)
  return [first + 1n, versionOf(cidr) === 4 ? last - 1n : last]
}

export function within([first, last]: Range, address: string): boolean {
  return first <= toNumber(address) && toNumber(address) <= last
}

export function overlap(a: string, b: string): boolean {
  const [x, y] = [rangeOf(a), rangeOf(b)]
  return versionOf(a) === versionOf(b) && x[0] <= y[1] && y[0] <= x[1]
}

export const ipAddress = z
  .string()
  .refine((text) => isIP(text) !== 0, 'not a valid IP address')
  .transform((text) => ipaddr.parse(text).toString())

export const ipBlock = z
  .string()
  .refine((text) => ipaddr.isValidCIDR(text), 'not a valid IP subnet')
  .transform((text) => `${toAddress(rangeOf(text)[0], versionOf(text))}/${text.split('/')[1]}`)
