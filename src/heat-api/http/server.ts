import { Server as TlsServer } from 'node:tls'
import { fastify, type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify'
import type { Logger } from 'pino'
import { EncodingError } from '../../hot/value/encoding.ts'
import { hasCode, KubeError } from '../../kube/client.ts'
import { followCertificate, readCertificate } from '../../signals/certificate.ts'
import type { Flags } from '../config/flags.ts'
import { ApiError, badRequest, unavailable } from '../protocol/errors.ts'
import { link } from '../protocol/links.ts'
import { Query, type QueryFields } from '../protocol/query.ts'
import type { Call, Reply, Route, Services } from '../routes/route.ts'
import { ROUTES } from '../routes/routes.ts'
import { OutdatedStack } from '../worker/thread.ts'
import { CredentialCleanup } from '../stacks/credential-cleanup.ts'
import { Admission } from './admission.ts'
import type { ApiMetrics } from './metrics.ts'
import { RequestBodies } from './request-bodies.ts'

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const
const TIMEOUTS = { requestTimeout: 60_000, connectionTimeout: 120_000 }
const MOST_CONNECTIONS = 4096
const READ_ATTEMPTS = 3
const HOST = /^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i

export interface ServerOptions {
  readonly services: Services
  readonly log: Logger
  readonly metrics: ApiMetrics
  isReady(): boolean
}

type Request = FastifyRequest<{ Params: Record<string, string>; Querystring: QueryFields }>

/** Heat's server decodes a path before it routes it, so clients encode the slash in `name/id`. A stack's ARN stands for both. */
function normalised(url = '/'): string {
  return url.replace(/^[^?]*/, (path) =>
    path.replaceAll(/%2F/gi, '/').replace(/(?<=\/stacks\/)arn(?::|%3A)[^/]*\/(?:[^/]+\/(?=[^/]+$))?/i, ''),
  )
}

function baseOf({ protocol, host }: FastifyRequest, { url }: Flags): string {
  if (url === undefined && !HOST.test(host)) throw badRequest('The Host header is malformed.')
  return url ?? `${protocol}://${host}`
}

function send(reply: FastifyReply, { status = 200, body, location }: Reply): FastifyReply {
  if (location !== undefined) reply.header('location', location)
  reply.code(status).header('cache-control', 'no-store')
  if (body === undefined) return reply.send()
  // Fastify would add a charset to the type of a text, and clients compare the header whole.
  return reply
    .header('content-type', 'application/json')
    .send(Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)))
}

/** Undefined for a fault of ours. */
function refusalOf(error: unknown): ApiError | undefined {
  if (error instanceof ApiError) return error
  if (error instanceof EncodingError) return badRequest(`The request's body ${error.message}`)
  if (hasCode(error, 403) && error.message.includes('exceeded quota'))
    return new ApiError(413, 'RequestLimitExceeded', "The project's quota in Kubernetes is used up.")
  if (hasCode(error, 413, 422))
    return badRequest('The stack is past a limit of a HeatStack, such as the length of a file name.')
  if (error instanceof KubeError && (error.code === 429 || error.code >= 500))
    return unavailable('Kubernetes is not available; try again.')
  const status = error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : 500
  return status < 500 ? new ApiError(status, 'HTTPBadRequest', 'The request is malformed.') : undefined
}

async function answer(route: Route, call: Call): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await route.handle(call)
    } catch (error) {
      if (!(error instanceof OutdatedStack) || attempt === READ_ATTEMPTS) throw error
    }
  }
}

