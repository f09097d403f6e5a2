import type { ToWorker, WorkerKind } from '../threads/messages.ts'
import { WorkerThread, type WorkerThreadOptions } from './worker-thread.ts'

/** How long a worker, and its memory, outlasts its last stack. Each suspected stack gets a fresh isolated worker. */
const IDLE_MILLIS = { heavy: 60_000, isolated: 0 }

export interface WorkerPoolOptions extends WorkerThreadOptions {
  /** The messages that fill a new worker's ClusterCache. */
  snapshot(): Iterable<ToWorker>
}

/** Starts each kind of worker when it is first needed, and ends those that have become idle. */
export class WorkerPool {
  readonly #options: WorkerPoolOptions
  readonly #workers = new Map<WorkerKind, WorkerThread>()
  /** The workers that have had a snapshot, and so must be told of every change. */
  readonly #subscribed = new Set<WorkerThread>()
  readonly #idleTimers = new Map<WorkerKind, NodeJS.Timeout>()
  #ending: Promise<void> | undefined

  constructor(options: WorkerPoolOptions) {
    this.#options = options
  }

  get workers(): WorkerThread[] {
    return [...this.#workers.values()]
  }

  /** Lets the worker load its code before it has anything to do. */
  start(kind: WorkerKind): WorkerThread {
    const worker =
      this.#workers.get(kind) ??
      new WorkerThread(kind, {
        ...this.#options,
        onDeath: (dead, error): void => {
          this.#remove(dead)
          this.#options.onDeath(dead, error)
        },
      })
    this.#workers.set(kind, worker)
    return worker
  }

  /** The worker of this kind, ready to be given a stack. */
  acquire(kind: WorkerKind): WorkerThread {
    const worker = this.start(kind)
    clearTimeout(this.#idleTimers.get(kind))
    if (!this.#subscribed.has(worker)) for (const message of this.#options.snapshot()) worker.send(message)
    this.#subscribed.add(worker)
    return worker
  }

  /** The worker has no stacks left. */
  release(worker: WorkerThread): void {
    const { kind } = worker
    if (kind === 'light' || this.#workers.get(kind) !== worker) return
    const close = (): void => {
      this.#remove(worker)
      void worker.close()
    }
    if (IDLE_MILLIS[kind] === 0) close()
    else this.#idleTimers.set(kind, setTimeout(close, IDLE_MILLIS[kind]))
  }

  /** Stops the worker's stacks in good order. Gives the worker, if there was one, once its memory is free. */
  async end(kind: WorkerKind): Promise<WorkerThread | undefined> {
    const worker = this.#workers.get(kind)
    if (!worker) return undefined
    this.#remove(worker)
    const closed = worker.close()
    this.#ending = closed
    await closed
    return worker
  }

  broadcast(message: ToWorker): void {
    for (const worker of this.#subscribed) worker.send(message)
  }

  async close(): Promise<void> {
    const { workers } = this
    for (const worker of workers) this.#remove(worker)
    await Promise.all([this.#ending, ...workers.map((worker) => worker.close())])
  }

  #remove(worker: WorkerThread): void {
    clearTimeout(this.#idleTimers.get(worker.kind))
    this.#workers.delete(worker.kind)
    this.#subscribed.delete(worker)
  }
}
