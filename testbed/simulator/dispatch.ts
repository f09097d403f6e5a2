import type { IncomingHttpHeaders } from 'node:http'
import { cinder } from './cinder/index.ts'
import { glance } from './glance.ts'
import { keystone, validToken } from './keystone.ts'
import { neutron } from './neutron/index.ts'
import { nova } from './nova/index.ts'
import { type ApiCall, ok, Refusal, refuse, type Reply, type Service } from './service.ts'
import type { Simulation } from './simulation.ts'

export interface SimulatedRequest {
  /** `identity`, `compute`, `network`, `volume` or `image`. */
  readonly service: string
  readonly method: string
  /** What follows the version and the project, such as `servers/detail`. */
  readonly path: string
  readonly url: URL
  readonly headers: IncomingHttpHeaders
  readonly body: unknown
  readonly requestId: string
  /** The name of the project whose token it carries. */
  readonly project?: string
  /** Set once it has been carried out or refused, even if that answer was then lost. */
  status?: number
}

const SERVICES = new Map(
  [keystone, glance, nova, neutron, cinder].map((service) => {
    const routes = Object.entries(service.routes).map(([route, handler]) => ({
      pattern: new RegExp(`^${route.replaceAll(':', '([^/]+)')}$`),
      handler,
    }))
    return [service.name as string, { service, routes }]
  }),
)

export function locate(url: URL): { service: string; version?: string; projectId?: string; path: string } {
  const [service = '', version, ...rest] = url.pathname.split('/').filter(Boolean)
  const projectId = /^[\da-f]{32}$/.test(rest[0] ?? '') ? rest.shift() : undefined
  return { service, version, projectId, path: rest.join('/') }
}

function microversionRange({ newer }: Simulation, { microversions: range }: Service): Service['microversions'] {
  return newer && range?.newerMax ? { ...range, max: range.newerMax } : range
}

function versionDocument(simulation: Simulation, service: Service): object {
  const [{ url }, { name, version }, range] = [simulation, service, microversionRange(simulation, service)]
  const limits = range && { min_version: `${range.major}.${range.min}`, version: `${range.major}.${range.max}` }
  // The Python clients ignore a version that has no link to itself.
  const links = [{ rel: 'self', href: `${url}/${name}/${version}/` }]
  return { id: version, status: 'CURRENT', description: 'OpenStack simulator', links, ...limits }
}

function microversion(simulation: Simulation, offered: Service, headers: IncomingHttpHeaders): number {
  const [{ name }, range] = [offered, microversionRange(simulation, offered)]
  const [service, asked] = String(headers['openstack-api-version']).split(' ')
  if (!range || service !== name || !asked) return range?.min ?? 0
  if (asked === 'latest') return range.max
  const [major, minor = -1] = asked.split('.').map(Number)
  if (major === range.major && minor >= range.min && minor <= range.max) return minor
  const limits = `Minimum is ${range.major}.${range.min} and maximum is ${range.major}.${range.max}`
  return refuse(406, `Version ${asked} is not supported by the API. ${limits}.`)
}

function handle(simulation: Simulation, { method, url, headers, body, requestId }: SimulatedRequest): Reply {
  const { service: name, version, projectId, path } = locate(url)
  const { service, routes } = SERVICES.get(name) ?? refuse(404, 'The simulator has no such service.')
  if (!version) return { status: 300, body: { versions: [versionDocument(simulation, service)] } }
  if (version !== service.version) refuse(404, 'Unknown API version specified')
  if (!path) return ok({ version: versionDocument(simulation, service) })
  const route = `${method} ${path}`
  const open = service.open?.(simulation, route, headers, body)
  if (open) return open
  const token = validToken(simulation, headers['x-auth-token'])
  const { who, scoped } = token
  if (!scoped) refuse(401, 'The token has no project.')
  if (projectId && projectId !== who.projectId) refuse(400, 'Malformed request url')
  const call: ApiCall = {
    simulation,
    who,
    token,
    url,
    body,
    requestId,
    minor: microversion(simulation, service, headers),
  }
  for (const { pattern, handler } of routes) {
    const parts = pattern.exec(route)?.slice(1)
    if (parts) return handler(call, ...parts.map(decodeURIComponent))
  }
  return refuse(404, 'The resource could not be found.')
}

export function errorReply(service: string, refusal: Refusal): Reply {
  const speaker = refusal.status === 401 ? keystone : (SERVICES.get(service)?.service ?? keystone)
  return { status: refusal.status, body: speaker.errorBody(refusal) }
}

/** Carries a request out. A bug in the simulator shows as a 500 that holds its stack. */
export function dispatch(simulation: Simulation, request: SimulatedRequest): Reply {
  try {
    return handle(simulation, request)
  } catch (error) {
    const refusal = error instanceof Refusal ? error : new Refusal(500, `Simulator bug: ${(error as Error).stack}`)
    return errorReply(request.service, refusal)
  }
}
