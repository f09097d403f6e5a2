import type { Slot } from '../../engine/index.ts'
import { parseKey } from '../../kube/objects.ts'
import { FairQueue } from '../../runtime/fair-queue.ts'
import { acquireSlot, OPERATION_SLOTS } from './operation-slots.ts'

/** `work` is for a stack whose HeatStack shows that it has something to do, and `routine` for one that may have nothing. */
export type Lane = 'work' | 'routine'

/**
 * As many stacks with work are loaded as can begin an operation. Routine loads are kept few, so that the
 * thousands that follow a restart leave the thread and the API server free for stacks with work.
 */
const SLOTS = { work: OPERATION_SLOTS.light, routine: { total: 12, perNamespace: 4 } }

interface Place {
  readonly lane: Lane
  readonly slot: Slot
}

/** Bounds how many stacks are being loaded at once, so that those which must wait do so without an engine in memory. */
export class LoadQueue {
  readonly #queues: Readonly<Record<Lane, FairQueue>>
  readonly #places = new Map<string, Place>()
  readonly #waiting = new Set<string>()
  readonly #onTurn: (key: string) => void

  /** `onTurn` is called for a stack that had to wait, once `enter` will let it in. */
  constructor(onTurn: (key: string) => void) {
    const queueOf = (lane: Lane): FairQueue =>
      new FairQueue(SLOTS[lane].total, () => undefined, SLOTS[lane].perNamespace)
    this.#queues = { work: queueOf('work'), routine: queueOf('routine') }
    this.#onTurn = onTurn
  }

  get waiting(): number {
    return this.#waiting.size
  }

  /** Whether the stack may be loaded now. If not, it keeps its place, unless it asks for the other lane. */
  enter(key: string, lane: Lane): boolean {
    if (this.#places.get(key)?.lane === lane) return !this.#waiting.has(key)
    this.leave(key)
    const place = { lane, slot: acquireSlot(this.#queues[lane], parseKey(key).namespace) }
    this.#places.set(key, place)
    if (!place.slot.given) return true
    this.#waiting.add(key)
    void place.slot.given.then(() => {
      if (this.#places.get(key) !== place) return
      this.#waiting.delete(key)
      this.#onTurn(key)
    })
    return false
  }

  leave(key: string): void {
    this.#places.get(key)?.slot.leave()
    this.#places.delete(key)
    this.#waiting.delete(key)
  }
}