function addRoutes(app: FastifyInstance, { services, log }: ServerOptions): void {
  const { flags, credentials, keystone } = services
  const admission = new Admission(services)
  const cleanup = new CredentialCleanup(credentials, log)
  const bodies = new RequestBodies(flags.maxBodyBytes)

  async function serve(route: Route, request: Request): Promise<Reply> {
    const { params, query, url, ip: address } = request
    const [token] = [request.headers['x-auth-token']].flat()
    const admitted = await admission.admit({ route, token, projectId: params.project ?? '', address })
    const { caller, projectId, namespace } = admitted
    const call = {
      ...admitted,
      services,
      base: baseOf(request, flags),
      parts: { ...params },
      query: new Query(query),
      queryFields: { ...query },
      search: /\?.*/s.exec(url)?.[0] ?? '',
    }
    try {
      return await bodies.use(request.raw, caller.projectId, (body) => answer(route, { ...call, body }))
    } catch (error) {
      // The cloud may have refused a token that is no longer valid, and clients log in again only at a 401.
      if (error instanceof ApiError && error.status === 403) await keystone.requireCurrent(caller)
      throw error
    } finally {
      // Whoever writes Secrets in another project's namespace could name any of an administrator's credentials there.
      if (namespace !== undefined && projectId === caller.projectId) await cleanup.afterRequest(caller, namespace)
    }
  }

  for (const route of ROUTES) {
    app.route({
      method: route.method,
      url: `/v1/:project${route.path}`,
      handler: async (request: Request, reply) => send(reply, await serve(route, request)),
    })
  }
}

function addOpenRoutes(app: FastifyInstance, options: ServerOptions): void {
  const { flags } = options.services
  const versions = (request: FastifyRequest, reply: FastifyReply): FastifyReply => {
    const links = [link('self', `${baseOf(request, flags)}/v1/`)]
    return send(reply, { status: 300, body: { versions: [{ id: 'v1.0', status: 'CURRENT', links }] } })
  }
  for (const path of ['/', '/versions', '/v1']) app.get(path, versions)
  app.get('/healthz', () => 'ok\n')
  app.get('/readyz', (_, reply) => (options.isReady() ? 'ok\n' : reply.code(503).send('not ready\n')))
  app.setNotFoundHandler((request, reply) => {
    const allowed = METHODS.filter((method) => app.findRoute({ method, url: request.url }))
    if (allowed.length === 0) throw new ApiError(404, 'HTTPNotFound', 'The resource could not be found.')
    reply.header('allow', allowed.join())
    if (request.method !== 'OPTIONS')
      throw new ApiError(405, 'HTTPMethodNotAllowed', `The method ${request.method} is not allowed here.`)
    return send(reply, { status: 204 })
  })
}

/** The log has a request's route and never its URL, headers or body, any of which may hold a secret. */
export async function listen(options: ServerOptions): Promise<FastifyInstance> {
  const { services, log, metrics } = options
  const { flags } = services
  const certificate = flags.tlsCert && flags.tlsKey ? { cert: flags.tlsCert, key: flags.tlsKey } : undefined
  const onError = (error: unknown, request: FastifyRequest, reply: FastifyReply): void => {
    const refusal = refusalOf(error)
    if (!refusal) log.error({ route: request.routeOptions.url, err: error }, 'cannot answer a request')
    const { status, body } =
      refusal ?? new ApiError(500, 'InternalError', "The request failed; the server's log says why.")
    if (status === 401) reply.header('www-authenticate', `Keystone uri="${flags.authUrl}"`)
    if (status === 429 || status === 503) reply.header('retry-after', '1')
    send(reply, { status, body })
  }
  const app = fastify({
    ...TIMEOUTS,
    ...(certificate && { https: await readCertificate(certificate) }),
    exposeHeadRoutes: false,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1024 },
    rewriteUrl: ({ url }) => normalised(url),
    frameworkErrors: onError,
  })
  app.removeAllContentTypeParsers()
  // A route reads the body itself, once the caller is admitted.
  app.addContentTypeParser('*', (_request, _body, done) => done(null))
  app.setErrorHandler(onError)
  app.addHook('onResponse', (request, { statusCode: code, elapsedTime: millis }, done) => {
    const { url: route } = request.routeOptions
    const labels = { method: route === undefined ? 'other' : request.method, route: route ?? 'other' }
    metrics.answered(labels, code, millis)
    log[request.method === 'GET' ? 'debug' : 'info']({ ...labels, code, millis: Math.round(millis) }, 'answered')
    done()
  })
  addOpenRoutes(app, options)
  addRoutes(app, options)
  app.server.maxConnections = MOST_CONNECTIONS
  if (certificate && app.server instanceof TlsServer) {
    followCertificate(certificate, app.server, (error) =>
      log.warn({ error: String(error) }, 'cannot read the certificate again'),
    )
  }
  await app.listen({ host: flags.address.host ?? '::', port: flags.address.port })
  return app
}
