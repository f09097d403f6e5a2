import { isHttpStatus } from '../http/error.ts'
import { objectsIn, textIn } from '../http/fields.ts'
import { type Caller, readOnlyCaller } from '../http/http.ts'
import type { ServiceClient } from './service-client.ts'
import { collectionOf } from '../session/services.ts'
import { SingleFlight } from '../../runtime/single-flight.ts'

export type Filter = Readonly<Record<string, string>>

/** Asks which items of a collection pass a filter, in one brief list call for everyone who asks meanwhile. */
export class ListPoller {
  readonly #client: ServiceClient
  readonly #calls = new SingleFlight<ReadonlySet<string | undefined>>()

  constructor(client: ServiceClient) {
    this.#client = client
  }

  async includes(path: string, filter: Filter, id: string, { owner, signal }: Caller): Promise<boolean> {
    const key = JSON.stringify([path, filter])
    const ids = await this.#calls.run(key, 0, signal, (shared) =>
      this.#ids(path, filter, readOnlyCaller(owner, shared)),
    )
    return ids.has(id)
  }

  async #ids(path: string, query: Filter, caller: Caller): Promise<ReadonlySet<string | undefined>> {
    try {
      const page = await this.#client.request('GET', { path: path.split('/'), query }, caller)
      return new Set(objectsIn(page[collectionOf(this.#client.facts, path).plural]).map(({ id }) => textIn(id)))
    } catch (error) {
      // A policy may forbid the list or its filter.
      if (isHttpStatus(error, 400, 403, 404, 500)) return new Set()
      throw error
    }
  }
}
