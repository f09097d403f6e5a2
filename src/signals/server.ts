import { once } from 'node:events'
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import { createServer as createTlsServer, type Server as TlsServer } from 'node:https'
import type { Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import type { SignalHandler } from './endpoint.ts'
import { type Certificate, followCertificate, readCertificate } from './certificate.ts'

export interface ServerLimits {
  readonly connections: number
  readonly headersMillis: number
  readonly requestMillis: number
  /** From accepting a connection to closing it, whatever it does. */
  readonly connectionMillis: number
}

const SERVER_LIMITS: ServerLimits = {
  connections: 2048,
  headersMillis: 10_000,
  requestMillis: 30_000,
  connectionMillis: 60_000,
}
const DRAIN_MILLIS = 3000

export interface ListenOptions {
  readonly host: string | undefined
  readonly port: number
  readonly certificate?: Certificate
  readonly limits?: Partial<ServerLimits>
  onError(error: unknown): void
}

export interface SignalServer {
  /** Lets the requests that are under way finish, for a moment. */
  close(): Promise<void>
}

/** A TLS socket and the one beneath it are different objects with the same ends. */
const addressesOf = (socket: Socket): string => `${socket.remoteAddress} ${socket.remotePort} ${socket.localAddress}`

/** At the cap, the oldest connection that has shown no good token makes room, so unauthenticated callers cannot lock guests out. */
class Connections {
  readonly #limits: ServerLimits
  readonly #all = new Set<Socket>()
  readonly #unauthenticated = new Map<string, Socket>()

  constructor(limits: ServerLimits) {
    this.#limits = limits
  }

  add(socket: Socket): void {
    const ends = addressesOf(socket)
    const limit = setTimeout(() => socket.destroy(), this.#limits.connectionMillis)
    this.#all.add(socket)
    this.#unauthenticated.set(ends, socket)
    socket.once('close', () => {
      clearTimeout(limit)
      this.#forget(ends, socket)
    })
    const [oldest] = this.#all.size > this.#limits.connections ? this.#unauthenticated : []
    if (!oldest) return
    this.#forget(...oldest)
    oldest[1].destroy()
  }

  markAuthenticated(socket: Socket): void {
    this.#unauthenticated.delete(addressesOf(socket))
  }

  destroy(): void {
    for (const socket of this.#all) socket.destroy()
  }

  #forget(ends: string, socket: Socket): void {
    this.#all.delete(socket)
    if (this.#unauthenticated.get(ends) === socket) this.#unauthenticated.delete(ends)
  }
}

async function create(options: ListenOptions, limits: ServerLimits): Promise<Server | TlsServer> {
  const { headersMillis: headersTimeout, requestMillis: requestTimeout } = limits
  const settings = { headersTimeout, requestTimeout, connectionsCheckingInterval: headersTimeout / 10 }
  const { certificate } = options
  if (!certificate) return createServer(settings)
  const server = createTlsServer({
    ...settings,
    ...(await readCertificate(certificate)),
    handshakeTimeout: headersTimeout,
  })
  followCertificate(certificate, server, (error) => options.onError(error))
  return server
}

export async function listen(endpoint: Pick<SignalHandler, 'answer'>, options: ListenOptions): Promise<SignalServer> {
  const limits = { ...SERVER_LIMITS, ...options.limits }
  const server = await create(options, limits)
  const connections = new Connections(limits)
  const respond = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { status, type, text } = await endpoint.answer(request, () => connections.markAuthenticated(request.socket))
    const retry = status === 429 || status === 503 ? { 'retry-after': '5' } : {}
    const headers = { 'content-type': type, 'content-length': Buffer.byteLength(text), 'cache-control': 'no-store' }
    response.writeHead(status, { ...headers, ...retry, connection: 'close' }).end(text)
  }
  // One request to a connection, so that the cap on connections is one on requests too.
  server.maxRequestsPerSocket = 1
  server.on('connection', (socket: Socket) => connections.add(socket))
  server.on('request', (request, response) => void respond(request, response).catch(() => response.destroy()))
  await once(server.listen({ host: options.host, port: options.port, backlog: limits.connections }), 'listening')
  server.on('error', (error) => options.onError(error))
  return {
    async close(): Promise<void> {
      await Promise.race([once(server.close(), 'close'), sleep(DRAIN_MILLIS, undefined, { ref: false })])
      connections.destroy()
    },
  }
}
