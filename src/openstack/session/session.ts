import type { Reservation } from '../../runtime/byte-budget.ts'
import { serviceUrl } from './catalog.ts'
import { discover, type DiscoveredEndpoint } from './discovery.ts'
import { isHttpStatus, OpenStackError } from '../http/error.ts'
import { type Caller, type HttpClient, type HttpRequest, type HttpResponse, readOnlyCaller } from '../http/http.ts'
import { type Login, logIn } from './keystone.ts'
import type { ServiceFacts } from './services.ts'
import type { Settings } from '../config/schema.ts'
import { SingleFlight } from '../../runtime/single-flight.ts'

/** The project and region that a caller's ids belong to. */
export type ProjectScope = Pick<Login, 'projectId' | 'region'>

/** How long a service's versions and extensions are cached. */
export const DISCOVERY_MILLIS = 60 * 60_000
const GUESS_MILLIS = 10_000
const RENEW_AGAIN_MILLIS = 30_000

/** One credential's token and endpoints. */
export class KeystoneSession {
  readonly settings: Settings
  readonly #http: HttpClient
  readonly #logins = new SingleFlight<Login>()
  readonly #endpoints = new SingleFlight<DiscoveredEndpoint>()
  #current: Login | undefined

  constructor(http: HttpClient, settings: Settings) {
    this.#http = http
    this.settings = settings
  }

  /** The current login, renewed before it expires. */
  async login({ owner, signal }: Caller): Promise<Login> {
    signal.throwIfAborted()
    if (this.#current && Date.now() < this.#current.renewAt) return this.#current
    return this.#logins.run('', 0, signal, (shared) => this.#renew(readOnlyCaller(owner, shared)))
  }

  async endpoint(facts: ServiceFacts, scope: ProjectScope, caller: Caller): Promise<DiscoveredEndpoint> {
    const url = serviceUrl(facts, this.settings, await this.#loginTo(scope, caller))
    const key = `${facts.name} ${scope.projectId} ${url.href}`
    const keep = ({ guessed }: DiscoveredEndpoint): number => (guessed ? GUESS_MILLIS : DISCOVERY_MILLIS)
    return this.#endpoints.run(key, keep, caller.signal, (shared) =>
      discover(facts, url, scope.projectId, async (at) => {
        const request = {
          title: facts.title,
          notFound: facts.notFound,
          method: 'GET',
          url: at,
          kind: 'handshake',
        } as const
        return (await this.send(request, scope, readOnlyCaller(caller.owner, shared))).body
      }),
    )
  }

  reserve({ owner }: Caller): Reservation {
    return this.#http.budget.reserve(owner)
  }

  /** A 401 means that nothing was done, so even a POST is sent again, once, after a new login. */
  async send(request: Omit<HttpRequest, 'tls'>, scope: ProjectScope, caller: Caller): Promise<HttpResponse> {
    try {
      return await this.#sendOnce(request, scope, caller)
    } catch (first) {
      if (!isHttpStatus(first, 401)) throw first
      return this.#sendOnce(request, scope, caller).catch((second: unknown) => {
        throw second instanceof OpenStackError && first.facts.uncertain ? second.with({ uncertain: true }) : second
      })
    }
  }

  async #sendOnce(request: Omit<HttpRequest, 'tls'>, scope: ProjectScope, caller: Caller): Promise<HttpResponse> {
    const { token, bearerToken } = await this.#loginTo(scope, caller)
    const headers = {
      ...request.headers,
      'x-auth-token': token,
      ...(bearerToken && { authorization: `Bearer ${bearerToken}` }),
    }
    const secrets = bearerToken ? [bearerToken] : undefined
    try {
      return await this.#http.send({ ...request, headers, secrets, tls: this.settings.tls }, caller)
    } catch (error) {
      if (isHttpStatus(error, 401) && this.#current?.token === token) this.#current = undefined
      throw error
    }
  }

  /** A project that is deleted and made again keeps its name. A 404 from the new one says nothing of the old. */
  async #loginTo(scope: ProjectScope, caller: Caller): Promise<Login> {
    const login = await this.login(caller)
    if (login.projectId === scope.projectId && login.region === scope.region) return login
    const place = ({ projectId, region }: ProjectScope): string => `project ${projectId} in region "${region}"`
    throw new OpenStackError('settings', `The credentials now lead to ${place(login)}, not to ${place(scope)}`)
  }

  async #renew(caller: Caller): Promise<Login> {
    try {
      this.#current = await logIn(this.#http, this.settings, caller)
    } catch (error) {
      // While Keystone is down, a token that has not expired still serves.
      const old = this.#current
      if (!old || old.expiresAt <= Date.now() || caller.signal.aborted) throw error
      this.#current = { ...old, renewAt: Math.min(Date.now() + RENEW_AGAIN_MILLIS, old.expiresAt) }
    }
    return this.#current
  }
}
