import type { Slot } from '../../engine/index.ts'
import { FairQueue } from '../../runtime/fair-queue.ts'

/**
 * 48 light stacks keep a cloud and the API server busy, and so do a few heavy ones. More would only wait, each with its
 * operation in memory. What one namespace may not take is left for the others.
 */
export const OPERATION_SLOTS = { light: { total: 52, perNamespace: 48 }, heavy: { total: 6, perNamespace: 4 } }
/** A stack that takes longer is mostly waiting for its cloud, which costs next to nothing. */
const HOLD_MILLIS = 10_000

/** The queue that bounds how many of a worker's stacks are beginning an operation at once. */
export function createOperationQueue(stacks: keyof typeof OPERATION_SLOTS): FairQueue {
  const { total, perNamespace } = OPERATION_SLOTS[stacks]
  return new FairQueue(total, () => undefined, perNamespace)
}

/** Takes a place in the queue, and holds it until it is left or for ten seconds. */
export function acquireSlot(queue: FairQueue, namespace: string): Slot {
  const given = Promise.withResolvers<void>()
  const left = Promise.withResolvers<void>()
  const withdrawn = new AbortController()
  let timer: NodeJS.Timeout | undefined
  const leave = (): void => {
    clearTimeout(timer)
    withdrawn.abort('left')
    left.resolve()
  }
  const hold = (): Promise<void> => {
    timer = setTimeout(leave, HOLD_MILLIS)
    given.resolve()
    return left.promise
  }
  // The queue rejects only a request that was withdrawn. It calls `hold` at once if a place is free.
  queue.run(namespace, withdrawn.signal, hold).catch(() => undefined)
  return { given: timer ? undefined : given.promise, leave }
}
