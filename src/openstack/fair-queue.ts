import PQueue from 'p-queue'

/** Runs a bounded number of tasks at once. Flows take turns, however many tasks one of them has waiting. */
export class FairQueue {
  readonly #queue: PQueue
  /** The round in which each flow's last task runs. */
  readonly #lastRound = new Map<string, number>()
  #round = 0

  constructor(concurrency: number, onIdle: () => void) {
    this.#queue = new PQueue({ concurrency })
    this.#queue.addEventListener('idle', onIdle)
  }

  /** `signal` withdraws a task that has not started. One that has started keeps its place until it ends. */
  async run<T>(flow: string, signal: AbortSignal, task: () => Promise<T>): Promise<T> {
    signal.throwIfAborted()
    const round = Math.max(this.#round, (this.#lastRound.get(flow) ?? -1) + 1)
    this.#lastRound.set(flow, round)
    const waiting = new AbortController()
    const withdraw = (): void => waiting.abort(signal.reason)
    signal.addEventListener('abort', withdraw, { once: true })
    const start = (): Promise<T> => {
      signal.removeEventListener('abort', withdraw)
      if (round > this.#round) this.#advance(round)
      return task()
    }
    return this.#queue.add(start, { priority: -round, signal: waiting.signal })
  }

  #advance(round: number): void {
    this.#round = round
    for (const [flow, last] of this.#lastRound) if (last < round) this.#lastRound.delete(flow)
  }
}
