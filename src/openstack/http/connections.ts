import { isIP } from 'node:net'
import { Agent, type Dispatcher, Pool, ProxyAgent } from 'undici'
import { hostOf, isLoopback, portOf } from '../../runtime/proxy-variables.ts'
import { AddressRefused, type NetworkPolicy, type Purpose, type TlsOptions } from './network-guard.ts'
import { ProxySettings } from './proxy-settings.ts'

export interface ConnectionOptions {
  readonly tls?: TlsOptions
  readonly pooling?: Pick<
    Pool.Options,
    'pipelining' | 'keepAliveTimeout' | 'keepAliveMaxTimeout' | 'headersTimeout' | 'bodyTimeout'
  >
  readonly connectMillis?: number
}

/**
 * A proxy looks a name up by itself, and a tenant's DNS can give it another address than the one that was checked. So a
 * proxy is given the name only if a certificate proves who answers, or if the name is trusted.
 */
type Route = 'tunnel-to-name' | 'tunnel-to-address' | 'forward'

const PROXY_MILLIS = 10_000

function tunnelRefused(proxy: URL, status: number, authority: string, route: Route): Error {
  // tinyproxy answers a wrong password with 401.
  const byAddress = '; if it only accepts names, list this one in HEATSTACK_PROXY_TRUSTED_HOSTS'
  const advice = [401, 407].includes(status)
    ? '; check the user and password in its URL'
    : route === 'tunnel-to-address' && status < 500
      ? byAddress
      : ''
  return new Error(`the proxy at ${proxy.host} answered HTTP ${status} to CONNECT ${authority}${advice}`)
}

/** ProxyAgent asks this client for each tunnel, so the target is checked once for each connection. */
class TunnelClient extends Pool {
  readonly #proxy: URL
  readonly #route: Route
  readonly #authorityOf: (target: URL) => Promise<string>

  constructor(proxy: URL, options: object, route: Route, authorityOf: (target: URL) => Promise<string>) {
    super(proxy.origin, { ...options, headersTimeout: PROXY_MILLIS })
    this.#proxy = proxy
    this.#route = route
    this.#authorityOf = authorityOf
  }

  override async connect(options: Omit<Dispatcher.ConnectOptions, 'origin'>): Promise<Dispatcher.ConnectData> {
    const path = await this.#authorityOf(new URL(`http://${options.path}`))
    const headers = { ...(options.headers as Record<string, string>), host: path }
    const tunnel = await super.connect({ ...options, path, headers }).catch((error: Error & { code?: string }) => {
      throw new Error(`the proxy at ${this.#proxy.host} gave no tunnel: ${error.message || error.code}`)
    })
    if (tunnel.statusCode === 200) return tunnel
    tunnel.socket.on('error', () => undefined).destroy()
    throw tunnelRefused(this.#proxy, tunnel.statusCode, path, this.#route)
  }
}

/** Connections that obey the address rules, made directly or through the proxy that the environment names. */
export class Connections {
  /** For any URL. */
  readonly dispatcher: Dispatcher
  readonly #direct: Agent
  readonly #proxied = new Map<string, ProxyAgent>()
  readonly #network: NetworkPolicy
  readonly #purpose: Purpose
  readonly #options: ConnectionOptions
  readonly #proxies = new ProxySettings()

