import { Agent, type Dispatcher } from 'undici'
import type { NetworkPolicy, TlsOptions } from './network-guard.ts'

/** Below the five seconds after which Apache closes an idle connection. */
const KEEP_ALIVE_MILLIS = 4000

/** The connections made with one set of TLS options. */
export class Pool {
  /** Opens a connection for each request. */
  readonly fresh: Agent
  readonly #reusing: Agent
  /** Origins that have closed a connection without announcing it. */
  readonly #closesWithoutNotice = new Set<string>()

  constructor(network: NetworkPolicy, tls: TlsOptions) {
    const options = { connect: network.connector('cloud', tls), headersTimeout: 0, bodyTimeout: 0 }
    this.#reusing = new Agent({ ...options, keepAliveTimeout: KEEP_ALIVE_MILLIS, keepAliveMaxTimeout: 60_000 })
    this.fresh = new Agent({ ...options, pipelining: 0 })
    this.#reusing.on('disconnect', (origin, _, error) => {
      if (['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'].includes(error.code))
        this.#closesWithoutNotice.add(new URL(origin).origin)
    })
  }

  /**
   * A request written to a connection that the server is closing looks just like one whose answer was lost. So where a
   * server is known to do that, a request that cannot be repeated gets a connection of its own.
   */
  dispatcher(url: URL, repeatable: boolean): Dispatcher {
    return !repeatable && this.#closesWithoutNotice.has(url.origin) ? this.fresh : this.#reusing
  }

  async destroy(): Promise<void> {
    await Promise.all([this.#reusing.destroy(), this.fresh.destroy()])
  }
}
