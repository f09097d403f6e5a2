import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { load } from 'js-yaml'
import { sharedCluster } from '../cluster/kubernetes.ts'
import { type Installation, startInstallation } from './installation.ts'

/** Whatever `JSON.parse` gives. */
export type Json = ReturnType<typeof JSON.parse>

export interface Token {
  readonly authUrl: string
  readonly token: string
  readonly projectId: string
  /** The public URL of each type of service. */
  readonly catalog: ReadonlyMap<string, string>
}

export interface Answer {
  readonly status: number
  readonly text: string
  readonly body: Json
}

/** `auth` is that of an entry in clouds.yaml, with a password. */
export async function logIn(auth: Readonly<Record<string, string | undefined>>): Promise<Token> {
  const named = (kind: string) =>
    auth[`${kind}_id`]
      ? { id: auth[`${kind}_id`] }
      : { name: auth[`${kind}_name`] ?? auth.username, domain: { name: auth[`${kind}_domain_name`] ?? 'Default' } }
  const identity = { methods: ['password'], password: { user: { ...named('user'), password: auth.password } } }
  const authUrl = `${auth.auth_url?.replace(/\/(v3\/?)?$/, '')}/v3`
  const response = await fetch(`${authUrl}/auth/tokens`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ auth: { identity, scope: { project: named('project') } } }),
  })
  if (!response.ok) throw new Error(`Keystone refused the login: ${await response.text()}`)
  const { project, catalog } = ((await response.json()) as Json).token
  const urlOf = ({ endpoints }: Json) => endpoints.find((each: Json) => each.interface === 'public')?.url
  return {
    authUrl,
    token: response.headers.get('x-subject-token')!,
    projectId: project.id,
    catalog: new Map(catalog.map((service: Json) => [service.type, urlOf(service)])),
  }
}

/** Logs in to the lab or the simulator, whichever HEATSTACK_TEST_CLOUDS describes. */
export function logInTo(cloud: string): Promise<Token> {
  return logIn((load(readFileSync(process.env.HEATSTACK_TEST_CLOUDS!, 'utf8')) as Json).clouds[cloud].auth)
}

/** An API and an operator on the shared cluster, with a namespace for each of these projects. */
export async function serveProjects(tokens: readonly Token[], args: readonly string[] = []): Promise<Installation> {
  const cluster = await sharedCluster()
  const namespaces = await Promise.all(
    tokens.map(async ({ projectId }) => {
      const namespace = await cluster.namespace()
      await cluster.kubectl(['label', 'namespace', namespace.name, `heatstack.dev/project=${projectId}`])
      return namespace
    }),
  )
  const installation = await startInstallation({ cluster, namespaces, args, authUrl: tokens[0]!.authUrl })
  const stop = async () => {
    await installation.stop()
    // A project is served only while exactly one namespace has its label.
    await cluster.kubectl(['label', 'namespace', ...namespaces.map(({ name }) => name), 'heatstack.dev/project-'])
  }
  return { ...installation, stop }
}

/** The routes below `/v1/{project}`, as one user calls them. */
export class ProjectApi {
  readonly url: string
  readonly #token: string

  constructor(apiUrl: string, { token, projectId }: Token) {
    this.url = `${apiUrl}/v1/${projectId}`
    this.#token = token
  }

  /** `path` may be a whole URL from a link, and a `body` that is a string is JSON already. */
  async send(method: string, path: string, body?: object | string): Promise<Answer> {
    const response = await fetch(URL.canParse(path) ? path : this.url + path, {
      method,
      headers: { 'x-auth-token': this.#token, ...(body && { 'content-type': 'application/json' }) },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    })
    const text = await response.text()
    return { status: response.status, text, body: text.startsWith('{') ? JSON.parse(text) : undefined }
  }

  /** The answer's body. Throws if the request is refused. */
  async call(method: string, path: string, body?: object | string): Promise<Json> {
    const answer = await this.send(method, path, body)
    if (answer.status >= 300) throw new Error(`${method} ${path} gave ${answer.status}: ${answer.text}`)
    return answer.body
  }

  /** Gives the new stack's path. */
  async create(body: { readonly stack_name: string } & Record<string, unknown>): Promise<string> {
    return `/stacks/${body.stack_name}/${(await this.call('POST', '/stacks', body)).stack.id}`
  }

  /** The stack, without its outputs, once nothing is in progress. */
  untilAtRest(path: string, timeoutMillis?: number): Promise<Json> {
    return poll(
      path,
      async () => {
        const { stack } = await this.call('GET', `${path}?resolve_outputs=false`)
        return stack.stack_status.endsWith('IN_PROGRESS') ? undefined : stack
      },
      timeoutMillis,
    )
  }
}

/** Asks until `probe` gives something. */
export async function poll<T>(what: string, probe: () => Promise<T | undefined>, timeoutMillis = 90_000): Promise<T> {
  const deadline = Date.now() + timeoutMillis
  for (let pause = 200; Date.now() < deadline; pause = Math.min(pause * 1.6, 1500)) {
    await sleep(pause)
    const result = await probe()
    if (result !== undefined) return result
  }
  throw new Error(`${what} was not at rest after ${timeoutMillis / 1000} s`)
}
