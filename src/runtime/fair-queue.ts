import { setTimeout } from 'node:timers/promises'
import PQueue from 'p-queue'

/** What one flow may take of the whole, so that one whose tasks hang leaves room for the others. */
const LARGEST_SHARE = 0.75

interface Flow {
  readonly gate: PQueue
  /** The round in which its latest task runs. */
  round: number
  /** When its next task may start. */
  dueAt: number
}

/** `signal` withdraws a task that has not started. Given the signal itself, p-queue would also drop a running one. */
async function enqueue<T>(queue: PQueue, priority: number, signal: AbortSignal, task: () => Promise<T>): Promise<T> {
  signal.throwIfAborted()
  // Most tasks start at once, and listening for an abort costs more than all the rest.
  if (queue.size === 0 && queue.pending < queue.concurrency) return queue.add(task, { priority })
  const waiting = new AbortController()
  const withdraw = (): void => waiting.abort(signal.reason)
  signal.addEventListener('abort', withdraw, { once: true })
  const start = (): Promise<T> => {
    signal.removeEventListener('abort', withdraw)
    return task()
  }
  return queue.add(start, { priority, signal: waiting.signal })
}

/** Runs a bounded number of tasks at once. Flows take turns, however many tasks one of them has waiting. */
export class FairQueue {
  readonly #queue: PQueue
  readonly #flows = new Map<string, Flow>()
  readonly #onIdle: () => void
  #perFlow: number
  #round = 0

  constructor(concurrency: number, onIdle: () => void, perFlow: number = Math.ceil(concurrency * LARGEST_SHARE)) {
    this.#queue = new PQueue({ concurrency })
    this.#onIdle = onIdle
    this.#perFlow = perFlow
  }

  get concurrency(): number {
    return this.#queue.concurrency
  }

  /** Running tasks go on. Each flow gets the default share of the new size. */
  resize(concurrency: number): void {
    if (concurrency === this.concurrency) return
    this.#queue.concurrency = concurrency
    this.#perFlow = Math.ceil(concurrency * LARGEST_SHARE)
    for (const { gate } of this.#flows.values()) gate.concurrency = this.#perFlow
  }

  /** `signal` withdraws a task that has not started. `spacing` gives the time from its start to the flow's next. */
  async run<T>(name: string, signal: AbortSignal, task: () => Promise<T>, spacing?: () => number): Promise<T> {
    signal.throwIfAborted()
    const flow = this.#flows.get(name) ?? this.#open(name)
    return enqueue(flow.gate, 0, signal, async () => {
      const now = performance.now()
      const wait = Math.max(flow.dueAt - now, 0)
      flow.dueAt = now + wait + (spacing?.() ?? 0)
      if (wait > 0) await setTimeout(wait, undefined, { signal }).catch(() => signal.throwIfAborted())
      const round = Math.max(this.#round, flow.round + 1)
      flow.round = round
      return enqueue(this.#queue, -round, signal, () => {
        this.#round = Math.max(this.#round, round)
        return task()
      })
    })
  }

  #open(name: string): Flow {
    const gate = new PQueue({ concurrency: this.#perFlow })
    const flow = { gate, round: -1, dueAt: 0 }
    const close = (): void => {
      this.#flows.delete(name)
      if (this.#flows.size === 0) this.#onIdle()
    }
    flow.gate.addEventListener('idle', close, { once: true })
    this.#flows.set(name, flow)
    return flow
  }
}
