import type { LookupAddress, LookupAllOptions, LookupOptions } from 'node:dns'
import { lookup } from 'node:dns/promises'
import { isIP, type LookupFunction } from 'node:net'
import type { ConnectionOptions } from 'node:tls'
import ipaddr from 'ipaddr.js'
import { buildConnector } from 'undici'
import { untilAborted } from '../../runtime/until-aborted.ts'

/** `artifact` is for a host that the administrator has named as Flux's source-controller, which is in the cluster. */
export type Purpose = 'cloud' | 'template' | 'artifact'
export type TlsOptions = Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized'>
type Resolver = (hostname: string, options: LookupAllOptions) => Promise<LookupAddress[]>
type Address = ipaddr.IPv4 | ipaddr.IPv6
type Range = [Address, number]

/** The Kubernetes cluster that the operator serves, whose Pods and Services are not for tenants to reach through it. */
export interface ClusterNetwork {
  /** Its DNS domains, such as `cluster.local`. */
  readonly domains: readonly string[]
  /** CIDRs and single addresses. */
  ranges(): Promise<readonly string[]>
  /** By reverse look-up. */
  namesOf(address: string): Promise<readonly string[]>
}

const CONNECT_MILLIS = 10_000
const PROXY_LOOKUP_MILLIS = 3000
/** A Pod's search list completes the first two. */
const CLUSTER_SUFFIXES = ['svc', 'pod', 'cluster.local']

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

function inCluster(host: string): AddressRefused {
  return new AddressRefused(
    `${host} is inside the Kubernetes cluster; the operator and heatstack-api each connect to it only if their --allow-network lists its address`,
  )
}

/** Which addresses a tenant's settings may make the operator connect to. */
export class NetworkPolicy {
  readonly #allowed: readonly Range[]
  readonly #resolver: Resolver
  readonly #cluster: ClusterNetwork | undefined
  readonly #parsedRanges = new WeakMap<readonly string[], readonly Range[]>()
  readonly #resolving = new Map<string, Promise<LookupAddress[]>>()

  constructor(allowedCidrs: readonly string[], resolver: Resolver = lookup, cluster?: ClusterNetwork) {
    this.#cluster = cluster
    this.#resolver = resolver
    this.#allowed = allowedCidrs.map((cidr) => parseRange(cidr.trim()))
  }

  /** The rules that hold in any cluster. Throws AddressRefused. `address` is an IP address. */
  check(address: string, purpose: Purpose): void {
    const refusal = this.#refusal(address, purpose)
    if (refusal) throw refusal
  }

  get allowsEverything(): boolean {
    return ['ipv4', 'ipv6'].every((kind) => this.#allowed.some(([start, bits]) => bits === 0 && start.kind() === kind))
  }

  /** The addresses of a name or IP literal that may be connected to. Throws if there is none. */
  async addressesOf(host: string, purpose: Purpose, options: LookupOptions = {}): Promise<LookupAddress[]> {
    const found = await this.#resolve(host, { ...options, all: true }).catch((error: unknown) => {
      // Another error would tell a tenant which Services exist.
      throw purpose !== 'artifact' && this.#isClusterName(host) ? inCluster(host) : error
    })
    return this.#usable(host, purpose, found)
  }

  /** For a host that a proxy will look up. Behind a proxy, outside names often do not resolve, so such a name passes. */
  async checkForProxy(host: string, purpose: Purpose): Promise<void> {
    if (this.allowsEverything) return
    const found = await untilAborted(
      this.#resolve(host, { all: true }),
      AbortSignal.timeout(PROXY_LOOKUP_MILLIS),
    ).catch(() => undefined)
    if (found) await this.#usable(host, purpose, found)
    else if (this.#isClusterName(host)) throw inCluster(host)
    else if (/(^|\.)localhost\.?$/i.test(host)) await this.#usable(host, purpose, [{ address: '127.0.0.1', family: 4 }])
  }

  /** For undici's `connect` option. The address that is checked is the one that the socket uses. */
  connector(purpose: Purpose, tlsOptions: TlsOptions = {}, timeout = CONNECT_MILLIS): buildConnector.connector {
    const connect = buildConnector({
      ...tlsOptions,
      allowH2: false,
      timeout,
      lookup: this.#guardedLookup(purpose),
    })
    return (options, callback): void => {
      // Node does not look an IP literal up.
      if (!isIP(options.hostname)) return void connect(options, callback)
      this.addressesOf(options.hostname, purpose)
        .then(() => connect(options, callback))
        .catch((error: Error) => callback(error, null))
    }
  }

  async #usable(host: string, purpose: Purpose, found: readonly LookupAddress[]): Promise<LookupAddress[]> {
    const mayBeInCluster = purpose === 'artifact'
    const isClusterName = !mayBeInCluster && this.#isClusterName(host)
    const refusals = await Promise.all(
      found.map(async ({ address }) => {
        if (within(destination(address), this.#allowed)) return undefined
        if (isClusterName) return inCluster(host)
        const refusal = this.#refusal(address, purpose, isIP(host) ? undefined : host)
        if (refusal || mayBeInCluster) return refusal
        return (await this.#isClusterAddress(destination(address))) ? inCluster(host) : undefined
      }),
    )
    const usable = found.filter((_, index) => !refusals[index])
    if (usable.length === 0) throw refusals[0] ?? new Error(`${host} has no address`)
    return usable
  }

  #guardedLookup(purpose: Purpose): LookupFunction {
    return (hostname, options, callback): void => {
      this.addressesOf(hostname, purpose, options).then(
        (usable) =>
          options.all ? callback(null, usable) : callback(null, usable[0]?.address ?? '', usable[0]?.family),
        (error: Error) => callback(error, ''),
      )
    }
  }

  #isClusterName(host: string): boolean {
    if (!this.#cluster) return false
    const own = this.#cluster.domains.flatMap((domain) => [`svc.${domain}`, `pod.${domain}`])
    const name = host.toLowerCase().replace(/\.$/, '')
    return [...CLUSTER_SUFFIXES, ...own].some((suffix) => name.endsWith(`.${suffix}`))
  }

  async #isClusterAddress(address: Address): Promise<boolean> {
    if (!this.#cluster) return false
    const texts = await this.#cluster.ranges()
    const parsed =
      this.#parsedRanges.get(texts) ?? texts.filter((text) => isIP(text.replace(/\/.*/, ''))).map(parseRange)
    this.#parsedRanges.set(texts, parsed)
    if (within(address, parsed)) return true
    return (await this.#cluster.namesOf(address.toString())).some((name) => this.#isClusterName(name))
  }

  /** Each look-up holds one of a few threads until it ends, so a name that never resolves must not take them all. */
  #resolve(hostname: string, options: LookupAllOptions): Promise<LookupAddress[]> {
    if (isIP(hostname)) return Promise.resolve([{ address: hostname, family: isIP(hostname) }])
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
      `${subject} is a ${kind} address; the operator and heatstack-api each connect to it only if started with --allow-network ${cidr}`,
    )
  }
}

/** The address rules protect a shared operator from its tenants. This is for addresses that a program's own user gives. */
export const ANYWHERE: NetworkPolicy = new NetworkPolicy(['0.0.0.0/0', '::/0'])
