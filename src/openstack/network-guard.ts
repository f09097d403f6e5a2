import type { LookupAddress, LookupAllOptions } from 'node:dns'
import { lookup } from 'node:dns/promises'
import { isIP, type LookupFunction } from 'node:net'
import type { ConnectionOptions } from 'node:tls'
import ipaddr from 'ipaddr.js'
import { buildConnector } from 'undici'

export type Purpose = 'cloud' | 'template'
export type TlsOptions = Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized'>
type Resolver = (hostname: string, options: LookupAllOptions) => Promise<LookupAddress[]>
type Address = ipaddr.IPv4 | ipaddr.IPv6
type Range = [Address, number]

const CONNECT_MILLIS = 10_000

function ranges(...cidrs: readonly string[]): Range[] {
  return cidrs.map((cidr) => ipaddr.parseCIDR(cidr))
}

const NEVER: Record<string, Range[]> = {
  // Connecting to the unspecified address reaches this host.
  loopback: ranges('127.0.0.0/8', '0.0.0.0/8', '::1/128', '::/128'),
  'link-local': ranges('169.254.0.0/16', 'fe80::/10'),
  // Where clouds serve instance credentials outside the link-local range.
  metadata: ranges('fd00:ec2::254/128', 'fd20:ce::254/128', '100.100.100.200/32', '168.63.129.16/32', '192.0.0.192/32'),
  multicast: ranges('224.0.0.0/4', '255.255.255.255/32', 'ff00::/8'),
}

/** IPv6 prefixes whose last four bytes are the IPv4 address that is reached: mapped, translated and NAT64. */
const CARRY_IPV4 = ranges('::ffff:0:0/96', '::ffff:0:0:0/96', '64:ff9b::/96')

function within(address: Address, list: readonly Range[]): boolean {
  return list.some((range) => range[0].kind() === address.kind() && address.match(range))
}

function destination(text: string): Address {
  const address = ipaddr.parse(text.replace(/%.*/, ''))
  return within(address, CARRY_IPV4) ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address
}

function parseRange(text: string): Range {
  const [address = '', bits] = text.split('/')
  const cidr = bits === undefined ? `${address}/${isIP(address) === 4 ? 32 : 128}` : text
  if (isIP(address) && ipaddr.isValidCIDR(cidr)) return ipaddr.parseCIDR(cidr)
  throw new Error(`--allow-network: ${JSON.stringify(text)} is not a network such as 10.0.0.0/8 or fd00::/8`)
}

export class AddressRefused extends Error {
  override readonly name = 'AddressRefused'
}

/** Which addresses a tenant's settings may make the operator connect to. */
export class NetworkPolicy {
  readonly #allowed: readonly Range[]
  readonly #resolver: Resolver
  readonly #resolving = new Map<string, Promise<LookupAddress[]>>()

  constructor(allowedCidrs: readonly string[], resolver: Resolver = lookup) {
    this.#resolver = resolver
    this.#allowed = allowedCidrs.map((cidr) => parseRange(cidr.trim()))
  }

  /** Throws AddressRefused. `address` is an IP address. */
  check(address: string, purpose: Purpose): void {
    const refusal = this.#refusal(address, purpose)
    if (refusal) throw refusal
  }

  /** For undici's `connect` option. The address that is checked is the one that the socket uses. */
  connector(purpose: Purpose, tlsOptions: TlsOptions = {}): buildConnector.connector {
    const connect = buildConnector({
      ...tlsOptions,
      allowH2: false,
      timeout: CONNECT_MILLIS,
      lookup: this.#guardedLookup(purpose),
    })
    return (options, callback): void => {
      // Node does not look an IP literal up.
      const refusal = isIP(options.hostname) ? this.#refusal(options.hostname, purpose) : undefined
      if (refusal) queueMicrotask(() => callback(refusal, null))
      else connect(options, callback)
    }
  }

  #guardedLookup(purpose: Purpose): LookupFunction {
    return (hostname, options, callback): void => {
      const choose = (found: readonly LookupAddress[]): void => {
        const refusals = found.map(({ address }) => this.#refusal(address, purpose, hostname))
        const usable = found.filter((_, index) => !refusals[index])
        const [first] = usable
        if (!first) return callback(refusals[0] ?? new Error(`${hostname} has no address`), '')
        return options.all ? callback(null, usable) : callback(null, first.address, first.family)
      }
      this.#resolve(hostname, { ...options, all: true }).then(choose, (error: Error) => callback(error, ''))
    }
  }

  /** Each look-up holds one of a few threads until it ends, so a name that never resolves must not take them all. */
  #resolve(hostname: string, options: LookupAllOptions): Promise<LookupAddress[]> {
    const key = JSON.stringify([hostname, options.family, options.hints])
    const found =
      this.#resolving.get(key) ?? this.#resolver(hostname, options).finally(() => this.#resolving.delete(key))
    this.#resolving.set(key, found)
    return found
  }

  #refusal(text: string, purpose: Purpose, hostname?: string): AddressRefused | undefined {
    if (!isIP(text)) return new AddressRefused(`${JSON.stringify(text)} is not an IP address`)
    const address = destination(text)
    if (within(address, this.#allowed)) return undefined
    const isPrivate = purpose === 'template' && address.range() !== 'unicast'
    const kind = Object.entries(NEVER).find(([, list]) => within(address, list))?.[0] ?? (isPrivate && 'private')
    if (!kind) return undefined
    const subject = hostname ? `${hostname} resolves to ${text}, which` : text
    const cidr = `${address.toString()}/${address.kind() === 'ipv4' ? 32 : 128}`
    return new AddressRefused(
      `${subject} is a ${kind} address; the operator connects to it only if started with --allow-network ${cidr}`,
    )
  }
}
