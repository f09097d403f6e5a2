import { randomBytes } from 'node:crypto'
import { fastify, type FastifyInstance } from 'fastify'
import type { Cluster } from '../../client/cluster/cluster.ts'
import type { KubectlFlags } from '../../client/text/shell.ts'
import { UserError } from '../../client/user-error.ts'
import { POD_CONTEXT } from '../../kube/kubeconfig/load.ts'
import { pageHtml, readAssets } from './assets.ts'
import { LOOPBACK, refusalOf, securityHeaders } from './guards.ts'
import { Session } from './session/session.ts'
import { StackFeed } from './stack-feed.ts'
import { DRAFT_TASKS, runTask } from './task-table.ts'
import { DraftThread } from './thread.ts'

/** A draft carries all its files. */
const BODY_BYTES = 32 * 1024 * 1024

export interface Dashboard {
  /** With the token. */
  readonly url: string
  stop(): Promise<void>
}

function servePages(app: FastifyInstance, token: string): void {
  const assets = readAssets()
  app.get<{ Params: { name: string } }>(`/${token}/assets/:name`, ({ params }, reply) => {
    const asset = assets.get(params.name)
    return asset ? reply.type(asset.type).send(asset.bytes) : reply.code(404).send('There is no such file.')
  })
  app.get(`/${token}`, (_, reply) => reply.redirect(`/${token}/`))
  app.get(`/${token}/*`, (_, reply) => {
    const nonce = randomBytes(16).toString('base64')
    return reply.headers(securityHeaders(nonce)).type('text/html; charset=utf-8').send(pageHtml(token, nonce))
  })
}

function serveFeed(app: FastifyInstance, token: string, feed: StackFeed): void {
  app.get(`/${token}/api/stacks`, { exposeHeadRoute: false }, (_, reply) => {
    const { raw } = reply.hijack()
    raw.writeHead(200, { ...securityHeaders(), 'content-type': 'text/event-stream' }).write('retry: 1000\n\n')
    raw.once(
      'close',
      feed.subscribe((update) => raw.write(`data: ${JSON.stringify(update)}\n\n`)),
    )
  })
}

/** Listens on loopback. `port` 0 takes a free one. */
export async function startDashboard(cluster: Cluster, flags: KubectlFlags, port: number): Promise<Dashboard> {
  const token = randomBytes(24).toString('hex')
  const session = new Session(cluster)
  const feed = new StackFeed(cluster, flags.namespace)
  // The thread reads the kubeconfig when it starts, and another context may be the current one by then.
  const thread = new DraftThread(cluster.context === POD_CONTEXT ? flags : { ...flags, context: cluster.context })
  const app = fastify({ bodyLimit: BODY_BYTES, forceCloseConnections: true })
  // A form can post plain text without asking the server first.
  app.removeContentTypeParser('text/plain')
  app.addHook('onRequest', (request, reply, done) => {
    const refusal = refusalOf(request.raw, token)
    reply.headers(securityHeaders())
    if (refusal === undefined) done()
    else reply.code(403).send(refusal)
  })
  servePages(app, token)
  serveFeed(app, token, feed)
  app.post<{ Params: { task: string } }>(`/${token}/api/:task`, async ({ params: { task }, body }, reply) => {
    const { status, json } = await (Object.hasOwn(DRAFT_TASKS, task)
      ? thread.run(task, body)
      : runTask(session, task, body))
    return reply.code(status).type('application/json').send(json)
  })

  const address = await app.listen({ host: LOOPBACK, port }).catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'EADDRINUSE' ? 'it is in use' : error.message
    throw new UserError(`cannot listen on port ${port}: ${cause}. Without --port, a free one is taken.`)
  })
  const watching = new AbortController()
  void feed.run(watching.signal)
  return {
    url: `${address}/${token}/`,
    async stop() {
      watching.abort()
      await Promise.all([app.close(), thread.close()])
    },
  }
}
