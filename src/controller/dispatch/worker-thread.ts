import { extname } from 'node:path'
import { Worker } from 'node:worker_threads'
import type { Level, Logger } from 'pino'
import type { ClusterConfig } from '../../kube/connection.ts'
import { keyOf, type ObjectName } from '../../kube/objects.ts'
import type { MetricsSink } from '../metrics/sink.ts'
import { ActiveStack } from '../threads/active-stack.ts'
import { serveCredentials } from '../threads/credentials-proxy.ts'
import type { FromWorker, MetricsCall, ToWorker, WorkerData, WorkerKind, WorkerUsage } from '../threads/messages.ts'
import { heapLimitMib } from './heap-limits.ts'

/** The compiler rewrites the extensions of imports, and not those of URLs. */
const ENTRY_POINT = new URL(`../worker/main${extname(import.meta.filename)}`, import.meta.url)

export interface WorkerThreadOptions extends Pick<WorkerData, 'flags' | 'leaseDeadline'> {
  readonly config: ClusterConfig
  readonly log: Logger
  readonly metrics: MetricsSink
  onHeavyStack(stack: ObjectName): void
  /** The thread has ended without being closed. */
  onDeath(worker: WorkerThread, error: unknown): void
}

/** The main thread's side of one worker thread. */
export class WorkerThread {
  readonly kind: WorkerKind
  readonly activeStack = new ActiveStack()
  /** As last reported. */
  usage: WorkerUsage = { queue: { running: 0, retrying: 0, scheduled: 0 }, heapBytes: 0 }
  readonly #options: WorkerThreadOptions
  readonly #worker: Worker
  readonly #ready = Promise.withResolvers<void>()
  readonly #exited = Promise.withResolvers<void>()
  /** By key, the callers of `stop` that are waiting. */
  readonly #stops = new Map<string, () => void>()
  /** By service. They are taken off the gauge if the thread dies. */
  readonly #pendingRequests = new Map<string, number>()
  #closing = false
  #error: unknown

  constructor(kind: WorkerKind, options: WorkerThreadOptions) {
    const { flags, leaseDeadline, config } = options
    this.kind = kind
    this.#options = options
    const credentials = serveCredentials(config)
    this.#worker = new Worker(ENTRY_POINT, {
      name: kind,
      workerData: {
        kind,
        flags,
        credentials,
        leaseDeadline,
        activeStack: this.activeStack.memory,
      } satisfies WorkerData,
      transferList: [credentials.port],
      resourceLimits: { maxOldGenerationSizeMb: heapLimitMib(kind) },
    })
    this.#worker.on('message', (message: FromWorker) => this.#receive(message))
    this.#worker.on('error', (error: unknown) => (this.#error = error))
    this.#worker.once('exit', () => this.#onExit())
  }

  /** Resolves once the thread has loaded its code. Throws what ended it before that. */
  async untilReady(): Promise<void> {
    await Promise.race([this.#ready.promise, this.#exited.promise])
    if (this.#error instanceof Error) throw this.#error
  }

  /** Messages wait, in order, for a thread that is still starting. */
  send(message: ToWorker): void {
    this.#worker.postMessage(message)
    // The thread reports again once it has the message, and must not look idle until then.
    if (message.kind === 'run' && this.usage.queue.running === 0)
      this.usage = { ...this.usage, queue: { ...this.usage.queue, running: 1 } }
  }

  /** Resolves once this thread no longer runs the stack, so that another may. */
  stop(name: ObjectName): Promise<void> {
    this.send({ kind: 'stop', name })
    return new Promise((resolve) => this.#stops.set(keyOf(name), resolve))
  }

  close(): Promise<void> {
    this.#closing = true
    this.send({ kind: 'close' })
    return this.#exited.promise
  }

  #receive(message: FromWorker): void {
    switch (message.kind) {
      case 'ready':
        return this.#ready.resolve()
      case 'stopped':
        this.#stops.get(keyOf(message.name))?.()
        return void this.#stops.delete(keyOf(message.name))
      case 'heavy-stack':
        return this.#options.onHeavyStack(message.name)
      case 'usage':
        return void (this.usage = message.usage)
      case 'metrics':
        return message.calls.forEach((call) => this.#record(call))
      case 'log': {
        const { level, msg, ...fields } = JSON.parse(message.line) as { level: Level; msg: string }
        return this.#options.log[level](fields, msg)
      }
    }
  }

  #record(call: MetricsCall): void {
    const { metrics } = this.#options
    Reflect.apply(metrics[call.method], metrics, call.args)
    if (call.method !== 'requestsPending') return
    const [service, change] = call.args
    this.#pendingRequests.set(service, (this.#pendingRequests.get(service) ?? 0) + change)
  }

  #onExit(): void {
    for (const [service, count] of this.#pendingRequests) {
      for (let left = count; left > 0; left--) this.#options.metrics.requestsPending(service, -1)
    }
    if (!this.#closing) this.#options.onDeath(this, this.#error)
    for (const resolve of this.#stops.values()) resolve()
    this.#exited.resolve()
  }
}
