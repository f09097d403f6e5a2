import type { JsonObject } from '../../hot/value/plain.ts'
import type { Settings } from '../config/schema.ts'
import { OpenStackError } from '../http/error.ts'
import { objectIn, textIn } from '../http/fields.ts'
import type { Caller, HttpClient } from '../http/http.ts'
import { header } from '../http/reply.ts'
import { authenticate, type Authenticated } from './authenticate.ts'
import { type CatalogEntry, chooseRegion, readCatalog } from './catalog.ts'

export interface Login {
  readonly token: string
  /** An OAuth 2 access token, which is sent beside Keystone's. */
  readonly bearerToken?: string
  /** A token that is scoped to no project has `domain:<id>` or `system:all` here, so that each scope is a place of its own. */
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

/** Counted from Keystone's own two times, so that it holds however wrong our clock is. */
function lifetime({ response, givenToken, bearer }: Authenticated, tokenDetails: JsonObject): number {
  const start = givenToken ? header(response.headers, 'date') : textIn(tokenDetails.issued_at)
  const millis = Date.parse(textIn(tokenDetails.expires_at) ?? '') - (start ? Date.parse(start) : Date.now())
  return Math.min(Number.isNaN(millis) ? USUAL_LIFETIME_MILLIS : millis, bearer?.lifetimeMillis ?? Infinity)
}

function projectIdOf({ project, domain, system }: JsonObject): string {
  const [projectId, domainId] = [textIn(objectIn(project).id), textIn(objectIn(domain).id)]
  if (projectId) return projectId
  if (domainId) return `domain:${domainId}`
  if (objectIn(system).all === true) return 'system:all'
  throw new OpenStackError('settings', 'The credentials name no project', {
    hint: 'Add project_name or project_id (OS_PROJECT_NAME or OS_PROJECT_ID) to the Secret.',
  })
}

function readLogin(settings: Settings, authenticated: Authenticated): Login {
  const { response, givenToken, bearer } = authenticated
  const token = givenToken ?? header(response.headers, 'x-subject-token')
  const tokenDetails = objectIn(response.body.token)
  const userId = textIn(objectIn(tokenDetails.user).id)
  if (!token || !userId) {
    throw new OpenStackError('malformed', `${settings.authURL} answered the login without a token`, {
      hint: 'Check auth_url: it must be the address of Keystone, with or without /v3.',
    })
  }
  const projectId = projectIdOf(tokenDetails)
  const catalog = readCatalog(tokenDetails.catalog)
  const millis = lifetime(authenticated, tokenDetails)
  const expiresAt = Date.now() + millis
  const renewAt = expiresAt - Math.min(RENEW_EARLY_MILLIS, millis / 2)
  const region = chooseRegion(catalog, settings)
  return { token, bearerToken: bearer?.token, projectId, userId, region, catalog, tokenDetails, renewAt, expiresAt }
}

export async function logIn(http: HttpClient, settings: Settings, caller: Caller): Promise<Login> {
  const { tls } = settings
  return readLogin(
    settings,
    await authenticate((request) => http.send({ ...request, tls, kind: 'handshake' }, caller), settings),
  )
}

/** Keystone compares names without regard to case. Throws OpenStackError. */
export function checkExpectedProject({ expectedProject }: Settings, { projectId, tokenDetails }: Login): void {
  if (!expectedProject) return
  const { id, name } = expectedProject
  const ownName = textIn(objectIn(tokenDetails.project).name) ?? ''
  if (id ? id === projectId : name?.toLowerCase() === ownName.toLowerCase()) return
  throw new OpenStackError(
    'settings',
    `The credential belongs to project ${ownName} (${projectId}), but the Secret names project ${id ?? name}`,
    { hint: 'Remove project_name and project_id from the Secret, or use a credential of that project.' },
  )
}