  constructor(network: NetworkPolicy, purpose: Purpose, options: ConnectionOptions = {}) {
    this.#network = network
    this.#purpose = purpose
    this.#options = options
    this.#direct = new Agent({
      ...options.pooling,
      connect: network.connector(purpose, options.tls, options.connectMillis),
    })
    this.dispatcher = this.#proxies.isEmpty
      ? this.#direct
      : this.#direct.compose(() => (request, handler) => {
          // undici's own interceptors also report an error without a controller if the request never started.
          this.#dispatch(request, handler).catch((error: Error) => handler.onResponseError?.(null as never, error))
          return true
        })
  }

  /** Whether a request to this URL goes to a proxy, or fails because the proxy's variable is unusable. */
  isProxied(url: URL): boolean {
    try {
      return !this.#proxies.isEmpty && this.#proxies.proxyFor(url) !== undefined
    } catch {
      return true
    }
  }

  onDirectDisconnect(listener: (origin: URL, error: { readonly code: string }) => void): void {
    this.#direct.on('disconnect', (origin, _, error) => listener(new URL(origin), error))
  }

  async destroy(): Promise<void> {
    await Promise.all([this.#direct, ...this.#proxied.values()].map((agent) => agent.destroy()))
  }

  async #dispatch(request: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): Promise<void> {
    const target = new URL(request.origin ?? '')
    const proxy = this.#proxies.proxyFor(target)
    if (!proxy) return void this.#direct.dispatch(request, handler)
    const route = this.#routeTo(target)
    if (route === 'forward') await this.#network.checkForProxy(hostOf(target), this.#purpose)
    // After `destroy`, the direct agent refuses the request and no new agent is made.
    const agent = this.#direct.destroyed ? this.#direct : this.#agent(proxy, route)
    agent.dispatch(request, handler)
  }

  #routeTo(target: URL): Route {
    const isTrusted = isIP(hostOf(target)) !== 0 || this.#network.allowsEverything || this.#proxies.trustsName(target)
    // Many proxies allow tunnels only to port 443, so plain HTTP is forwarded where that is safe.
    if (target.protocol === 'http:') return isTrusted ? 'forward' : 'tunnel-to-address'
    return isTrusted || this.#options.tls?.rejectUnauthorized !== false ? 'tunnel-to-name' : 'tunnel-to-address'
  }

  #agent(proxy: URL, route: Route): ProxyAgent {
    const key = `${route} ${proxy.href}`
    // Some proxies close the connection after each forwarded request without announcing it.
    const pooling = { ...this.#options.pooling, allowH2: false, ...(route === 'forward' && { pipelining: 0 }) }
    const agent =
      this.#proxied.get(key) ??
      new ProxyAgent({
        ...pooling,
        uri: proxy.href,
        proxyTunnel: route !== 'forward',
        connectTimeout: PROXY_MILLIS,
        requestTls: this.#options.tls,
        proxyTls: { allowH2: false },
        factory: (origin, options): Pool => new Pool(origin, { ...pooling, ...options }),
        clientFactory: (_, options): Pool =>
          new TunnelClient(proxy, options, route, (target) => this.#authority(proxy, target, route)),
      })
    this.#proxied.set(key, agent)
    return agent
  }

  /** What the proxy is asked to connect to. Throws if the address rules refuse the target. */
  async #authority(proxy: URL, target: URL, route: Route): Promise<string> {
    const host = hostOf(target)
    if (route === 'tunnel-to-name') {
      await this.#network.checkForProxy(host, this.#purpose)
      return `${target.hostname}:${portOf(target)}`
    }
    const found = await this.#network.addressesOf(host, this.#purpose).catch((error: NodeJS.ErrnoException) => {
      if (error.syscall !== 'getaddrinfo') throw error
      throw new Error(
        `the address of ${host} cannot be checked, since the name does not resolve here (${error.code}); ` +
          'use https with a verified certificate, or list the name in HEATSTACK_PROXY_TRUSTED_HOSTS',
      )
    })
    // A proxy is more likely to have a route for IPv4.
    const [authority = ''] = found
      .toSorted((a, b) => a.family - b.family)
      .map(({ address, family }) => `${family === 6 ? `[${address}]` : address}:${portOf(target)}`)
    if (isLoopback(new URL(`http://${authority}`)) && !isLoopback(proxy))
      throw new AddressRefused(`${host} is a loopback address, which a proxy cannot reach; list it in NO_PROXY`)
    return authority
  }
}
