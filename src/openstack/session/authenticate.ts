import type { JsonObject } from '../../hot/value/plain.ts'
import type { Auth, Factor, Scope, Settings } from '../config/schema.ts'
import { isHttpStatus, OpenStackError } from '../http/error.ts'
import type { HttpRequest, HttpResponse } from '../http/http.ts'
import { header } from '../http/reply.ts'
import { type AccessToken, requestAccessToken, requestOpenIdToken, type SendHandshake } from './oauth.ts'
import { KEYSTONE } from './services.ts'

/** Keystone's answer, which describes a token. */
export interface Authenticated {
  readonly response: HttpResponse
  /** Set if the token was issued earlier, and Keystone has only described it. */
  readonly givenToken?: string
  /** Services behind keystonemiddleware's OAuth 2 filters want this in the Authorization header. */
  readonly bearer?: AccessToken
}

type Federated = Extract<Auth, { identityProvider: string }>
type KeystoneRequest = Pick<HttpRequest, 'method' | 'headers' | 'body' | 'secrets'>

const WRONG_PLACE = 'Check auth_url: it must be the address of Keystone, with or without /v3.'
const FEDERATION_HINT =
  "Check identity_provider and protocol, that the token has not expired, and that Keystone's mapping accepts its claims."
const HINTS: Record<Factor['method'], string> = {
  password: 'Check the user name, password and domains in the Secret, and that the user has a role in the project.',
  application_credential: "Check the application credential's id and secret, and that it has not expired.",
  token: 'The token has expired or is not valid for this project. An application credential lasts longer.',
}

function identityFields(factor: Factor): JsonObject {
  if (factor.method === 'password') return { user: { ...factor.user, password: factor.password } }
  if (factor.method === 'token') return { id: factor.token }
  return { id: factor.id, name: factor.name, user: factor.user, secret: factor.secret }
}

function scopeFields({ project, domain, trustId, system }: Scope): JsonObject | undefined {
  if (trustId) return { 'OS-TRUST:trust': { id: trustId } }
  if (system) return { system: { all: true } }
  return project ? { project } : domain && { domain }
}

function scopeHint({ domain, trustId, system }: Scope): string | undefined {
  if (trustId)
    return 'Check the credentials, that their user is the trustee of trust_id, and that the trust has not expired.'
  if (system) return 'Check the credentials, and that their user has a role on the system.'
  return (
    domain &&
    'Check the credentials, and that their user has a role on the domain. To work in a project, add project_name.'
  )
}

/** One login's requests to Keystone. */
class KeystoneRequests {
  readonly #send: SendHandshake
  readonly #authURL: string

  constructor(send: SendHandshake, authURL: string) {
    this.#send = send
    this.#authURL = authURL
  }

  async issue(factors: readonly Factor[], scope: Scope, hint?: string): Promise<Authenticated> {
    const fields = Object.fromEntries(factors.map((factor) => [factor.method, identityFields(factor)]))
    const body = { auth: { identity: { methods: Object.keys(fields), ...fields }, scope: scopeFields(scope) } }
    const advice = scopeHint(scope) ?? hint ?? factors.map(({ method }) => HINTS[method]).join(' ')
    return { response: await this.#request('auth/tokens', { method: 'POST', body }, advice) }
  }

  async describe(token: string): Promise<Authenticated> {
    const headers = { 'x-auth-token': token, 'x-subject-token': token }
    return { response: await this.#request('auth/tokens', { method: 'GET', headers }, HINTS.token), givenToken: token }
  }

  /** Federation gives a token without a scope, which is then traded for one with the scope. */
  async federate(auth: Federated, accessToken: string): Promise<Authenticated> {
    const [provider, protocol] = [auth.identityProvider, auth.protocol].map((name) =>
      encodeURIComponent(name.toWellFormed()),
    )
    const path = `OS-FEDERATION/identity_providers/${provider}/protocols/${protocol}/auth`
    const request = {
      method: 'POST',
      headers: { authorization: `Bearer ${accessToken}` },
      secrets: [accessToken],
    } as const
    const response = await this.#request(path, request, FEDERATION_HINT)
    const token = header(response.headers, 'x-subject-token')
    if (!token || !scopeFields(auth)) return { response }
    const hint =
      "Single sign-on succeeded. Check the project and its domain, and that Keystone's mapping gives the user a role there."
    return this.issue([{ method: 'token', token }], auth, hint)
  }

  async #request(path: string, request: KeystoneRequest, hint: string): Promise<HttpResponse> {
    const { title, notFound } = KEYSTONE
    try {
      return await this.#send({ title, notFound, url: new URL(`${this.#authURL}/${path}`), ...request })
    } catch (error) {
      throw this.#explain(error, hint)
    }
  }

  #explain(error: unknown, refusalHint: string): unknown {
    if (!(error instanceof OpenStackError)) return error
    const federating = refusalHint === FEDERATION_HINT
    // The web server in front of Keystone redirects to the provider's login page if it does not accept the token.
    if (error.kind === 'malformed')
      return error.with({ hint: federating ? refusalHint : (error.facts.hint ?? WRONG_PLACE) })
    if (!isHttpStatus(error, 400, 401, 403, 404, 405)) return error
    // Keystone also answers 404 for an application credential, a token, a trust or a provider that it does not know.
    const misdirected = isHttpStatus(error, 404, 405) && !federating && !/credential|token\b|trust/i.test(error.message)
    const facts = { requestId: error.facts.requestId, hint: misdirected ? WRONG_PLACE : refusalHint }
    // Without the status, so that nobody takes the login's 404 for that of the request behind it.
    return new OpenStackError('login', `Authentication at ${this.#authURL} failed. ${error.message}`, facts)
  }
}

/** Makes the requests of the settings' method. Throws OpenStackError. */
export async function authenticate(send: SendHandshake, { authURL, auth }: Settings): Promise<Authenticated> {
  const keystone = new KeystoneRequests(send, authURL)
  switch (auth.method) {
    case 'password':
      return keystone.issue([auth], auth)
    case 'token':
      // Trading the token for another would lose its scope, so ask what that scope is.
      return scopeFields(auth) ? keystone.issue([auth], auth) : keystone.describe(auth.token)
    case 'application_credential':
      return keystone.issue([auth], {})
    case 'multifactor':
      return keystone.issue(auth.factors, auth)
    case 'openid':
      return keystone.federate(auth, await requestOpenIdToken(send, auth.grant))
    case 'openid_access_token':
      return keystone.federate(auth, auth.accessToken)
    case 'oauth2': {
      const { clientId: id, clientSecret: secret } = auth
      const bearer = await requestAccessToken(send, auth)
      // A client with a secret is an application credential. With mutual TLS, the access token is Keystone's own.
      const login = secret
        ? keystone.issue([{ method: 'application_credential', id, secret }], {})
        : keystone.describe(bearer.token)
      return { ...(await login), bearer }
    }
  }
}
