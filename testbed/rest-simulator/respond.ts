import type { ServiceFacts } from '../../src/openstack/session/services.ts'
import { catalogue } from '../../src/resources/catalogue.ts'
import { REGION } from '../simulator/accounts.ts'
import { cinder } from '../simulator/cinder/index.ts'
import { dispatch, type SimulatedRequest } from '../simulator/dispatch.ts'
import { glance } from '../simulator/glance.ts'
import { keystone, validToken } from '../simulator/keystone.ts'
import { neutron } from '../simulator/neutron/index.ts'
import { nova } from '../simulator/nova/index.ts'
import { ok, Refusal, refuse, type Reply, type Service } from '../simulator/service.ts'
import type { Simulation } from '../simulator/simulation.ts'
import { serveCollection } from './collection.ts'
import { declaredCollections } from './declared-collections.ts'
import type { Call } from './rules.ts'
import { SERVICE_RULES } from './services/index.ts'
import { type Fields, matchPath, type Store } from './store.ts'

const CORE = new Map<string, Service>(
  [keystone, glance, nova, neutron, cinder].map((service) => [service.name, service]),
)

/** The core simulator keeps the collections in which it can create, unless the rules name them. */
const SERVICES = new Map(
  catalogue.endpoints.map((facts) => {
    const rules = SERVICE_RULES[facts.name]
    const collections = declaredCollections(facts.name, rules).filter(
      ({ path }) => rules?.collections?.[path] ?? !CORE.get(facts.name)?.routes[`POST ${path}`],
    )
    const routes = Object.entries(rules?.routes ?? {}).map(([route, handler]) => {
      const [method, path = ''] = route.split(' ')
      return { method, path, handler }
    })
    return [facts.name, { facts, collections, routes }]
  }),
)

function catalogEntry(url: string, projectId: string, { name, types, version, verbatim }: ServiceFacts): object {
  const endpoint = `${url}/${name}/${version}${verbatim ? `/${projectId}` : ''}`
  return { id: name, name, type: types[0], endpoints: [{ interface: 'public', region_id: REGION, url: endpoint }] }
}

function withAllServices({ url }: Simulation, login: Reply): Reply {
  const token = (login.body as Fields).token
  const more = catalogue.endpoints.filter(({ name }) => !CORE.has(name))
  token?.catalog?.push(...more.map((facts) => catalogEntry(url, token.project.id, facts)))
  return login
}

function versionDocument({ version, microversions }: ServiceFacts): Reply {
  const newest = microversions?.newest
  return ok({ version: { id: version, min_version: newest?.replace(/\d+$/, '0'), version: newest } })
}

function handle(simulation: Simulation, store: Store, request: SimulatedRequest): Reply {
  const { service, method, path, url, headers } = request
  const core = (body = request.body): Reply => dispatch(simulation, { ...request, body })
  const { facts, collections, routes } = SERVICES.get(service) ?? refuse(404, 'The catalogue has no such service.')
  if (path === 'auth/tokens') return withAllServices(simulation, core())
  if (path === '' && !facts.verbatim) return CORE.has(service) ? core() : versionDocument(facts)
  const { who } = validToken(simulation, headers['x-auth-token'])
  const body = (request.body ?? {}) as Fields
  const call: Call = { simulation, store, who, service, method, path, query: url.searchParams, headers, body, core }
  for (const route of routes) {
    const ids = route.method === method && matchPath(route.path, path)
    if (ids) return route.handler(call, ...ids)
  }
  for (const collection of collections) {
    const reply = serveCollection(collection, call)
    if (reply) return reply
  }
  return CORE.has(service) ? core() : refuse(400, `The REST simulator does not serve ${method} ${path}.`)
}

/** A service's own routes come first, then its declared collections, and then the core simulator. */
export function respond(simulation: Simulation, store: Store, request: SimulatedRequest): Reply {
  try {
    return handle(simulation, store, request)
  } catch (error) {
    if (error instanceof Refusal) return { status: error.status, body: { message: error.message } }
    return { status: 400, body: { message: `Simulator bug: ${(error as Error).stack}` } }
  }
}
