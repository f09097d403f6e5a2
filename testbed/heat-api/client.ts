import type { IncomingHttpHeaders } from 'node:http'
import { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { Agent, request } from 'undici'

/** Whatever `JSON.parse` gives. */
export type Json = ReturnType<typeof JSON.parse>

export interface Answer {
  readonly status: number
  readonly headers: IncomingHttpHeaders
  readonly text: string
  /** Undefined unless the text is JSON. */
  readonly body: Json
}

export interface SendOptions {
  /** A text, bytes and a stream go as they are, and anything else as JSON. */
  readonly body?: unknown
  readonly headers?: Readonly<Record<string, string | undefined>>
  /** The certificate that TLS trusts. */
  readonly ca?: Buffer
}

/** One request, without following a redirect. */
export async function send(method: string, url: string, { body, headers, ca }: SendOptions = {}): Promise<Answer> {
  const isRaw = typeof body === 'string' || body instanceof Uint8Array || body instanceof Readable
  const dispatcher = ca && new Agent({ connect: { ca } })
  try {
    const response = await request(url, {
      method,
      dispatcher,
      headers: { 'content-type': body === undefined ? undefined : 'application/json', ...headers },
      body: isRaw ? body : JSON.stringify(body),
    })
    const text = await response.body.text()
    const isJson = text !== '' && String(response.headers['content-type']).startsWith('application/json')
    return { status: response.statusCode, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined }
  } finally {
    await dispatcher?.destroy()
  }
}

export interface Login {
  readonly token: string
  readonly userId: string
  readonly projectId: string
}

/** `auth` is the object of that name in Keystone's request. */
export async function logIn(authUrl: string, auth: object): Promise<Login> {
  const { status, headers, body, text } = await send('POST', `${authUrl}/auth/tokens`, { body: { auth } })
  if (status !== 201) throw new Error(`Keystone refused the login: ${text}`)
  return { token: String(headers['x-subject-token']), userId: body.token.user.id, projectId: body.token.project?.id }
}

/** Without a project, the token is unscoped. */
export function byPassword(name: string, password: string, project?: string): object {
  const domain = { id: 'default' }
  return {
    identity: { methods: ['password'], password: { user: { name, password, domain } } },
    scope: project === undefined ? undefined : { project: { name: project, domain } },
  }
}

export function byCredential({ id, secret }: { readonly id: string; readonly secret: string }): object {
  return { identity: { methods: ['application_credential'], application_credential: { id, secret } } }
}

export interface ClientOptions extends Omit<SendOptions, 'body'>, Partial<Login> {
  /** The API's own, without `/v1`. */
  readonly url: string
}

/** One caller of Heat's API. Paths are below `/v1/{project}`, and `stack` is a path such as `/stacks/{name}/{id}`. */
export class HeatClient {
  readonly options: ClientOptions

  constructor(options: ClientOptions) {
    this.options = options
  }

  with(changes: Partial<ClientOptions>): HeatClient {
    return new HeatClient({ ...this.options, ...changes })
  }

  send(method: string, path: string, body?: unknown): Promise<Answer> {
    const { url, projectId, token, headers, ca } = this.options
    return send(method, `${url}/v1/${projectId}${path}`, { body, ca, headers: { 'x-auth-token': token, ...headers } })
  }

  /** The answer's body. Throws unless the request succeeds. */
  async call(method: string, path: string, body?: unknown): Promise<Json> {
    const answer = await this.send(method, path, body)
    if (answer.status >= 300) throw new Error(`${method} ${path} got ${answer.status}: ${answer.text}`)
    return answer.body
  }

  get(path: string): Promise<Json> {
    return this.call('GET', path)
  }

  /** Gives the stack's path as soon as the request is accepted. */
  async create(name: string, body: object): Promise<string> {
    const { stack } = await this.call('POST', '/stacks', { stack_name: name, ...body })
    return `/stacks/${name}/${stack.id}`
  }

  /** Gives the stack's path once it is CREATE_COMPLETE. */
  async build(name: string, body: object): Promise<string> {
    const stack = await this.create(name, body)
    await this.until(stack, 'CREATE_COMPLETE')
    return stack
  }

  async status(stack: string): Promise<string> {
    return (await this.get(`${stack}?resolve_outputs=false`)).stack.stack_status
  }

  /** The stack's details once nothing is in progress. Throws if it then has another status. */
  async until(stack: string, status: string): Promise<Json> {
    for (const end = Date.now() + 90_000; Date.now() < end && (await this.status(stack)).endsWith('_IN_PROGRESS');)
      await sleep(250)
    const { stack: details } = await this.get(stack)
    if (details.stack_status !== status)
      throw new Error(`${stack} is ${details.stack_status}, not ${status}: ${details.stack_status_reason}`)
    return details
  }

  async remove(stack: string): Promise<void> {
    await this.call('DELETE', stack)
    await this.until(stack, 'DELETE_COMPLETE')
  }
}
