import type { CloudConstraint } from '../../hot/constraints/custom-constraints.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import type { Query } from '../../openstack/client/paging.ts'
import type { Service } from './cloud.ts'

/** How one of Heat's custom constraints finds its object. */
export interface LookupKind extends CloudConstraint {
  readonly noun: string
  readonly service: Service
  readonly collection: string
  /** The resource types whose objects it can find. */
  readonly types?: readonly string[]
  /** Only built-in properties use it. Heat has no custom constraint of this name, so a template may not name it. */
  readonly propertiesOnly?: boolean
  /** The query that narrows a list to a name. Without one, the whole list is read and searched for ids too. */
  readonly filter?: (name: string) => Query
  /** The service's filter decides what matches, and its database usually ignores case. */
  readonly anyCase?: boolean
  readonly microversion?: string
  /** Its ids need not be UUIDs. */
  readonly anyId?: boolean
  /** Brings an item to the shape `{id, name}`. */
  readonly normalize?: (item: JsonObject) => JsonObject
  /** Among several of one name, the project's own is meant. */
  readonly preferOwn?: boolean
  /** The cloud's operator maintains these, so they change seldom. */
  readonly rarelyChanges?: boolean
  /** The service has it only with this extension. */
  readonly extension?: string
  /** Those that the token itself describes: a member may not list them. */
  readonly inToken?: (token: JsonObject) => JsonObject[]
  /** It is named by a URL that ends in its id, and never by its name. */
  readonly byUrl?: boolean
  /** The service makes one when it is first used, so any name of this form will do. `rule` completes "A name has". */
  readonly madeOnUse?: { readonly pattern: RegExp; readonly rule: string }
  /** May be written `name{domain}`. */
  readonly inDomain?: boolean
}

/** The usual `filter` of a look-up. */
export function nameFilter(name: string): Query {
  return { name }
}
