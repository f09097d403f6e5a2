import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http'
import { createServer as createTlsServer, type ServerOptions } from 'node:https'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import type { Json, JsonObject } from '../../src/hot/value/plain.ts'
import type { HttpLimits } from '../../src/openstack/http/http.ts'
import { Clouds } from '../../src/resources/cloud/clouds.ts'
import type { Service } from '../../src/resources/cloud/cloud.ts'
import { api, LOOPBACK, NEVER } from './cloud.ts'
import { catalogue } from '../../src/resources/catalogue.ts'

interface SeenRequest {
  readonly method: string
  readonly path: string
  readonly query: URLSearchParams
  readonly headers: IncomingHttpHeaders
  readonly body: string
  /** Tells one connection from another. */
  readonly port: number | undefined
  readonly response: ServerResponse
}

/** A string body is sent as it is. `drop` closes the connection; `hold` leaves the request unanswered. */
export type Answer = { status?: number; headers?: Record<string, string>; body?: Json } | 'drop' | 'hold'
type Handler = Answer | ((request: SeenRequest) => Answer | Promise<Answer>)

export const PROJECT = 'a'.repeat(32)
export const PASSWORD = 'correct horse'

/** A loopback server whose answers a test dictates. It is closed when the test ends. */
export async function scriptedServer(tls?: ServerOptions, address = '127.0.0.1') {
  const routes = new Map<string, Handler[]>()
  const requests: SeenRequest[] = []
  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const { pathname: path, searchParams: query } = new URL(incoming.url ?? '', 'http://server')
    const { method = '', headers, socket } = incoming
    const request = { method, path, query, headers, port: socket.remotePort, response, body: await text(incoming) }
    requests.push(request)
    const handlers = routes.get(`${method} ${path}`) ?? []
    const handler = (handlers.length > 1 ? handlers.shift() : handlers[0]) ?? fault(404, 'No such thing')
    const answer = typeof handler === 'function' ? await handler(request) : handler
    if (answer === 'drop') socket.destroy()
    if (typeof answer === 'string') return
    response.writeHead(answer.status ?? 200, answer.headers)
    response.end(typeof answer.body === 'string' ? answer.body : JSON.stringify(answer.body))
  }
  const server = tls ? createTlsServer(tls) : createServer()
  server.on('request', (incoming: IncomingMessage, response: ServerResponse) => {
    serve(incoming, response).catch(() => response.destroy())
  })
  await once(server.listen(0, address), 'listening')
  const { port } = server.address() as AddressInfo
  function stop() {
    server.close()
    server.closeAllConnections()
  }
  onTestFinished(stop)
  return {
    server,
    port,
    stop,
    url: `${tls ? 'https' : 'http'}://${address}:${port}`,
    requests,
    /** `route` is such as `GET /v3`. The handlers answer in turn, and the last one from then on. */
    on(route: string, ...handlers: Handler[]) {
      routes.set(route, handlers)
    },
    seen: (route: string) => requests.filter(({ method, path }) => `${method} ${path}` === route),
  }
}

export function fault(status: number, message: string, headers?: Record<string, string>): Answer {
  return { status, headers: { 'x-openstack-request-id': 'req-scripted', ...headers }, body: { error: { message } } }
}

export function endpoint(type: string, url: string, region = 'one', facing = 'public'): JsonObject {
  return { type, endpoints: [{ url, region_id: region, interface: facing }] }
}

/** A Keystone and version documents on a scripted server, and a client for it. Tests change `token` and `keys`. */
export async function scriptedCloud(limits: Partial<HttpLimits> = {}, tls?: ServerOptions, services = catalogue) {
  const server = await scriptedServer(tls)
  const { url } = server
  const token: Record<string, Json> = {
    user: { id: 'user-id', name: 'me' },
    project: { id: PROJECT, name: 'mine' },
    issued_at: '2001-01-01T00:00:00.000000Z',
    expires_at: '2001-01-01T01:00:00.000000Z',
    catalog: [
      endpoint('compute', `${url}/nova/v2.1`),
      endpoint('network', `${url}/neutron`),
      endpoint('volumev3', `${url}/cinder/v3/${PROJECT}`),
      endpoint('image', `${url}/glance`),
    ],
  }
  const logins = () => server.seen('POST /v3/auth/tokens')
  const grant = () => ({ status: 201, headers: { 'x-subject-token': `token-${logins().length}` }, body: { token } })
  server.on('POST /v3/auth/tokens', grant)
  server.on('GET /nova/v2.1/', { body: { version: { id: 'v2.1', min_version: '2.1', version: '2.100' } } })
  server.on('GET /cinder/v3/', { body: { versions: [{ id: 'v3.0', min_version: '3.0', version: '3.71' }] } })
  const clouds = new Clouds({
    catalogue: services,
    network: LOOPBACK,
    limits: { firstDelayMillis: 2, longestDelayMillis: 10, ...limits },
  })
  onTestFinished(() => clouds.close())
  const keys = new Map(
    Object.entries({ OS_AUTH_URL: url, OS_USERNAME: 'me', OS_PASSWORD: PASSWORD, OS_PROJECT_NAME: 'mine' }),
  )
  const connect = (owner = 'stack', signal = NEVER) => clouds.access({ keys }, owner).connect(signal)
  const service = async (name: Service, owner?: string) => api((await connect(owner)).cloud, name)
  return { ...server, token, keys, clouds, logins, grant, connect, service }
}
