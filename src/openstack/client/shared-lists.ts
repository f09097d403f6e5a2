import { setTimeout } from 'node:timers/promises'
import type { JsonObject } from '../../hot/value/plain.ts'
import { type Caller, reader } from '../http/http.ts'
import type { Call, ServiceClient } from './service-client.ts'
import { SharedCall } from '../../runtime/single-flight.ts'

/** Long enough to gather the stacks that start on one tick. */
const GATHER_MILLIS = 4

/** Sends one list call for all who ask the same before it leaves, so that no answer is older than its question. */
export class SharedLists {
  readonly #client: ServiceClient
  readonly #unsent = new Map<string, SharedCall<JsonObject[]>>()
  readonly #underWay = new Map<string, Promise<JsonObject[]>>()

  constructor(client: ServiceClient) {
    this.#client = client
  }

  async list(key: string, call: Call, { owner, signal }: Caller): Promise<JsonObject[]> {
    signal.throwIfAborted()
    const question = JSON.stringify([key, call])
    const unsent = this.#unsent.get(question)
    if (unsent && !unsent.deserted) return unsent.join(signal)
    const shared: SharedCall<JsonObject[]> = new SharedCall(async (stop) => {
      await Promise.allSettled([setTimeout(GATHER_MILLIS), this.#underWay.get(question)])
      if (this.#unsent.get(question) === shared) this.#unsent.delete(question)
      const answer = this.#client.list(key, call, reader(owner, stop))
      this.#underWay.set(question, answer)
      return answer.finally(() => this.#underWay.get(question) === answer && this.#underWay.delete(question))
    })
    this.#unsent.set(question, shared)
    return shared.join(signal)
  }
}
