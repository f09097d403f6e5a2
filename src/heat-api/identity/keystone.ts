import { createHash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { type Dispatcher, interceptors, request } from 'undici'
import { z } from 'zod'
import { parseJson } from '../../kube/json.ts'
import { Connections } from '../../openstack/http/connections.ts'
import { ANYWHERE } from '../../openstack/http/network-guard.ts'
import { FairQueue } from '../../runtime/fair-queue.ts'
import { SingleFlight } from '../../runtime/single-flight.ts'
import { ApiError, forbidden, unavailable } from '../protocol/errors.ts'
import type { Caller } from './caller.ts'

/** A revoked token works for at most this long. */
const TOKEN_MILLIS = 30_000
const REQUEST_MILLIS = 20_000
const CONNECT_MILLIS = 4000
/** A busy Keystone lets connections time out. Nothing has been sent by then, so any request may be tried again. */
const RECONNECT = {
  errorCodes: ['UND_ERR_CONNECT_TIMEOUT'],
  statusCodes: [],
  methods: ['GET', 'POST', 'DELETE'],
  maxRetries: 3,
}
const VALIDATIONS_AT_ONCE = 32
const NEVER = new AbortController().signal

const named = z.object({ id: z.string(), name: z.string() })
const tokenSchema = z.object({
  token: z.object({
    user: named,
    project: z.object({ id: z.string() }).optional(),
    roles: z.array(named).default([]),
    catalog: z.array(z.object({ type: z.string() })).default([]),
    expires_at: z.string(),
    application_credential: z.object({ restricted: z.boolean().default(true) }).optional(),
    'OS-TRUST:trust': z.unknown().optional(),
  }),
})
const credentialsSchema = z.object({ application_credentials: z.array(named) })
const refusalSchema = z.object({ error: z.object({ message: z.string() }) })

interface Answer {
  readonly status: number
  readonly body: unknown
}

const digestOf = (token: string): string => createHash('sha256').update(token).digest('hex')

export function unauthorized(message: string): ApiError {
  return new ApiError(401, 'HTTPUnauthorized', message)
}

/** Such an answer says nothing about the caller or the credential. */
function throwIfUnavailable({ status }: Answer): void {
  if (status === 429 || status >= 500) throw unavailable(`Keystone answered HTTP ${status}.`)
}

/** The one Keystone that is trusted. Every request to it carries a caller's own token or credential. */
export class Keystone {
  readonly #url: string
  readonly #connections = new Connections(ANYWHERE, 'cloud', { connectMillis: CONNECT_MILLIS })
  readonly #agent = this.#connections.dispatcher.compose(interceptors.retry(RECONNECT))
  readonly #tokens = new SingleFlight<Caller>()
  readonly #validated = new LRUCache<string, true>({ max: 20_000 })
  readonly #validations = new FairQueue(VALIDATIONS_AT_ONCE, () => undefined)

  constructor(url: string) {
    this.#url = url
  }

  /** Callers from different addresses take turns at Keystone. Throws ApiError. */
  validate(token: string, address: string): Promise<Caller> {
    const keepMillis = ({ expiresAt }: Caller): number => Math.min(TOKEN_MILLIS, expiresAt - Date.now())
    return this.#tokens.run(digestOf(token), keepMillis, NEVER, async () => {
      const caller = await this.#validations
        .run(address, NEVER, () => this.#describe(token))
        .catch((error: unknown) => {
          if (error instanceof ApiError && error.status < 500) this.#validated.delete(digestOf(token))
          throw error
        })
      this.#validated.set(digestOf(token), true)
      return caller
    })
  }

  /** Throws a 401 if the token has expired or been revoked since it was validated. */
  async requireCurrent({ token }: Caller): Promise<void> {
    await this.#describe(token).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 401) throw error
    })
  }

  /** Whether the token was good when it was last validated. It may have been revoked since. */
  hasValidated(token: string): boolean {
    return this.#validated.has(digestOf(token))
  }

  /** It gets the roles of the caller's token, and is restricted. Throws ApiError. */
  async createCredential(
    caller: Caller,
    credential: { name: string; secret: string; description: string },
  ): Promise<void> {
    const answer = await this.#send('POST', credentialsPath(caller), caller.token, {
      application_credential: credential,
    })
    if (answer.status === 201) return
    if (answer.status === 401) throw unauthorized('The token has expired, or has been revoked.')
    throwIfUnavailable(answer)
    const reason = refusalSchema.safeParse(answer.body).data?.error.message ?? `HTTP ${answer.status}`
    throw forbidden(
      `A stack acts through an application credential, and Keystone would not make one with your token: ${reason}`,
    )
  }

  /** Whether the caller no longer has a credential of this name. */
  async deleteCredential(caller: Caller, name: string): Promise<boolean> {
    const path = credentialsPath(caller)
    const listed = await this.#send('GET', `${path}?name=${encodeURIComponent(name)}`, caller.token)
    const credentials = credentialsSchema.safeParse(listed.body).data?.application_credentials
    const found = credentials?.find((each) => each.name === name)
    if (!found) return credentials !== undefined
    const { status } = await this.#send('DELETE', `${path}/${encodeURIComponent(found.id)}`, caller.token)
    return status === 204 || status === 404
  }

  /** False once the credential has gone, as it does with its user or with one of its roles. */
  async acceptsCredential(userId: string, name: string, secret: string): Promise<boolean> {
    const identity = {
      methods: ['application_credential'],
      application_credential: { name, secret, user: { id: userId } },
    }
    const answer = await this.#send('POST', '/auth/tokens?nocatalog', undefined, { auth: { identity } })
    throwIfUnavailable(answer)
    return answer.status === 201
  }

  close(): Promise<void> {
    return this.#connections.destroy()
  }

  async #describe(token: string): Promise<Caller> {
    const { status, body } = await this.#send('GET', '/auth/tokens', token)
    if (status === 403) {
      throw forbidden(
        "Keystone's policy identity:validate_token does not let this token check itself. By default that is so for the " +
          'token of a trust with impersonation.',
      )
    }
    if ([400, 401, 404].includes(status)) throw unauthorized('The token has expired, or is not from this cloud.')
    const details = status === 200 ? tokenSchema.safeParse(body).data?.token : undefined
    if (!details) throw unavailable(`Keystone could not check the token: it answered HTTP ${status}.`)
    const { user, project, roles, catalog, application_credential: credential } = details
    if (!project) throw forbidden('The token must be scoped to a project.')
    return {
      token,
      userId: user.id,
      userName: user.name,
      projectId: project.id,
      roles: roles.map(({ name }) => name.toLowerCase()).toSorted(),
      services: catalog.map(({ type }) => type),
      isDelegated: credential?.restricted === true || details['OS-TRUST:trust'] !== undefined,
      expiresAt: Date.parse(details.expires_at),
    }
  }

  async #send(method: Dispatcher.HttpMethod, path: string, token: string | undefined, body?: object): Promise<Answer> {
    const subject = path === '/auth/tokens' ? token : undefined
    try {
      const response = await request(this.#url + path, {
        method,
        dispatcher: this.#agent,
        signal: AbortSignal.timeout(REQUEST_MILLIS),
        headers: { 'x-auth-token': token, 'x-subject-token': subject, 'content-type': body && 'application/json' },
        body: body && JSON.stringify(body),
      })
      return { status: response.statusCode, body: parseJson(await response.body.text()) }
    } catch (error) {
      throw unavailable(`Keystone could not be reached: ${error instanceof Error ? error.message : String(error)}`)
    }
  }
}

function credentialsPath({ userId }: Caller): string {
  return `/users/${encodeURIComponent(userId)}/application_credentials`
}
