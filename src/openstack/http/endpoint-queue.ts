import { FairQueue } from '../../runtime/fair-queue.ts'
import { isHttpStatus } from './error.ts'
import { SLOW_MILLIS } from './write-spacing.ts'

export interface ConcurrencyLimits {
  /** Requests in flight to one service of one cloud. */
  readonly concurrency: number
  /** How far that may rise while the service answers quickly. */
  readonly peakConcurrency: number
}

/**
 * The requests that wait for one endpoint. Each quick answer lets one more be in flight, since the time is then spent on
 * the way and not in a queue at the service. A slow answer or an error takes all of that back.
 */
export class EndpointQueue {
  readonly #limits: ConcurrencyLimits
  readonly #queue: FairQueue

  constructor(limits: ConcurrencyLimits, onIdle: () => void) {
    this.#limits = limits
    this.#queue = new FairQueue(limits.concurrency, onIdle)
  }

  /** As `FairQueue.run`. */
  run<T>(flow: string, signal: AbortSignal, request: () => Promise<T>, spacing: () => number): Promise<T> {
    return this.#queue.run(flow, signal, () => this.#measured(request), spacing)
  }

  async #measured<T>(request: () => Promise<T>): Promise<T> {
    const { concurrency, peakConcurrency } = this.#limits
    const began = performance.now()
    try {
      const response = await request()
      const isQuick = performance.now() - began < SLOW_MILLIS
      this.#queue.resize(isQuick ? Math.min(this.#queue.concurrency + 1, peakConcurrency) : concurrency)
      return response
    } catch (error) {
      if (!isHttpStatus(error, 404)) this.#queue.resize(concurrency)
      throw error
    }
  }
}
