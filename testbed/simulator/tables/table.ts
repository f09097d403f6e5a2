type Keys<T> = (row: T) => string | null | readonly string[]

/** Rows by id, oldest first, with indexes so that no request has to read them all. */
export class Table<T extends { readonly id: string }> {
  readonly #rows = new Map<string, T>()
  readonly #serials = new Map<string, number>()
  readonly #indexes = new Map<string, { keys: Keys<T>; rows: Map<string, Set<T>> }>()

  constructor(indexes: Readonly<Record<string, Keys<T>>> = {}) {
    for (const [name, keys] of Object.entries(indexes)) this.#indexes.set(name, { keys, rows: new Map() })
  }

  get(id: string | null | undefined): T | undefined {
    return this.#rows.get(id ?? '')
  }

  all(): T[] {
    return [...this.#rows.values()]
  }

  /** The row's place in the order of creation, even after it is deleted. */
  serial(id: string): number {
    return this.#serials.get(id) ?? -1
  }

  indexes(name: string): boolean {
    return name === 'id' || this.#indexes.has(name)
  }

  where(index: string, key: string): T[] {
    if (index === 'id') return [this.get(key) ?? []].flat() as T[]
    return [...(this.#indexes.get(index)?.rows.get(key) ?? [])]
  }

  count(index: string, key: string): number {
    return this.#indexes.get(index)?.rows.get(key)?.size ?? 0
  }

  add(row: T): T {
    this.#rows.set(row.id, row)
    this.#serials.set(row.id, this.#serials.size)
    for (const bucket of this.#buckets(row)) bucket.add(row)
    return row
  }

  /** The only way to change a field that is indexed. */
  update(row: T, changes: Partial<T>): T {
    const before = [...this.#buckets(row)]
    const after = [...this.#buckets(Object.assign(row, changes))]
    // A row that stays in a bucket keeps its place there, which paging relies on.
    for (const bucket of before) if (!after.includes(bucket)) bucket.delete(row)
    if (this.#rows.has(row.id)) for (const bucket of after) bucket.add(row)
    return row
  }

  delete(row: T): void {
    for (const bucket of this.#buckets(row)) bucket.delete(row)
    this.#rows.delete(row.id)
  }

  *#buckets(row: T): Generator<Set<T>> {
    for (const { keys, rows } of this.#indexes.values()) {
      for (const key of [keys(row) ?? []].flat()) {
        const bucket = rows.get(key) ?? new Set()
        rows.set(key, bucket)
        yield bucket
      }
    }
  }
}
