import { randomUUID } from 'node:crypto'
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseJson } from '../../src/openstack/http/fields.ts'
import { dispatch, errorReply, locate, type SimulatedRequest } from './dispatch.ts'
import { Refusal, type Reply } from './service.ts'
import type { Simulation } from './simulation.ts'

export interface Fault {
  /** What the client gets: an HTTP status, a closed connection, or nothing for as long as it waits. */
  readonly answer: number | 'drop' | 'none'
  /** When the request takes effect: not at all (the default), before that answer, or some time after it. */
  readonly effect?: 'none' | 'done' | { readonly afterMillis: number } | { readonly after: Promise<unknown> }
  readonly retryAfterSeconds?: number
  readonly message?: string
}

/** Asked before each request. It may take its time, which holds the request up. */
export type FaultHook = (request: SimulatedRequest) => Fault | void | Promise<Fault | void>

type RequestHead = Pick<IncomingMessage, 'method' | 'url' | 'headers'>

interface Answer {
  readonly status: number
  readonly headers: Record<string, string>
  readonly body: string | undefined
}

/** The HTTP side: the log, latency and faults. */
export class HttpFrontEnd {
  readonly log: SimulatedRequest[] = []
  readonly hooks = new Set<FaultHook>()
  readonly #simulation: Simulation
  readonly #logging: boolean
  readonly #respond: typeof dispatch

  /** `respond` stands in for `dispatch` in a simulator that has more services. */
  constructor(simulation: Simulation, logging: boolean, respond = dispatch) {
    this.#respond = respond
    this.#simulation = simulation
    this.#logging = logging
  }

  async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const answer = await this.answer(incoming, await text(incoming))
    if (answer === 'drop') response.destroy()
    else if (answer !== 'none') response.writeHead(answer.status, answer.headers).end(answer.body)
  }

  async answer(head: RequestHead, content: string): Promise<Answer | 'drop' | 'none'> {
    const request = this.#read(head, content)
    if (this.#logging) this.log.push(request)
    const fault = await this.#fault(request)
    const reply = fault ? this.#inject(request, fault) : this.#carryOut(request)
    // Rows are live, so they are written out before anything else can change them.
    const body = reply?.text ?? JSON.stringify(reply?.body)
    const { latencyMillis } = this.#simulation.timing
    if (latencyMillis > 0) await sleep(latencyMillis)
    if (fault?.answer === 'none') return 'none'
    if (!reply) return 'drop'
    const headers = { server: 'openstack-simulator', 'x-openstack-request-id': request.requestId, ...reply.headers }
    return { status: reply.status, headers: { ...headers, ...(body && { 'content-type': 'application/json' }) }, body }
  }

  #read(incoming: RequestHead, content: string): SimulatedRequest {
    const { method = 'GET', headers } = incoming
    const url = new URL(`${this.#simulation.url}${incoming.url}`)
    const { service, path } = locate(url)
    const project = this.#simulation.tokens.get(String(headers['x-auth-token']))?.who.projectName
    const body = headers['content-type'] === 'text/plain' ? content : parseJson(content)
    return { service, method, path, url, headers, body, project, requestId: `req-${randomUUID()}` }
  }

  async #fault(request: SimulatedRequest): Promise<Fault | undefined> {
    for (const hook of this.hooks) {
      const fault = await hook(request)
      if (fault) return fault
    }
    return undefined
  }

  #carryOut(request: SimulatedRequest): Reply {
    const reply = this.#respond(this.#simulation, request)
    request.status = reply.status
    return reply
  }

  #inject(
    request: SimulatedRequest,
    { answer, effect = 'none', retryAfterSeconds, message }: Fault,
  ): Reply | undefined {
    const land = (): void => void this.#carryOut(request)
    if (effect === 'done') land()
    else if (effect !== 'none') {
      if ('after' in effect) void effect.after.then(land)
      else this.#simulation.later(land, effect.afterMillis)
    }
    if (typeof answer !== 'number') return undefined
    request.status ??= answer
    const reply = errorReply(request.service, new Refusal(answer, message ?? `${STATUS_CODES[answer]} (injected)`))
    return retryAfterSeconds === undefined ? reply : { ...reply, headers: { 'retry-after': `${retryAfterSeconds}` } }
  }
}
