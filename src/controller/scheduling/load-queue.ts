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
const SLOTS = { work: OPERATION_SLOTS.light, routine: { total: 12, perNamespace: 4 }, changed: OPERATION_SLOTS.light }

interface Place {
  /** `changed` is for a stack whose routine load has found work, such as a changed source. */
  readonly lane: Lane | 'changed'
  /** Undefined while it waits. */
  slot?: Slot
}

/** Bounds how many stacks are being loaded at once, so that those which must wait do so without an engine in memory. */
export class LoadQueue {
  readonly #queues: Readonly<Record<Place['lane'], FairQueue>>
  readonly #places = new Map<string, Place>()
  /** The keys that wait, by lane and namespace. Each line asks for one slot at a time, since a request takes kilobytes. */
  readonly #lines = new Map<string, Set<string>>()
  readonly #onTurn: (key: string) => void

  /** `onTurn` is called for a stack that had to wait, once `enter` will let it in. */
  constructor(onTurn: (key: string) => void) {
    const queueOf = (lane: Place['lane']): FairQueue =>
      new FairQueue(SLOTS[lane].total, () => undefined, SLOTS[lane].perNamespace)
    this.#queues = { work: queueOf('work'), routine: queueOf('routine'), changed: queueOf('changed') }
    this.#onTurn = onTurn
  }

  get waiting(): number {
    return this.#lines.values().reduce((sum, line) => sum + line.size, 0)
  }

  /** Whether the stack may be loaded now. If not, it keeps its place, unless it asks for the other lane. */
  enter(key: string, lane: Lane): boolean {
    const known = this.#places.get(key)
    if (known?.lane === lane) return known.slot !== undefined
    this.leave(key)
    const place: Place = { lane }
    this.#places.set(key, place)
    if (this.#lines.get(lineOf(key, lane))?.add(key)) return false
    const slot = this.#acquire(key, lane)
    if (slot.given) void this.#serve(key, lane, slot)
    else place.slot = slot
    return place.slot !== undefined
  }

  /**
   * A stack that was let in for a routine load has work after all. It keeps that slot until it has one among the changed
   * stacks, so a change that thousands share loads them only as fast as they finish.
   */
  stay(key: string): void {
    const place = this.#places.get(key)
    if (place?.lane !== 'routine' || !place.slot) return
    const routine = place.slot
    const changed = this.#acquire(key, 'changed')
    if (changed.given) void changed.given.then(() => routine.leave())
    else routine.leave()
    const leave = (): void => [routine, changed].forEach((slot) => slot.leave())
    this.#places.set(key, { lane: 'changed', slot: { given: undefined, leave } })
  }

  /** Whether `stay` has moved it, and it has not left since. */
  isChanged(key: string): boolean {
    return this.#places.get(key)?.lane === 'changed'
  }

  leave(key: string): void {
    const place = this.#places.get(key)
    if (!place) return
    this.#places.delete(key)
    this.#lines.get(lineOf(key, place.lane))?.delete(key)
    place.slot?.leave()
  }

  #acquire(key: string, lane: Place['lane']): Slot {
    return acquireSlot(this.#queues[lane], parseKey(key).namespace)
  }

  /** Opens a line, and gives a slot to each of its keys in turn until it is empty. */
  async #serve(first: string, lane: Lane, requested: Slot): Promise<void> {
    const line = new Set([first])
    this.#lines.set(lineOf(first, lane), line)
    for (let slot = requested; ; slot = this.#acquire(first, lane)) {
      await slot.given
      const [key = ''] = line
      const place = this.#places.get(key)
      line.delete(key)
      if (place) {
        place.slot = slot
        this.#onTurn(key)
      } else slot.leave()
      if (line.size === 0) break
    }
    this.#lines.delete(lineOf(first, lane))
  }
}

function lineOf(key: string, lane: Place['lane']): string {
  return `${lane} ${parseKey(key).namespace}`
}
