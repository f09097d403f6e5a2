import { setTimeout } from 'node:timers/promises'
import type { JsonObject } from '../../hot/value/plain.ts'
import { type Caller, readOnlyCaller } from '../http/http.ts'
import type { ServiceRequest, ServiceClient } from './service-client.ts'
import { SharedCall } from '../../runtime/single-flight.ts'

/** Long enough to gather the stacks that start on one tick. */
const GATHER_MILLIS = 4

/** Merges identical list calls until the request is sent. Later callers get a new request, so no result is stale. */
export class SharedLists {
  readonly #client: ServiceClient
  readonly #unsent = new Map<string, SharedCall<JsonObject[]>>()
  readonly #inFlight = new Map<string, Promise<JsonObject[]>>()

  constructor(client: ServiceClient) {
    this.#client = client
  }

  async list(key: string, call: ServiceRequest, { owner, signal }: Caller): Promise<JsonObject[]> {
    signal.throwIfAborted()
    const requestKey = JSON.stringify([key, call])
    const unsent = this.#unsent.get(requestKey)
    if (unsent && !unsent.aborted) return unsent.join(signal)
    const shared: SharedCall<JsonObject[]> = new SharedCall(async (stop) => {
      await Promise.allSettled([setTimeout(GATHER_MILLIS), this.#inFlight.get(requestKey)])
      if (this.#unsent.get(requestKey) === shared) this.#unsent.delete(requestKey)
      const answer = this.#client.list(key, call, readOnlyCaller(owner, stop))
      this.#inFlight.set(requestKey, answer)
      return answer.finally(() => this.#inFlight.get(requestKey) === answer && this.#inFlight.delete(requestKey))
    })
    this.#unsent.set(requestKey, shared)
    return shared.join(signal)
  }
}
