import type { JsonObject } from '../../hot/value/plain.ts'
import { type Caller, readOnlyCaller } from '../http/http.ts'
import { Gathering } from './gathering.ts'
import type { ServiceRequest, ServiceClient } from './service-client.ts'
import { SharedCall } from '../../runtime/single-flight.ts'

interface UnsentList {
  readonly gathering: Gathering
  readonly shared: SharedCall<JsonObject[]>
}

/** Merges identical list calls until the request is sent. Later callers get a new request, so no result is stale. */
export class SharedLists {
  readonly #client: ServiceClient
  readonly #unsent = new Map<string, UnsentList>()
  readonly #inFlight = new Map<string, Promise<JsonObject[]>>()

  constructor(client: ServiceClient) {
    this.#client = client
  }

  async list(key: string, call: ServiceRequest, { owner, signal, gatherMillis }: Caller): Promise<JsonObject[]> {
    signal.throwIfAborted()
    const requestKey = JSON.stringify([key, call, gatherMillis])
    const unsent = this.#unsent.get(requestKey)
    if (unsent && !unsent.shared.aborted) {
      unsent.gathering.join()
      return unsent.shared.join(signal)
    }
    const gathering = new Gathering(gatherMillis)
    const shared: SharedCall<JsonObject[]> = new SharedCall(async (stop) => {
      await Promise.allSettled([gathering.end(stop), this.#inFlight.get(requestKey)])
      if (this.#unsent.get(requestKey)?.shared === shared) this.#unsent.delete(requestKey)
      const answer = this.#client.list(key, call, readOnlyCaller(owner, stop))
      this.#inFlight.set(requestKey, answer)
      return answer.finally(() => this.#inFlight.get(requestKey) === answer && this.#inFlight.delete(requestKey))
    })
    this.#unsent.set(requestKey, { gathering, shared })
    return shared.join(signal)
  }
}
