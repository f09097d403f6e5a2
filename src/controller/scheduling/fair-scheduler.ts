import type { Clock } from '../../runtime/clock.ts'
import { systemClock } from '../../runtime/system-clock.ts'

/** A turn that is longer than this delays others noticeably. */
const LONG_TURN_MILLIS = 4
/** A namespace that has had a turn this recently is probably waiting for an answer, and will want another. */
const ACTIVE_MILLIS = 1000

/**
 * Shares a thread between namespaces. Each pass of the event loop has one turn, and namespaces have them in rotation.
 * After a long turn a namespace pauses as long again, unless it is the only one at work.
 */
export class FairScheduler {
  readonly #waiting = new Map<string, (() => void)[]>()
  /** By namespace. */
  readonly #nextTurnAt = new Map<string, number>()
  #giving = false
  #timer: NodeJS.Timeout | undefined

  take(namespace: string): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>()
    const queue = this.#waiting.get(namespace) ?? []
    queue.push(resolve)
    this.#waiting.set(namespace, queue)
    this.#giveNext()
    return promise
  }

  /** A clock whose `yield` waits for the namespace's next turn. */
  clock(namespace: string): Clock {
    return { ...systemClock, yield: () => this.take(namespace) }
  }

  #giveNext(): void {
    if (this.#giving || this.#waiting.size === 0) return
    clearTimeout(this.#timer)
    const now = performance.now()
    let soonest = Infinity
    for (const [namespace, queue] of this.#waiting) {
      const from = this.#nextTurnAt.get(namespace) ?? now
      if (from <= now) return this.#give(namespace, queue)
      soonest = Math.min(soonest, from)
    }
    this.#timer = setTimeout(() => this.#giveNext(), soonest - now)
  }

  #give(namespace: string, queue: (() => void)[]): void {
    this.#giving = true
    let began = 0
    // All that the first callback sets off, short of I/O, has run by the time that the second is called.
    setImmediate(() => {
      began = performance.now()
      queue.shift()?.()
    })
    setImmediate(() => {
      this.#waiting.delete(namespace)
      if (queue.length > 0) this.#waiting.set(namespace, queue)
      this.#pause(namespace, performance.now() - began)
      this.#giving = false
      this.#giveNext()
    })
  }

  #pause(namespace: string, turnMillis: number): void {
    const now = performance.now()
    this.#nextTurnAt.delete(namespace)
    for (const [other, from] of this.#nextTurnAt) {
      if (from > now - ACTIVE_MILLIS) break
      this.#nextTurnAt.delete(other)
    }
    this.#nextTurnAt.set(namespace, this.#nextTurnAt.size > 0 && turnMillis > LONG_TURN_MILLIS ? now + turnMillis : now)
  }
}
