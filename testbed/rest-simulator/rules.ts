import type { IncomingHttpHeaders } from 'node:http'
import type { Account } from '../simulator/accounts.ts'
import type { Reply } from '../simulator/service.ts'
import type { Simulation } from '../simulator/simulation.ts'
import type { Fields, Store, StoredObject } from './store.ts'

export interface Call {
  readonly simulation: Simulation
  readonly store: Store
  readonly who: Account
  readonly service: string
  readonly method: string
  readonly path: string
  readonly query: URLSearchParams
  readonly headers: IncomingHttpHeaders
  readonly body: Fields
  /** What the simulator of the core services answers, to this request or to the same with another body. */
  readonly core: (body?: Fields) => Reply
}

/** What the service does with a collection beyond storing what it is sent. */
export interface CollectionRules {
  /** The key around one object. By default, as the types declare it. */
  readonly item?: string
  readonly idField?: string
  /** Objects that the cloud has from the start, which rows name. */
  readonly seeded?: readonly Fields[]
  /** The service refuses a second object with the same values in these fields. */
  readonly unique?: readonly string[]
  /** The fields that an object gets once it has been built. Undefined leaves that to a route. */
  readonly ready?: Fields
  /** Fields that the service fills in or respells in a new object. */
  created?(fields: Fields, call: Call): Fields
  /** The object's own names for the fields of an update. */
  updated?(fields: Fields): Fields
  /** Fields that follow from other objects. */
  derived?(object: StoredObject, call: Call): Fields
}

/** By method and path, as in `GET flavors/:/os-extra_specs`. The handler gets the segments that stand for the colons. */
export type Routes = Readonly<Record<string, (call: Call, ...ids: string[]) => Reply>>

/** What the types' declarations do not say of a service. */
export interface ServiceRules {
  /** By path. One that no type declares is served too. */
  readonly collections?: Readonly<Record<string, CollectionRules>>
  readonly routes?: Routes
}
