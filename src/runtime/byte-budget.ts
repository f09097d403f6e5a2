export const DEFAULT_BUDGET_BYTES = 64 * 1024 * 1024

/** Bytes that one piece of work has in memory. */
export interface Reservation {
  /** Throws OverBudget, and then has added nothing. */
  add(bytes: number): void
  release(): void
}

export class OverBudget extends Error {
  override readonly name = 'OverBudget'
}

/** Bounds the memory that each namespace's servers can make the process hold at once. */
export class ByteBudget {
  readonly #what: string
  readonly #limit: number
  readonly #used = new Map<string, number>()

  /** `what` is a plural, for the error. */
  constructor(what: string, limit = DEFAULT_BUDGET_BYTES) {
    this.#what = what
    this.#limit = limit
  }

  /** `owner` is `namespace/name`. */
  reserve(owner: string): Reservation {
    const [namespace = ''] = owner.split('/')
    let held = 0
    const change = (bytes: number): void => {
      const used = (this.#used.get(namespace) ?? 0) + bytes
      if (used > this.#limit) {
        const limit = `${this.#limit} bytes at once (--max-namespace-bytes)`
        throw new OverBudget(`this namespace's ${this.#what} may hold at most ${limit}`)
      }
      held += bytes
      if (used > 0) this.#used.set(namespace, used)
      else this.#used.delete(namespace)
    }
    return { add: change, release: () => change(-held) }
  }
}
