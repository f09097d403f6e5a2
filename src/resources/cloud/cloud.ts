import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import type { Method } from '../../openstack/http/request.ts'
import type { ReadOptions } from '../../openstack/client/batch-reader.ts'
import type { Filter } from '../../openstack/client/list-poller.ts'
import type { ServiceName, Collection } from '../../openstack/session/services.ts'

export type Service = ServiceName

export interface RequestOptions {
  readonly query?: Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>
  /** Such as `2.74`. By default, the newest that both sides know. */
  readonly microversion?: string
  /** Names in lower case. */
  readonly headers?: Readonly<Record<string, string>>
  /** A POST that is safe to repeat, such as setting metadata. */
  readonly idempotent?: boolean
  /** A PUT, PATCH or DELETE that is not safe to repeat, such as adding a router interface. */
  readonly once?: boolean
}

export interface ListOptions extends RequestOptions {
  /** Many stacks may ask this at once: all who do before the request leaves get its answer, and must not change it. */
  readonly shared?: boolean
}

/** Segments are percent-encoded one by one, so a user's text stays one segment. No version prefix. */
export type UrlPath = readonly string[]

export interface RawReply {
  /** Names in lower case. */
  readonly headers: Readonly<Record<string, string>>
  readonly text: string
}

/** One service, on behalf of one resource. Every method throws CloudFailure. An empty response body is `{}`. */
export interface Api {
  get(path: UrlPath, options?: RequestOptions): Promise<JsonObject>
  /** Undefined for a 404. */
  find(path: UrlPath, options?: RequestOptions): Promise<JsonObject | undefined>
  /** The items under `key` on every page. A bare array has the key `items`. */
  list(path: UrlPath, key: string, options?: ListOptions): Promise<JsonObject[]>
  /**
   * One item of a collection, unwrapped, or undefined if it is gone. Concurrent reads of a collection become one list
   * call, and the answer is never older than the question.
   */
  read(collection: string, id: string, options?: ReadOptions): Promise<JsonObject | undefined>
  /**
   * Whether the first page of a brief list shows the item. Concurrent questions share a call, so the answer may be a
   * moment old. False proves nothing.
   */
  isListed(collection: string, filter: Filter, id: string): Promise<boolean>
  post(path: UrlPath, body: Json, options?: RequestOptions): Promise<JsonObject>
  put(path: UrlPath, body: Json, options?: RequestOptions): Promise<JsonObject>
  patch(path: UrlPath, body: Json, options?: RequestOptions): Promise<JsonObject>
  /** The response's headers. Undefined for a 404. */
  head(path: UrlPath, options?: RequestOptions): Promise<RawReply['headers'] | undefined>
  /** A request without a body, whose answer need not be JSON. */
  raw(method: Method, path: UrlPath, options?: RequestOptions): Promise<RawReply>
  /** Where a request for this path would go. */
  url(path: UrlPath): Promise<string>
  /** False for a 404. */
  delete(path: UrlPath, options?: RequestOptions): Promise<boolean>
  /** How long the project's latest write to this service took. */
  lastWriteMillis(): Promise<number>
  /** Whether the service has this microversion or, for Neutron, this extension. */
  supports(feature: string): Promise<boolean>
}

/** One project in one region of OpenStack. */
export interface Cloud {
  /** A project id is only what this Keystone says, so whatever the process shares between stacks is keyed by both. */
  readonly authURL: string
  readonly projectId: string
  readonly userId: string
  /** The token is an application credential's or a trust's, which Keystone does not usually let make a trust. */
  readonly delegated?: boolean
  /** How the service lists and wraps the items at a path such as `qos/policies`. */
  collection(service: Service, path: string): Collection
  api(service: Service, signals: Pick<ResourceContext<unknown>, 'signal' | 'forceSignal' | 'onWrite'>): Api
}
