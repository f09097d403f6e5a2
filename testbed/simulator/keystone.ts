import { randomBytes } from 'node:crypto'
import { STATUS_CODES } from 'node:http'
import { z } from 'zod'
import { type Account, ACCOUNTS, APPLICATION_CREDENTIAL, COLLEAGUES, PASSWORD, REGION } from './accounts.ts'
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

export function validToken(simulation: Simulation, id: unknown): Token {
  const token = typeof id === 'string' ? simulation.tokens.get(id) : undefined
  return token && token.expiresAt > Date.now() ? token : unauthorized()
}

function names(given: z.infer<typeof inDomain> | undefined, id: string, name: string): boolean {
  if (given?.id) return given.id === id
  return given?.name === name && (given.domain?.id ?? given.domain?.name)?.toLowerCase() === DOMAIN.id
}

function authenticate(simulation: Simulation, identity: z.infer<typeof loginShape>['auth']['identity']): Account {
  const { password, token, application_credential: credential } = identity
  if (token) return validToken(simulation, token.id).who
  if (credential) {
    const { id, name, owner } = APPLICATION_CREDENTIAL
    const known = credential.id === id || (credential.name === name && names(credential.user, owner.userId, owner.name))
    if (!known) refuse(404, `Could not find Application Credential: ${credential.id ?? credential.name}.`)
    return credential.secret === PASSWORD ? owner : unauthorized()
  }
  const who = [...ACCOUNTS, ...COLLEAGUES].find(({ userId, name }) => names(password?.user, userId, name))
  return who && password?.user.password === PASSWORD ? who : unauthorized()
}

function catalog({ url }: Simulation, { projectId }: Account): object[] {
  const services = [
    ['identity', 'keystone', 'identity/v3'],
    ['compute', 'nova', 'compute/v2.1'],
    ['network', 'neutron', 'network'],
    ['volumev3', 'cinderv3', `volume/v3/${projectId}`],
    ['image', 'glance', 'image'],
  ]
  return services.map(([type, name, path]) => ({
    id: name,
    type,
    name,
    endpoints: ['public', 'internal', 'admin'].map((facing) => ({
      interface: facing,
      region: REGION,
      region_id: REGION,
      url: `${url}/${path}`,
    })),
  }))
}

function describe(simulation: Simulation, { who, scoped, issuedAt, expiresAt }: Token): object {
  const roles = [...(who.admin ? ['admin'] : []), 'member', 'reader'].map((name) => ({ id: `role-${name}`, name }))
  return {
    token: {
      user: { id: who.userId, name: who.name, domain: DOMAIN },
      issued_at: new Date(issuedAt).toISOString(),
      expires_at: new Date(expiresAt).toISOString(),
      ...(scoped && {
        project: { id: who.projectId, name: who.name, domain: DOMAIN },
        roles,
        catalog: catalog(simulation, who),
      }),
    },
  }
}

function logIn(simulation: Simulation, body: unknown): Reply {
  const { identity, scope } = parse(loginShape, body).auth
  const who = authenticate(simulation, identity)
  if (scope && identity.application_credential) refuse(401, 'Application credentials cannot request a scope.')
  if (scope && !names(scope.project, who.projectId, who.name)) unauthorized()
  const [id, issuedAt] = [randomBytes(24).toString('base64url'), Date.now()]
  const scoped = Boolean(scope ?? identity.application_credential)
  const token = { who, scoped, issuedAt, expiresAt: issuedAt + simulation.timing.tokenLifetimeMillis }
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
  routes: { ...directory('user', 'userId'), ...directory('project', 'projectId') },
  open(simulation, route, headers, body) {
    if (route === 'POST auth/tokens') return logIn(simulation, body)
    if (route !== 'GET auth/tokens') return undefined
    validToken(simulation, headers['x-auth-token'])
    return ok(describe(simulation, validToken(simulation, headers['x-subject-token'])))
  },
  errorBody: ({ status, message }) => ({ error: { code: status, title: STATUS_CODES[status], message } }),
}
