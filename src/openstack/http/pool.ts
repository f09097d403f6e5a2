import type { Dispatcher } from 'undici'
import { Connections } from './connections.ts'
import type { NetworkPolicy, TlsOptions } from './network-guard.ts'

/** Below the five seconds after which Apache closes an idle connection. */
const KEEP_ALIVE_MILLIS = 4000

/** The connections made with one set of TLS options. */
export class Pool {
  readonly #fresh: Connections
  readonly #reusing: Connections
  /** Origins that have closed a connection without announcing it. */
  readonly #closesWithoutNotice = new Set<string>()

  constructor(network: NetworkPolicy, tls: TlsOptions) {
    const unlimited = { headersTimeout: 0, bodyTimeout: 0 }
    const keepAlive = { keepAliveTimeout: KEEP_ALIVE_MILLIS, keepAliveMaxTimeout: 60_000 }
    this.#reusing = new Connections(network, 'cloud', { tls, pooling: { ...unlimited, ...keepAlive } })
    this.#fresh = new Connections(network, 'cloud', { tls, pooling: { ...unlimited, pipelining: 0 } })
    this.#reusing.onDirectDisconnect(({ origin }, { code }) => {
      if (['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'].includes(code)) this.#closesWithoutNotice.add(origin)
    })
  }

  /** Opens a connection for each request. */
  get fresh(): Dispatcher {
    return this.#fresh.dispatcher
  }

  /**
   * A request written to a connection that the server is closing looks just like one whose answer was lost. So where a
   * server is known to do that, or a proxy may, a request that cannot be repeated gets a connection of its own.
   */
  dispatcher(url: URL, repeatable: boolean): Dispatcher {
    const needsOwn = !repeatable && (this.#closesWithoutNotice.has(url.origin) || this.#reusing.isProxied(url))
    return needsOwn ? this.fresh : this.#reusing.dispatcher
  }

  async destroy(): Promise<void> {
    await Promise.all([this.#reusing.destroy(), this.#fresh.destroy()])
  }
}
