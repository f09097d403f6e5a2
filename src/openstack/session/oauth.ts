import type { JsonObject } from '../../hot/value/plain.ts'
import { MASK } from '../../hot/value/value.ts'
import type { OpenIdGrant } from '../config/schema.ts'
import { OpenStackError } from '../http/error.ts'
import { isObject, parseJson, textIn } from '../http/fields.ts'
import type { HttpRequest, HttpResponse } from '../http/http.ts'

/** Sends one request of a login, with the cloud's TLS settings. */
export type SendHandshake = (request: Omit<HttpRequest, 'tls' | 'kind'>) => Promise<HttpResponse>

export interface OAuthClient {
  readonly tokenURL: string
  readonly clientId: string
  readonly clientSecret?: string
}

export interface AccessToken {
  readonly token: string
  readonly lifetimeMillis?: number
}

const TITLE = 'Identity provider'
const LONGEST_DESCRIPTION = 300
const CLIENT_HINT = "Check the client's id and secret, or its certificate."
const GRANT_HINT = 'The identity provider must allow this client to use the grant that auth_type names.'

/** By the error codes of RFC 6749. */
const HINTS: ReadonlyMap<string, string> = new Map([
  ['invalid_client', CLIENT_HINT],
  ['invalid_grant', 'Check the user name and password, and that the account needs no second factor.'],
  ['unauthorized_client', GRANT_HINT],
  ['unsupported_grant_type', GRANT_HINT],
  ['invalid_scope', 'Set openid_scope to scopes that the client may ask for.'],
  ['invalid_request', 'Check the options of the client against its settings at the identity provider.'],
  ['access_denied', "The identity provider's rules do not let this client or user log in."],
])

function jsonOf({ text }: HttpResponse): JsonObject {
  const body = parseJson(text)
  return isObject(body) ? body : {}
}

function withoutQuery(url: URL): string {
  return url.origin + url.pathname
}

/** A tenant chooses the address, so the server's words are quoted only if they are an OAuth error. */
function refusal(url: URL, response: HttpResponse, secrets: readonly string[]): OpenStackError {
  const body = jsonOf(response)
  const code = textIn(body.error) ?? ''
  const description = secrets
    .reduce((text, secret) => text.replaceAll(secret, MASK), textIn(body.error_description) ?? '')
    .replaceAll(/\s+/g, ' ')
    .slice(0, LONGEST_DESCRIPTION)
  const words = HINTS.has(code) ? `: ${code}${description && `, ${description}`}` : ''
  const otherHint = response.status < 404 ? CLIENT_HINT : "Check that this is the provider's token endpoint."
  return new OpenStackError(
    'login',
    `Authentication at ${withoutQuery(url)} failed${words} (HTTP ${response.status})`,
    {
      hint: HINTS.get(code) ?? otherHint,
    },
  )
}

/** The client's id and secret are sent as keystoneauth sends them: without form encoding, which Keystone would not undo. */
export async function requestAccessToken(
  send: SendHandshake,
  { tokenURL, clientId, clientSecret }: OAuthClient,
  { scope, user, tokenField = 'access_token' }: Partial<OpenIdGrant> = {},
): Promise<AccessToken> {
  const url = new URL(tokenURL)
  const basic = clientSecret && Buffer.from(`${clientId}:${clientSecret}`).toString('base64')
  const secrets = [basic, clientSecret, user?.password].flatMap((secret) =>
    secret ? [secret, new URLSearchParams({ '': secret }).toString().slice(1)] : [],
  )
  const form = {
    grant_type: user ? 'password' : 'client_credentials',
    ...user,
    ...(scope && { scope }),
    ...(!basic && { client_id: clientId }),
  }
  const headers = basic ? { authorization: `Basic ${basic}` } : undefined
  const expectedErrors = [400, 401, 403, 404, 405]
  const response = await send({ title: TITLE, method: 'POST', url, headers, form, secrets, raw: true, expectedErrors })
  if (response.status >= 400) throw refusal(url, response, secrets)
  const body = jsonOf(response)
  const token = textIn(body[tokenField])
  if (token === undefined || !/^[!-~]+$/.test(token)) {
    throw new OpenStackError('login', `${withoutQuery(url)} answered without a usable ${tokenField}`, {
      hint: "Check that this is the provider's token endpoint, and check access_token_type and openid_scope.",
    })
  }
  return { token, lifetimeMillis: Number(body.expires_in) * 1000 || undefined }
}

async function discoverTokenURL(send: SendHandshake, discoveryURL: string): Promise<string> {
  const url = new URL(discoveryURL)
  const expectedErrors = [400, 401, 403, 404, 405]
  const response = await send({ title: TITLE, method: 'GET', url, raw: true, anonymous: true, expectedErrors })
  const found = URL.parse(textIn(jsonOf(response).token_endpoint) ?? '')
  if (!found) {
    throw new OpenStackError(
      'settings',
      `${withoutQuery(url)} is not an OpenID discovery document (HTTP ${response.status})`,
      {
        hint: 'discovery_endpoint usually ends in /.well-known/openid-configuration.',
      },
    )
  }
  if (['https:', url.protocol].includes(found.protocol)) return found.href
  throw new OpenStackError('settings', `${withoutQuery(url)} names a token endpoint without TLS`, {
    hint: 'Set access_token_endpoint to its https address.',
  })
}

/** The token that Keystone's federation takes. Throws OpenStackError. */
export async function requestOpenIdToken(send: SendHandshake, grant: OpenIdGrant): Promise<string> {
  const tokenURL = grant.tokenURL ?? (await discoverTokenURL(send, grant.discoveryURL ?? ''))
  return (await requestAccessToken(send, { ...grant, tokenURL }, grant)).token
}
