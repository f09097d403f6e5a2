import { isDeepStrictEqual } from 'node:util'
import { keyOf } from '../kube/objects.ts'
import { type FluxSourceName, type FluxSourceState, type ObjectFinder, readFluxSource } from './flux-source.ts'

const POLL_MILLIS = 5000

type Subscriber = () => void

/**
 * Tells stacks when a Flux source is no longer as they read it. A watch would have to cope with CRDs that come and go,
 * and with rights that differ by namespace. Each source is polled once, however many stacks read it.
 */
export class FluxPoller {
  readonly #client: ObjectFinder
  readonly #seen = new Map<string, Map<Subscriber, FluxSourceState>>()

  constructor(client: ObjectFinder) {
    this.#client = client
  }

  add(subscriber: Subscriber, source: FluxSourceName, seen: FluxSourceState): void {
    const key = `${source.kind}/${keyOf(source)}`
    const subscribers = this.#seen.get(key)
    if (subscribers) return void subscribers.set(subscriber, seen)
    this.#seen.set(key, new Map([[subscriber, seen]]))
    this.#pollLater(key, source)
  }

  clear(subscriber: Subscriber): void {
    for (const subscribers of this.#seen.values()) subscribers.delete(subscriber)
  }

  #pollLater(key: string, source: FluxSourceName): void {
    setTimeout(() => void this.#poll(key, source), POLL_MILLIS).unref()
  }

  async #poll(key: string, source: FluxSourceName): Promise<void> {
    const subscribers = this.#seen.get(key)
    if (!subscribers?.size) return void this.#seen.delete(key)
    // While the API server is away, stacks keep what they have.
    const state = await readFluxSource(this.#client, source).catch(() => undefined)
    const outdated = [...subscribers].filter(([, seen]) => state && !isDeepStrictEqual(seen, state))
    for (const [subscriber] of outdated) subscriber()
    this.#pollLater(key, source)
  }
}
