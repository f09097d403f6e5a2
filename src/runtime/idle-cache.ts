import { LRUCache } from 'lru-cache'

/** Values that are created on demand, and dropped once nobody has asked for them for a while. */
export class IdleCache<T extends object> {
  readonly #values: LRUCache<string, T>

  constructor(idleMillis: number) {
    this.#values = new LRUCache({ ttl: idleMillis, ttlAutopurge: true, ttlResolution: 0, updateAgeOnGet: true })
  }

  get(key: string, create: () => T): T {
    const cached = this.#values.get(key)
    if (cached) return cached
    const value = create()
    this.#values.set(key, value)
    return value
  }

  /** Empties the cache and returns what was in it. */
  drain(): T[] {
    const values = [...this.#values.values()]
    this.#values.clear()
    return values
  }
}
