import { readFileSync } from 'node:fs'
import type { RequestOptions } from 'node:https'
import type { Cluster, KubeConfig } from '@kubernetes/client-node'
import type { ClusterConfig } from '../connection.ts'
import { KubeconfigError } from './error.ts'
import { ExecPlugin } from './exec-plugin.ts'
import type { ClusterEntry, UserEntry } from './format.ts'
import { proxyFor } from '../../runtime/proxy-variables.ts'

interface ContextEntries {
  readonly name: string
  readonly namespace: string | undefined
  readonly cluster: ClusterEntry & { readonly server: string }
  readonly user: UserEntry
  readonly variables: NodeJS.ProcessEnv
}

export function readConfigFile(path: string): Buffer {
  try {
    return readFileSync(path)
  } catch (error) {
    const cause = error instanceof Error ? error.message.replace(/, \w+( '.*)?$/s, '') : String(error)
    throw new KubeconfigError(`cannot read ${path}: ${cause}`)
  }
}

function pem(base64: string | undefined, path: string | undefined): Buffer | undefined {
  if (base64 !== undefined) return Buffer.from(base64, 'base64')
  return path === undefined ? undefined : readConfigFile(path)
}

function impersonation(user: UserEntry): Record<string, string | string[]> {
  const extra = Object.entries(user['as-user-extra'] ?? {})
  return {
    ...(user.as && { 'impersonate-user': user.as }),
    ...(user['as-uid'] && { 'impersonate-uid': user['as-uid'] }),
    ...(user['as-groups'] && { 'impersonate-group': user['as-groups'] }),
    ...Object.fromEntries(extra.map(([key, values]) => [`impersonate-extra-${encodeURIComponent(key)}`, values])),
  }
}

/** One context of a kubeconfig: its server, and the credentials that kubectl would send there. */
export class KubeContext implements ClusterConfig {
  readonly name: string
  readonly namespace: string
  readonly server: string
  readonly #cluster: ClusterEntry
  readonly #user: UserEntry
  readonly #proxyUrl: string | undefined
  readonly #exec: ExecPlugin | undefined
  #provider: KubeConfig | undefined

  constructor({ name, namespace, cluster, user, variables }: ContextEntries) {
    this.name = name
    this.namespace = namespace ?? 'default'
    this.server = cluster.server.includes('://') ? cluster.server : `http://${cluster.server}`
    const url = URL.parse(this.server)
    if (!url) throw new KubeconfigError(`the server of context "${name}" is not a URL`)
    this.#cluster = cluster
    this.#user = user
    this.#proxyUrl = cluster['proxy-url'] ?? proxyFor(url, variables)
    const given = user.token ?? user.tokenFile ?? user.username ?? user['client-certificate-data']
    const needsExec = (given ?? user['client-certificate']) === undefined
    this.#exec = user.exec && needsExec ? new ExecPlugin(user.exec, cluster, variables) : undefined
  }

  getCurrentCluster(): Cluster {
    const skipTLSVerify = this.#cluster['insecure-skip-tls-verify'] ?? false
    return { name: this.name, server: this.server, proxyUrl: this.#proxyUrl, skipTLSVerify }
  }

  /** Files are read at each call, since tokens and certificates rotate. */
  async applyToHTTPSOptions(options: RequestOptions): Promise<void> {
    const [cluster, user] = [this.#cluster, this.#user]
    options.headers = impersonation(user)
    // kubectl sends no credentials in clear text. A proxy such as `kubectl proxy` adds its own.
    if (!/^https:/i.test(this.server)) return
    options.ca = pem(cluster['certificate-authority-data'], cluster['certificate-authority'])
    options.servername = cluster['tls-server-name']
    options.rejectUnauthorized = !cluster['insecure-skip-tls-verify']
    const issued = await this.#exec?.credential(options.ca)
    options.cert = issued?.clientCertificateData ?? pem(user['client-certificate-data'], user['client-certificate'])
    options.key = issued?.clientKeyData ?? pem(user['client-key-data'], user['client-key'])
    if (user.username) options.auth = `${user.username}:${user.password ?? ''}`
    const token = issued?.token ?? this.#storedToken()
    const authorization = token ? `Bearer ${token}` : await this.#fromProvider()
    if (authorization) options.headers = { ...options.headers, authorization }
  }

  credentialsExpireAt(): number | undefined {
    return this.#exec?.expiresAt
  }

  forgetCredentials(): void {
    this.#exec?.forget()
  }

  #storedToken(): string | undefined {
    const { token, tokenFile } = this.#user
    try {
      return tokenFile === undefined ? token : readConfigFile(tokenFile).toString().trim()
    } catch (error) {
      if (token === undefined) throw error
      return token
    }
  }

  /** `auth-provider`, of which kubectl still has `oidc`. The library refreshes its token. */
  async #fromProvider(): Promise<string | undefined> {
    const authProvider = this.#user['auth-provider']
    if (!authProvider) return undefined
    if (!this.#provider) {
      this.#provider = new (await import('./client-library.ts')).KubeConfig()
      const cluster = { name: this.name, server: this.server, skipTLSVerify: false }
      this.#provider.loadFromClusterAndUser(cluster, { name: this.name, authProvider })
    }
    const headers: Record<string, string> = {}
    await this.#provider.applyToHTTPSOptions({ headers })
    return headers.Authorization
  }
}
