import type { Slot } from '../../engine/stack/options.ts'

/** Enough to keep a cloud and the API server busy. More would only wait, each with its operation in memory. */
const SEATS = 48
/** What a namespace gets however busy the others are. */
const RESERVED = 4
/** A stack that takes longer is mostly waiting for its cloud, which costs next to nothing. */
const SEAT_MILLIS = 10_000

/** Bounds how many stacks are beginning an operation at once. Namespaces get seats in rotation. */
export class OperationLimiter {
  readonly #waiting = new Map<string, Set<() => void>>()
  readonly #taken = new Map<string, number>()
  #total = 0

  ask(namespace: string): Slot {
    const { promise, resolve } = Promise.withResolvers<void>()
    let timer: NodeJS.Timeout | undefined
    const leave = (): void => {
      this.#withdraw(namespace, sit)
      if (timer === undefined) return
      clearTimeout(timer)
      timer = undefined
      this.#count(namespace, -1)
      this.#fill()
    }
    const sit = (): void => {
      this.#count(namespace, 1)
      timer = setTimeout(leave, SEAT_MILLIS)
      resolve()
    }
    this.#waiting.set(namespace, (this.#waiting.get(namespace) ?? new Set<() => void>()).add(sit))
    this.#fill()
    return { given: timer ? undefined : promise, leave }
  }

  #count(namespace: string, change: 1 | -1): void {
    const taken = (this.#taken.get(namespace) ?? 0) + change
    if (taken > 0) this.#taken.set(namespace, taken)
    else this.#taken.delete(namespace)
    this.#total += change
  }

  #withdraw(namespace: string, sit: () => void): void {
    const queue = this.#waiting.get(namespace)
    if (queue?.delete(sit) && queue.size === 0) this.#waiting.delete(namespace)
  }

  #fill(): void {
    for (const [namespace, queue] of this.#waiting) {
      const [sit] = queue
      if (!sit || (this.#total >= SEATS && (this.#taken.get(namespace) ?? 0) >= RESERVED)) continue
      queue.delete(sit)
      // To the back, where this loop comes to it again.
      this.#waiting.delete(namespace)
      if (queue.size > 0) this.#waiting.set(namespace, queue)
      sit()
    }
  }
}
