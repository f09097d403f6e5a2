import type { JsonObject } from '../../hot/value/plain.ts'
import { type CatalogEntry, chooseRegion, readCatalog } from './catalog.ts'
import { isHttpStatus, OpenStackError } from '../http/error.ts'
import { objectIn, textIn } from '../http/fields.ts'
import type { Caller, HttpClient, HttpRequest, HttpResponse } from '../http/http.ts'
import { header } from '../http/reply.ts'
import type { Auth, Settings } from '../config/settings.ts'
import { KEYSTONE } from './services.ts'

export interface Login {
  readonly token: string
  readonly projectId: string
  readonly userId: string
  readonly region: string
  readonly catalog: readonly CatalogEntry[]
  /** Keystone's description of the token: its user, project and roles. */
  readonly tokenDetails: JsonObject
  /** By our clock. */
  readonly renewAt: number
  readonly expiresAt: number
}

const RENEW_EARLY_MILLIS = 5 * 60_000
const USUAL_LIFETIME_MILLIS = 60 * 60_000

const HINTS: Record<Auth['method'], string> = {
  password: 'Check the user name, password and domains in the Secret, and that the user has a role in the project.',
  application_credential: "Check the application credential's id and secret, and that it has not expired.",
  token: 'The token has expired or is not valid for this project. An application credential lasts longer.',
}

function identityFields(auth: Auth): JsonObject {
  if (auth.method === 'password') return { user: { ...auth.user, password: auth.password } }
  if (auth.method === 'token') return { id: auth.token }
  return { id: auth.id, name: auth.name, user: auth.user, secret: auth.secret }
}

function loginRequest({ authURL, auth, tls }: Settings): HttpRequest {
  const { title, notFound } = KEYSTONE
  const request = { title, notFound, url: new URL(`${authURL}/auth/tokens`), tls, kind: 'handshake' } as const
  // An application credential has its project built in, and Keystone refuses a scope beside it.
  const project = auth.method === 'application_credential' ? undefined : auth.project
  if (auth.method === 'token' && !project) {
    // Trading the token for another would lose its scope, so ask what that scope is.
    return { ...request, method: 'GET', headers: { 'x-auth-token': auth.token, 'x-subject-token': auth.token } }
  }
  const identity = { methods: [auth.method], [auth.method]: identityFields(auth) }
  return { ...request, method: 'POST', body: { auth: { identity, scope: project && { project } } } }
}

/** Counted from Keystone's own two times, so that it holds however wrong our clock is. */
function lifetime({ headers }: HttpResponse, tokenDetails: JsonObject, fresh: boolean): number {
  const start = fresh ? textIn(tokenDetails.issued_at) : header(headers, 'date')
  const millis = Date.parse(textIn(tokenDetails.expires_at) ?? '') - (start ? Date.parse(start) : Date.now())
  return Number.isNaN(millis) ? USUAL_LIFETIME_MILLIS : millis
}

function readLogin(settings: Settings, request: HttpRequest, response: HttpResponse): Login {
  const token = request.headers?.['x-subject-token'] ?? header(response.headers, 'x-subject-token')
  const tokenDetails = objectIn(response.body.token)
  const userId = textIn(objectIn(tokenDetails.user).id)
  if (!token || !userId) throw new OpenStackError('malformed', `${settings.authURL} answered the login without a token`)
  const projectId = textIn(objectIn(tokenDetails.project).id)
  if (!projectId) {
    throw new OpenStackError('settings', 'The credentials name no project', {
      hint: 'Add project_name or project_id (OS_PROJECT_NAME or OS_PROJECT_ID) to the Secret.',
    })
  }
  const catalog = readCatalog(tokenDetails.catalog)
  const millis = lifetime(response, tokenDetails, request.method === 'POST')
  const expiresAt = Date.now() + millis
  const renewAt = expiresAt - Math.min(RENEW_EARLY_MILLIS, millis / 2)
  return {
    token,
    projectId,
    userId,
    region: chooseRegion(catalog, settings),
    catalog,
    tokenDetails,
    renewAt,
    expiresAt,
  }
}

function explain(error: unknown, { authURL, auth }: Settings): unknown {
  if (!(error instanceof OpenStackError)) return error
  const wrongPlace = 'Check auth_url: it must be the address of Keystone, with or without /v3.'
  if (error.kind === 'malformed') return error.with({ hint: error.facts.hint ?? wrongPlace })
  if (!isHttpStatus(error, 400, 401, 403, 404, 405)) return error
  // Keystone also answers 404 for an application credential or a token that it does not know.
  const misdirected = isHttpStatus(error, 404, 405) && !/credential|token\b/i.test(error.message)
  const { requestId } = error.facts
  const hint = misdirected ? wrongPlace : HINTS[auth.method]
  // Without the status, so that nobody takes the login's 404 for that of the request behind it.
  return new OpenStackError('login', `Authentication at ${authURL} failed. ${error.message}`, { requestId, hint })
}

export async function logIn(http: HttpClient, settings: Settings, caller: Caller): Promise<Login> {
  const request = loginRequest(settings)
  try {
    return readLogin(settings, request, await http.send(request, caller))
  } catch (error) {
    throw explain(error, settings)
  }
}
