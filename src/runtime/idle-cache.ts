/** Values that are made on demand and dropped once nobody has asked for them for a while. */
export class IdleCache<T> {
  readonly #entries = new Map<string, { readonly value: T; readonly timer: NodeJS.Timeout }>()
  readonly #idleMillis: number

  constructor(idleMillis: number) {
    this.#idleMillis = idleMillis
  }

  get(key: string, make: () => T): T {
    const entry = this.#entries.get(key) ?? {
      value: make(),
      timer: setTimeout(() => this.#entries.delete(key), this.#idleMillis).unref(),
    }
    this.#entries.set(key, entry)
    entry.timer.refresh()
    return entry.value
  }

  /** Empties the cache and gives what was in it. */
  drain(): T[] {
    const entries = [...this.#entries.values()]
    this.#entries.clear()
    for (const { timer } of entries) clearTimeout(timer)
    return entries.map(({ value }) => value)
  }
}
