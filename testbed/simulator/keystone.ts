import { randomBytes } from 'node:crypto'
import { STATUS_CODES } from 'node:http'
import { z } from 'zod'
import { type Account, ACCOUNTS, PASSWORD, REGION, USERS } from './accounts.ts'
import { applicationCredentials, roleRow } from './application-credentials.ts'
import { type ApiCall, ok, parse, refuse, type Reply, requireAdmin, type Routes, type Service } from './service.ts'
import type { Token, Simulation } from './simulation.ts'

const DOMAIN = { id: 'default', name: 'Default' }

const nameOrId = z.object({ id: z.string().optional(), name: z.string().optional() })
const inDomain = nameOrId.extend({ domain: nameOrId.optional() })
const loginShape = z.object({
  auth: z.object({
    identity: z.object({
      password: z.object({ user: inDomain.extend({ password: z.string() }) }).optional(),
      token: z.object({ id: z.string() }).optional(),
      application_credential: nameOrId.extend({ secret: z.string(), user: inDomain.optional() }).optional(),
    }),
    scope: z.object({ project: inDomain }).optional(),
  }),
})

function unauthorized(): never {
  return refuse(401, 'The request you have made requires authentication.')
}

function liveToken({ tokens, credentials }: Simulation, id: unknown): Token | undefined {
  const token = typeof id === 'string' ? tokens.get(id) : undefined
  const isRevoked = token?.credential !== undefined && !credentials.has(token.credential.id)
  return token && token.expiresAt > Date.now() && !isRevoked ? token : undefined
}

export function validToken(simulation: Simulation, id: unknown): Token {
  return liveToken(simulation, id) ?? unauthorized()
}

function names(given: z.infer<typeof inDomain> | undefined, id: string, name: string): boolean {
  if (given?.id) return given.id === id
  return given?.name === name && (given.domain?.id ?? given.domain?.name)?.toLowerCase() === DOMAIN.id
}

function authenticate(
  simulation: Simulation,
  { password, token, application_credential: given }: z.infer<typeof loginShape>['auth']['identity'],
): Pick<Token, 'who' | 'credential'> {
  if (token) return validToken(simulation, token.id)
  if (given) {
    const credential = [...simulation.credentials.values()].find(
      ({ id, name, owner }) => given.id === id || (given.name === name && names(given.user, owner.userId, owner.name)),
    )
    if (!credential) refuse(404, `Could not find Application Credential: ${given.id ?? given.name}.`)
    return given.secret === credential.secret ? { who: credential.owner, credential } : unauthorized()
  }
  const who = USERS.find(({ userId, name }) => names(password?.user, userId, name))
  return who && password?.user.password === PASSWORD ? { who } : unauthorized()
}

function catalog({ url, heatUrl }: Simulation, { projectId }: Account): object[] {
  const services = [
    ['identity', 'keystone', `${url}/identity/v3`],
    ['compute', 'nova', `${url}/compute/v2.1`],
    ['network', 'neutron', `${url}/network`],
    ['volumev3', 'cinderv3', `${url}/volume/v3/${projectId}`],
    ['image', 'glance', `${url}/image`],
    ...(heatUrl ? [['orchestration', 'heat', `${heatUrl}/v1/${projectId}`]] : []),
  ]
  return services.map(([type, name, endpoint]) => ({
    id: name,
    type,
    name,
    endpoints: ['public', 'internal', 'admin'].map((facing) => ({
      interface: facing,
      region: REGION,
      region_id: REGION,
      url: endpoint,
    })),
  }))
}

function describe(simulation: Simulation, { who, scoped, credential, issuedAt, expiresAt }: Token): object {
  return {
    token: {
      methods: [credential ? 'application_credential' : 'password'],
      ...(credential && {
        application_credential: { id: credential.id, name: credential.name, restricted: !credential.unrestricted },
      }),
      user: { id: who.userId, name: who.name, domain: DOMAIN },
      issued_at: new Date(issuedAt).toISOString(),
      expires_at: new Date(expiresAt).toISOString(),
      ...(scoped && {
        project: { id: who.projectId, name: who.projectName, domain: DOMAIN },
        roles: who.roles.map(roleRow),
        catalog: catalog(simulation, who),
      }),
    },
  }
}

function logIn(simulation: Simulation, body: unknown): Reply {
  const { identity, scope } = parse(loginShape, body).auth
  const { who, credential } = authenticate(simulation, identity)
  if (scope && identity.application_credential) refuse(401, 'Application credentials cannot request a scope.')
  if (scope && !names(scope.project, who.projectId, who.projectName)) unauthorized()
  const [id, issuedAt] = [randomBytes(24).toString('base64url'), Date.now()]
  const scoped = Boolean(scope ?? credential)
  const token = { who, scoped, credential, issuedAt, expiresAt: issuedAt + simulation.timing.tokenLifetimeMillis }
  simulation.tokens.set(id, token)
  return { status: 201, body: describe(simulation, token), headers: { 'x-subject-token': id } }
}

function directory(item: string, key: 'userId' | 'projectId'): Routes {
  const show = (who: Account): object => ({ id: who[key], name: who.name, domain_id: DOMAIN.id, enabled: true })
  return {
    [`GET ${item}s`](call: ApiCall) {
      requireAdmin(call, `identity:list_${item}s`)
      const wanted = call.url.searchParams.get('name')
      return ok({ [`${item}s`]: ACCOUNTS.filter(({ name }) => name === (wanted ?? name)).map(show) })
    },
    [`GET ${item}s/:`](call: ApiCall, id: string) {
      if (id !== call.who[key]) requireAdmin(call, `identity:get_${item}`)
      const found = ACCOUNTS.find((who) => who[key] === id) ?? refuse(404, `Could not find ${item}: ${id}.`)
      return ok({ [item]: show(found) })
    },
  }
}

export const keystone: Service = {
  name: 'identity',
  version: 'v3',
  routes: { ...directory('user', 'userId'), ...directory('project', 'projectId'), ...applicationCredentials },
  open(simulation, route, headers, body) {
    if (route === 'POST auth/tokens') return logIn(simulation, body)
    if (route !== 'GET auth/tokens') return undefined
    validToken(simulation, headers['x-auth-token'])
    const subject = liveToken(simulation, headers['x-subject-token']) ?? refuse(404, 'Failed to validate token')
    return ok(describe(simulation, subject))
  },
  errorBody: ({ status, message }) => ({ error: { code: status, title: STATUS_CODES[status], message } }),
}
