import type { Context } from '../engine/resource-type.ts'
import type { Json, JsonObject } from '../hot/plain.ts'

export type Service = 'identity' | 'compute' | 'network' | 'volume' | 'image'

export interface RequestOptions {
  readonly query?: Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>
  /** Such as `2.74`. By default, the newest that both sides know. */
  readonly microversion?: string
  /** A POST that is safe to repeat, such as setting metadata. */
  readonly idempotent?: boolean
  /** A PUT or DELETE that is not safe to repeat, such as adding a router interface. */
  readonly once?: boolean
}

/** Segments are percent-encoded one by one, so a user's text stays one segment. No version prefix. */
export type UrlPath = readonly string[]

/** One service, on behalf of one resource. Every method throws CloudFailure. An empty response body is `{}`. */
export interface Api {
  get(path: UrlPath, options?: RequestOptions): Promise<JsonObject>
  /** Undefined for a 404. */
  find(path: UrlPath, options?: RequestOptions): Promise<JsonObject | undefined>
  /** The items under `key` on every page. */
  list(path: UrlPath, key: string, options?: RequestOptions): Promise<JsonObject[]>
  /**
   * One item of a collection, unwrapped, or undefined if it is gone. Concurrent reads of a collection become one list
   * call, and the answer is never older than the question.
   */
  read(collection: string, id: string): Promise<JsonObject | undefined>
  post(path: UrlPath, body: Json, options?: RequestOptions): Promise<JsonObject>
  put(path: UrlPath, body: Json, options?: RequestOptions): Promise<JsonObject>
  /** False for a 404. */
  delete(path: UrlPath, options?: RequestOptions): Promise<boolean>
  /** Whether the service has this microversion or, for Neutron, this extension. */
  supports(feature: string): Promise<boolean>
}

/** One project in one region of OpenStack. */
export interface Cloud {
  readonly projectId: string
  readonly userId: string
  api(service: Service, signals: Pick<Context<unknown>, 'signal' | 'abandon'>): Api
}
