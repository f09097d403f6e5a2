import PQueue from 'p-queue'
import { untilAborted } from '../../runtime/until-aborted.ts'

/** One first-come, first-served mutex for each key. */
export class KeyedLock {
  readonly #queues = new Map<string, PQueue>()

  /** Returns the function that releases the lock. An aborted wait gives up its place in the queue. */
  async acquire(key: string, signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted()
    const granted = Promise.withResolvers<void>()
    const { promise: released, resolve: release } = Promise.withResolvers<void>()
    void this.#queueFor(key).add(() => {
      granted.resolve()
      return released
    })
    try {
      await untilAborted(granted.promise, signal)
      return release
    } catch (error) {
      release()
      throw error
    }
  }

  #queueFor(key: string): PQueue {
    const existing = this.#queues.get(key)
    if (existing) return existing
    const queue = new PQueue({ concurrency: 1 })
    queue.addEventListener('idle', () => this.#queues.delete(key), { once: true })
    this.#queues.set(key, queue)
    return queue
  }
}
