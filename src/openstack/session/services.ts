import type { NotFoundStyle } from '../http/error.ts'

/** How many items of one collection are read at once. */
export interface Collection {
  /** The key around one item. Undefined if the item is the whole body. */
  readonly singular: string | undefined
  readonly plural: string
  /** `filter`: a list takes many `id` parameters. `scan`: it does not, but gives the newest first. */
  readonly batch: 'filter' | 'scan' | 'none'
  /** What follows the collection's path in a list that has every field. */
  readonly detail?: string
  /** Values of `status` with which an item is as good as gone. */
  readonly gone?: readonly string[]
}

/** Such as `compute`. */
export type ServiceName = string

/** How to find one service's endpoint and talk to it. */
export interface ServiceFacts {
  /** Stored settings keep their endpoint overrides under this name, so it must not change. */
  readonly name: ServiceName
  /** For messages and metrics, such as `Nova`. */
  readonly title: string
  /** Its names in a catalog, the preferred one first. */
  readonly types: readonly string[]
  /** The path segment of the API version that we speak. */
  readonly version: string
  /** Its URL in the catalog names an account, and is used as it is. */
  readonly verbatim?: boolean
  /** Paths need the project id, until this microversion. */
  readonly projectUntil?: string
  readonly microversions?: {
    /** The newest that the resource types are written for. */
    readonly newest: string
    /** The service's name in the OpenStack-API-Version header. */
    readonly name: string
    readonly legacyHeader?: string
  }
  /** It lists its optional features under `/extensions`. */
  readonly extensions?: boolean
  /** What each request must have. Names in lower case. */
  readonly headers?: Readonly<Record<string, string>>
  readonly notFound?: NotFoundStyle
  /** What holds for its collections, unless `collections` says otherwise. */
  readonly usually?: Partial<Collection>
  readonly collections?: Readonly<Record<string, Partial<Collection>>>
}

/** The one service that the client itself needs, to log in. */
export const KEYSTONE: ServiceFacts = {
  name: 'identity',
  title: 'Keystone',
  types: ['identity'],
  version: 'v3',
  notFound: { formats: ['titled-error'] },
}

/** `path` is such as `security-groups` or `qos/policies`. A nested collection is known by its last segment. */
export function collectionOf({ usually, collections }: ServiceFacts, path: string): Collection {
  const last = path.split('/').at(-1) ?? ''
  const plural = last.replace(/^os-/, '').replaceAll('-', '_')
  const singular = plural.replace(/ies$/, 'y').replace(/s$/, '')
  return { singular, plural, batch: 'none', ...usually, ...(collections?.[path] ?? collections?.[last]) }
}
