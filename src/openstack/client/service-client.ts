import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { atLeast, type DiscoveredEndpoint, isMicroversion } from '../session/discovery.ts'
import { OpenStackError } from '../http/error.ts'
import { type Method, overBudget } from '../http/request.ts'
import { type Caller, type HttpRequest, type HttpResponse, readOnlyCaller } from '../http/http.ts'
import { WriteSpacing } from '../http/write-spacing.ts'
import { pages, type Query } from './paging.ts'
import type { ServiceFacts } from '../session/services.ts'
import { DISCOVERY_MILLIS, type ProjectScope, type KeystoneSession } from '../session/session.ts'
import { SingleFlight } from '../../runtime/single-flight.ts'

export interface ServiceRequest {
  readonly path: readonly string[]
  readonly query?: Query
  readonly body?: Json
  readonly microversion?: string
  readonly headers?: Readonly<Record<string, string>>
  /** The answer need not be JSON. */
  readonly raw?: boolean
  /** Overrides the rule that only a POST is unsafe to repeat. */
  readonly repeatable?: boolean
}

function urlOf(base: string, { path, query = {} }: ServiceRequest): URL {
  // Encoding leaves these as they are, and they would address the collection or its parent.
  const invalid = path.find((segment) => /^\.{0,2}$/.test(segment))
  if (invalid !== undefined)
    throw new OpenStackError('request', `"${invalid}" is not a name or id, in ${path.join('/')}`)
  const url = new URL([base, ...path.map((segment) => encodeURIComponent(segment.toWellFormed()))].join('/'))
  for (const [name, value] of Object.entries(query)) {
    for (const item of [value ?? []].flat()) url.searchParams.append(name, String(item))
  }
  return url
}

function kindOf(method: Method, { repeatable = method !== 'POST' }: ServiceRequest): HttpRequest['kind'] {
  if (method === 'GET' || method === 'HEAD') return 'read'
  return repeatable ? 'idempotent' : 'once'
}

function versionHeaders({ microversions }: ServiceFacts, version: string | undefined): Record<string, string> {
  if (!microversions || !version) return {}
  const { name, legacyHeader } = microversions
  return { 'openstack-api-version': `${name} ${version}`, ...(legacyHeader && { [legacyHeader]: version }) }
}

/** One service of one project. Every method throws OpenStackError, or the reason of the caller's signal. */
export class ServiceClient {
  readonly facts: ServiceFacts
  readonly writeSpacing: WriteSpacing = new WriteSpacing()
  readonly #session: KeystoneSession
  readonly #scope: ProjectScope
  readonly #extensions = new SingleFlight<JsonObject[]>()

  constructor(session: KeystoneSession, scope: ProjectScope, facts: ServiceFacts) {
    this.facts = facts
    this.#session = session
    this.#scope = scope
  }

  async request(method: Method, call: ServiceRequest, caller: Caller): Promise<JsonObject> {
    return (await this.send(method, call, caller)).body
  }

  async send(method: Method, call: ServiceRequest, caller: Caller): Promise<HttpResponse> {
    const { base, microversions } = await this.#endpoint(caller)
    const headers = {
      ...this.facts.headers,
      ...versionHeaders(this.facts, call.microversion ?? microversions?.usual),
      ...call.headers,
    }
    const { title, notFound } = this.facts
    const request = { title, notFound, method, url: urlOf(base, call), headers, body: call.body }
    const kind = kindOf(method, call)
    const writeSpacing = kind === 'read' ? undefined : this.writeSpacing
    return this.#session.send({ ...request, raw: call.raw, kind, writeSpacing }, this.#scope, caller)
  }

  async url(path: readonly string[], caller: Caller): Promise<string> {
    return urlOf((await this.#endpoint(caller)).base, { path }).href
  }

  /** Pages count against the namespace's budget until the list ends, since callers keep them. */
  async *pages(key: string, call: ServiceRequest, caller: Caller): AsyncGenerator<JsonObject[]> {
    const reservation = this.#session.reserve(caller)
    const get = async (query: Query): Promise<JsonObject> => {
      const { body, parsedBytes } = await this.send('GET', { ...call, query }, caller)
      try {
        reservation.add(parsedBytes)
      } catch (error) {
        throw overBudget(this.facts.title, error)
      }
      return body
    }
    try {
      yield* pages(this.facts.title, key, call.query ?? {}, get)
    } finally {
      reservation.release()
    }
  }

  async list(key: string, call: ServiceRequest, caller: Caller): Promise<JsonObject[]> {
    const all: JsonObject[][] = []
    for await (const page of this.pages(key, call, caller)) all.push(page)
    return all.flat()
  }

  /** Whether the service has this microversion or extension. */
  async supports(feature: string, caller: Caller): Promise<boolean> {
    if (!this.facts.extensions) {
      const { microversions } = await this.#endpoint(caller)
      return microversions !== undefined && isMicroversion(feature) && atLeast(microversions.max, feature)
    }
    const extensions = await this.#extensions.run('', DISCOVERY_MILLIS, caller.signal, (shared) =>
      this.list('extensions', { path: ['extensions'] }, readOnlyCaller(caller.owner, shared)),
    )
    return extensions.some(({ alias }) => alias === feature)
  }

  #endpoint(caller: Caller): Promise<DiscoveredEndpoint> {
    return this.#session.endpoint(this.facts, this.#scope, caller)
  }
}
