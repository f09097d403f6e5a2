import type { RequestOptions } from 'node:https'
import { isDeepStrictEqual } from 'node:util'
import type { KubeConfig } from '@kubernetes/client-node'
import { Agent, type Dispatcher, ProxyAgent } from 'undici'

/** Service account tokens and exec plugins' certificates rotate. */
const CREDENTIALS_MILLIS = 60_000

/** What is needed of a kubeconfig. */
export type ClusterConfig = Pick<KubeConfig, 'getCurrentCluster' | 'applyToHTTPSOptions'>

export interface Session {
  readonly headers: Readonly<Record<string, string>>
  readonly dispatcher: Dispatcher
}

/** The kubeconfig's credentials, on pooled connections: the client library would open one for each request. */
export class Connection {
  readonly server: string
  readonly #config: ClusterConfig
  readonly #proxy: string | undefined
  #pool: { readonly tls: object; readonly dispatcher: Dispatcher } | undefined
  #session: Promise<Session> | undefined
  #expires = 0

  constructor(config: ClusterConfig) {
    const cluster = config.getCurrentCluster()
    if (!cluster) throw new Error('the kubeconfig has no current cluster')
    this.server = cluster.server.replace(/\/+$/, '')
    this.#proxy = cluster.proxyUrl
    this.#config = config
  }

  session(): Promise<Session> {
    if (!this.#session || performance.now() > this.#expires) {
      this.#expires = performance.now() + CREDENTIALS_MILLIS
      this.#session = this.#authenticate()
      this.#session.catch(() => this.expire())
    }
    return this.#session
  }

  expire(): void {
    this.#session = undefined
  }

  async close(): Promise<void> {
    await this.#pool?.dispatcher.destroy()
  }

  async #authenticate(): Promise<Session> {
    const options: RequestOptions = { headers: {} }
    await this.#config.applyToHTTPSOptions(options)
    const headers = Object.fromEntries(Object.entries(options.headers ?? {}).map(([key, text]) => [key, String(text)]))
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
