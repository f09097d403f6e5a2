import type { Clock } from '../../runtime/clock.ts'
import { systemClock } from '../../runtime/system-clock.ts'

/** A turn that is longer than this delays others noticeably. */
const LONG_TURN_MILLIS = 4
/** A namespace that has had a turn this recently is probably waiting for an answer, and will want another. */
const ACTIVE_MILLIS = 1000
/** How many times the length of a long turn its namespace pauses. */
const PAUSE_FACTOR = 4
/** Roughly what a new stack's first requests cost the API server, where every namespace's requests queue together. */
const NEW_STACK_MILLIS = 10

interface Turn {
  readonly begin: () => void
  /** Is added to its length, for work that it causes elsewhere. */
  readonly chargeMillis: number
}

/**
 * Shares a thread between namespaces. Each pass of the event loop has one turn, and namespaces have them in rotation.
 * After a long turn a namespace pauses, so that the thread is free when another's answer comes. No pause is kept while
 * every namespace that is at work waits for a turn.
 */
export class FairScheduler {
  readonly #waiting = new Map<string, Turn[]>()
  /** By namespace. */
  readonly #nextTurnAt = new Map<string, number>()
  readonly #lastAdmissions = new Map<string, Promise<void>>()
  #giving = false
  #timer: NodeJS.Timeout | undefined

  take(namespace: string): Promise<void> {
    return this.#enqueue(namespace, 0)
  }

  /** A namespace's new stacks wait for their first turn one at a time, so that a burst of them delays no running stack. */
  admit(namespace: string): Promise<void> {
    const enqueue = (): Promise<void> => this.#enqueue(namespace, NEW_STACK_MILLIS)
    const admitted = this.#lastAdmissions.get(namespace)?.then(enqueue) ?? enqueue()
    this.#lastAdmissions.set(namespace, admitted)
    return admitted.then(() => {
      if (this.#lastAdmissions.get(namespace) === admitted) this.#lastAdmissions.delete(namespace)
    })
  }

  #enqueue(namespace: string, chargeMillis: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>()
    const queue = this.#waiting.get(namespace) ?? []
    queue.push({ begin: resolve, chargeMillis })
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
    let soonest = { namespace: '', from: Infinity }
    for (const namespace of this.#waiting.keys()) {
      const from = this.#nextTurnAt.get(namespace) ?? now
      if (from <= now) return this.#give(namespace)
      if (from < soonest.from) soonest = { namespace, from }
    }
    if (this.#waiting.size >= this.#nextTurnAt.size) return this.#give(soonest.namespace)
    this.#timer = setTimeout(() => this.#giveNext(), soonest.from - now)
  }

  #give(namespace: string): void {
    const queue = this.#waiting.get(namespace) ?? []
    this.#giving = true
    const turn = queue.shift()
    let began = 0
    // All that the first callback sets off, short of I/O, has run by the time that the second is called.
    setImmediate(() => {
      began = performance.now()
      turn?.begin()
    })
    setImmediate(() => {
      this.#waiting.delete(namespace)
      if (queue.length > 0) this.#waiting.set(namespace, queue)
      this.#pause(namespace, performance.now() - began + (turn?.chargeMillis ?? 0))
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
    const pauses = this.#nextTurnAt.size > 0 && turnMillis > LONG_TURN_MILLIS
    this.#nextTurnAt.set(namespace, pauses ? now + turnMillis * PAUSE_FACTOR : now)
  }
}
