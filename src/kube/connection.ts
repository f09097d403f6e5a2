import type { RequestOptions } from 'node:https'
import { isDeepStrictEqual } from 'node:util'
import type { KubeConfig } from '@kubernetes/client-node'
import { Agent, type Dispatcher, ProxyAgent } from 'undici'

/** Service account tokens and exec plugins' certificates rotate. */
const CREDENTIALS_MILLIS = 60_000

/** What is needed of a kubeconfig. */
export interface ClusterConfig extends Pick<KubeConfig, 'getCurrentCluster' | 'applyToHTTPSOptions'> {
  /** Of the credentials that were last applied, in milliseconds since the epoch. */
  credentialsExpireAt?(): number | undefined
  /** The server has refused them. */
  forgetCredentials?(): void
}

export interface Transport {
  readonly headers: Readonly<Record<string, string | string[]>>
  readonly dispatcher: Dispatcher
}

/** The kubeconfig's credentials, on pooled connections: the client library would open one for each request. */
export class KubeConnection {
  readonly server: string
  readonly #config: ClusterConfig
  readonly #proxy: string | undefined
  #pool: { readonly tls: object; readonly dispatcher: Dispatcher } | undefined
  #transport: Promise<Transport> | undefined
  #expires = 0

  constructor(config: ClusterConfig) {
    const cluster = config.getCurrentCluster()
    if (!cluster) throw new Error('the kubeconfig has no current cluster')
    this.server = cluster.server.replace(/\/+$/, '')
    this.#proxy = cluster.proxyUrl
    this.#config = config
  }

  transport(): Promise<Transport> {
    if (!this.#transport || performance.now() > this.#expires) {
      this.#expires = Infinity
      this.#transport = this.#authenticate()
      this.#transport.catch(() => (this.#transport = undefined))
    }
    return this.#transport
  }

  /** After a 401. */
  expire(): void {
    this.#transport = undefined
    this.#config.forgetCredentials?.()
  }

  async close(): Promise<void> {
    await this.#pool?.dispatcher.destroy()
  }

  async #authenticate(): Promise<Transport> {
    const options: RequestOptions = { headers: {} }
    await this.#config.applyToHTTPSOptions(options)
    const validMillis = (this.#config.credentialsExpireAt?.() ?? Infinity) - Date.now()
    this.#expires = performance.now() + Math.min(validMillis, CREDENTIALS_MILLIS)
    const headers = Object.fromEntries(
      Object.entries(options.headers ?? {}).map(([key, value]) => [key, Array.isArray(value) ? value : String(value)]),
    )
    if (options.auth) headers.authorization = `Basic ${Buffer.from(options.auth).toString('base64')}`
    return { headers, dispatcher: this.#dispatcher(options) }
  }

  #dispatcher({ ca, cert, key, servername, rejectUnauthorized = true }: RequestOptions): Dispatcher {
    const tls = { ca, cert, key, servername, rejectUnauthorized }
    if (this.#pool && isDeepStrictEqual(this.#pool.tls, tls)) return this.#pool.dispatcher
    this.#pool?.dispatcher.close(() => {})
    // With HTTP/2, one connection that died silently would take every later request with it.
    const pooling = { allowH2: false, keepAliveTimeout: 30_000 }
    const dispatcher = this.#proxy
      ? new ProxyAgent({ ...pooling, uri: this.#proxy, requestTls: tls })
      : new Agent({ ...pooling, connect: tls })
    this.#pool = { tls, dispatcher }
    return dispatcher
  }
}
