import type { JsonObject } from '../../hot/value/plain.ts'
import { BatchReader } from '../../openstack/client/batch-reader.ts'
import type { Login } from '../../openstack/session/keystone.ts'
import { ListPoller } from '../../openstack/client/list-poller.ts'
import { ServiceClient } from '../../openstack/client/service-client.ts'
import type { ProjectScope, KeystoneSession } from '../../openstack/session/session.ts'
import { SingleFlight } from '../../runtime/single-flight.ts'
import { SharedLists } from '../../openstack/client/shared-lists.ts'
import type { Service, UrlPath } from './cloud.ts'
import type { CloudCatalogue } from './service-descriptor.ts'
import { Failure } from '../../engine/model/failure.ts'

/** Counts the writes to each kind of collection, through any credential. A name found before one may be stale. */
export class WriteCounter {
  readonly #counts = new Map<string, number>()

  count(service: Service, path: UrlPath): number {
    return this.#counts.get(`${service} ${path[0]}`) ?? 0
  }

  record(service: Service, path: UrlPath): void {
    this.#counts.set(`${service} ${path[0]}`, this.count(service, path) + 1)
  }
}

export type ServiceTables = Pick<CloudCatalogue, 'endpoints' | 'lookups'>

interface Clients {
  readonly client: ServiceClient
  readonly batches: BatchReader
  readonly poller: ListPoller
  readonly lists: SharedLists
}

/** What all the stacks with one credential share. */
export class Project {
  readonly scope: ProjectScope
  /** Keystone's description of the token's user, project and roles. */
  readonly tokenDetails: JsonObject
  readonly writes: WriteCounter
  readonly catalogue: ServiceTables
  readonly names = new SingleFlight<string>()
  readonly #session: KeystoneSession
  readonly #services = new Map<Service, Clients>()

  constructor(
    session: KeystoneSession,
    { projectId, region, tokenDetails }: Login,
    writes: WriteCounter,
    catalogue: ServiceTables,
  ) {
    this.scope = { projectId, region }
    this.tokenDetails = tokenDetails
    this.writes = writes
    this.catalogue = catalogue
    this.#session = session
  }

  service(service: Service): Clients {
    const known = this.#services.get(service)
    if (known) return known
    const facts = this.catalogue.endpoints.find(({ name }) => name === service)
    if (!facts) throw new Failure('Internal', `the catalogue has no service "${service}"`)
    const client = new ServiceClient(this.#session, this.scope, facts)
    const clients = {
      client,
      batches: new BatchReader(client),
      poller: new ListPoller(client),
      lists: new SharedLists(client),
    }
    this.#services.set(service, clients)
    return clients
  }
}
