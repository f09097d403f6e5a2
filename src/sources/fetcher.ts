import { getCACertificates } from 'node:tls'
import { Agent, type Dispatcher, request } from 'undici'
import { OPERATOR } from '../api/names.ts'
import { Connections } from '../openstack/http/connections.ts'
import { AddressRefused, type NetworkPolicy } from '../openstack/http/network-guard.ts'
import { FairQueue } from '../runtime/fair-queue.ts'
import { type Artifact, ownArtifactPath } from './flux-source.ts'
import type { Login } from './login.ts'

const MOST_REDIRECTS = 5
const REDIRECT_CODES = new Set([301, 302, 303, 307, 308])
/** After this time the next stack goes ahead, so that a slow server does not hold up its whole namespace. */
const TURN_MILLIS = 2000
const NETWORK_POLICY_HINT = "; Flux's own NetworkPolicy admits no other namespace unless you add one that does"

export type Body = AsyncIterable<Uint8Array>

/** A way to Flux's source-controller that the address rules would refuse. Undefined if the artifact is elsewhere. */
export type ArtifactRoute = (artifact: Artifact, signal: AbortSignal) => Body | undefined

export function describeFetchError(error: unknown): string {
  // Node reports a failure at each of a host's addresses together, with no message of its own.
  if (error instanceof AggregateError) return describeFetchError(error.errors[0])
  return error instanceof Error ? error.message : String(error)
}

function send(url: URL, dispatcher: Dispatcher, signal: AbortSignal, login?: string): Promise<Dispatcher.ResponseData> {
  return request(url, { dispatcher, signal, headers: { 'user-agent': OPERATOR, authorization: login } })
}

async function* bodyOf({ statusCode, body }: Dispatcher.ResponseData): Body {
  if (statusCode === 200) return yield* body
  await body.dump()
  const hint = statusCode === 401 ? ', so it needs a secretRef with a valid login' : ''
  throw new Error(`the server answered HTTP ${statusCode}${hint}`)
}

/** The operator's route: straight to one of `hosts`, for the source's own artifacts only, with no proxy and no redirect. */
export function directRoute(
  network: NetworkPolicy,
  hosts: readonly string[],
  domains: readonly string[],
): ArtifactRoute {
  const suffixes = ['', ...['cluster.local', ...domains].map((domain) => `.${domain}`)]
  const names = new Set(hosts.flatMap((host) => suffixes.map((suffix) => host.replace(/\.svc(?=:|$)/, `$&${suffix}`))))
  async function* get(url: URL, signal: AbortSignal): Body {
    const agent = new Agent({ connect: network.connector('artifact') })
    try {
      const response = await send(url, agent, signal).catch((error: unknown) => {
        const hint = error instanceof AddressRefused ? '' : NETWORK_POLICY_HINT
        throw new Error(describeFetchError(error) + hint, { cause: error })
      })
      yield* bodyOf(response)
    } finally {
      await agent.destroy()
    }
  }
  return (artifact, signal) => {
    const { host, origin } = new URL(artifact.url)
    if (!names.has(host.replace(/\.(?=:|$)/, ''))) return undefined
    return get(new URL(ownArtifactPath(artifact), origin), signal)
  }
}

/** The HTTP client for sources. Every connection, after a redirect too, passes the network policy. */
export class Fetcher {
  readonly #network: NetworkPolicy
  readonly #connections: Connections
  readonly #artifactRoute: ArtifactRoute | undefined
  readonly #turns = new FairQueue(Infinity, () => undefined, 1)

  constructor(network: NetworkPolicy, artifactRoute?: ArtifactRoute) {
    this.#network = network
    this.#connections = new Connections(network, 'template')
    this.#artifactRoute = artifactRoute
  }

  async *get(url: URL, signal: AbortSignal, { authorization, cacert }: Login = {}): Body {
    // A private server may redirect to a public store, so the usual authorities stay trusted.
    const ca = cacert && [cacert, ...getCACertificates()]
    const own = ca ? new Connections(this.#network, 'template', { tls: { ca } }) : undefined
    try {
      yield* bodyOf(await followRedirects(url, (own ?? this.#connections).dispatcher, signal, authorization))
    } finally {
      await own?.destroy()
    }
  }

  async *getArtifact(artifact: Artifact, signal: AbortSignal): Body {
    const url = new URL(artifact.url)
    const routed = this.#artifactRoute?.(artifact, signal)
    try {
      yield* routed ?? this.get(url, signal)
    } catch (error) {
      if (routed || !(error instanceof AddressRefused)) throw error
      const host = url.host.replace(/\.svc\.[^:]*/, '.svc')
      const advice = `If it is Flux's source-controller, give the operator --flux-source-host ${host} instead`
      throw new Error(`${error.message}. ${advice}`, { cause: error })
    }
  }

  /**
   * A new commit makes many stacks unpack the same archive, which would exhaust their namespace's memory budget if all
   * did so at once. Gives the function that ends the turn.
   */
  takeTurn(namespace: string, signal: AbortSignal): Promise<() => void> {
    return new Promise((begin, reject) => {
      const hold = (): Promise<void> =>
        new Promise((end) => {
          setTimeout(end, TURN_MILLIS).unref()
          begin(end)
        })
      this.#turns.run(namespace, signal, hold).catch(reject)
    })
  }

  close(): Promise<void> {
    return this.#connections.destroy()
  }
}

/** The login is dropped for good at the first other origin, which could otherwise choose where it is used. */
async function followRedirects(
  first: URL,
  dispatcher: Dispatcher,
  signal: AbortSignal,
  authorization: string | undefined,
): Promise<Dispatcher.ResponseData> {
  let [url, login] = [first, authorization]
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await send(url, dispatcher, signal, login)
    const { location } = response.headers
    if (!REDIRECT_CODES.has(response.statusCode) || typeof location !== 'string') return response
    await response.body.dump()
    const next = URL.parse(location, url.href)
    if (!next || !/^https?:$/.test(next.protocol)) throw new Error('it redirects to something other than an HTTP URL')
    if (next.origin !== first.origin) login = undefined
    url = next
  }
  throw new Error(`it redirects more than ${MOST_REDIRECTS} times`)
}
