import { extname } from 'node:path'
import { Worker } from 'node:worker_threads'
import type { Level, Logger } from 'pino'
import { serveCredentials } from '../threads/credentials-proxy.ts'
import type { ClusterConfig } from '../../kube/connection.ts'
import { keyOf, type Metadata, type ObjectName } from '../../kube/objects.ts'
import type { MetricsSink } from '../metrics/sink.ts'
import type { Assignment, Order, Report } from '../threads/messages.ts'

/** The compiler rewrites the extensions of imports, and not those of URLs. */
const THREAD = new URL(`overflow-main${extname(import.meta.filename)}`, import.meta.url)
/** How long the thread, and its memory, outlasts its last stack. */
const LINGER_MILLIS = 60_000

export interface OverflowWorkerOptions extends Omit<Assignment, 'loan'> {
  readonly config: ClusterConfig
  readonly log: Logger
  readonly meter: MetricsSink
}

interface Thread {
  readonly worker: Worker
  readonly ended: Promise<void>
}

/**
 * A second thread, for the stacks whose templates would hold the others up. It runs them as another shard would, with
 * its own watches, and from their stored state.
 */
export class OverflowWorker {
  /** The thread has died, and this stack is no longer here. */
  onCrash: ((stack: ObjectName) => void) | undefined
  readonly #options: OverflowWorkerOptions
  readonly #stacks = new Map<string, ObjectName & { readonly uid: string }>()
  #thread: Thread | undefined
  #timer: NodeJS.Timeout | undefined

  constructor(options: OverflowWorkerOptions) {
    this.#options = options
  }

  /** Whether this stack is here. One of that name with another uid, or none, is let go. */
  keeps(stack: ObjectName, uid: string | undefined): boolean {
    const held = this.#stacks.get(keyOf(stack))
    if (!held || held.uid === uid) return held !== undefined
    this.#stacks.delete(keyOf(stack))
    this.#order({ kind: 'release', ...held })
    if (this.#stacks.size === 0) this.#timer = setTimeout(() => void this.close(), LINGER_MILLIS)
    return false
  }

  /** Nothing else may be running it. */
  take({ namespace, name, uid }: Metadata): void {
    const stack = { namespace, name, uid }
    this.#options.log.info({ namespace, stack: name }, 'moving a costly stack to the second thread')
    this.#stacks.set(keyOf(stack), stack)
    clearTimeout(this.#timer)
    if (this.#thread) this.#order({ kind: 'take', ...stack })
    else this.#start()
  }

  async close(): Promise<void> {
    const thread = this.#thread
    clearTimeout(this.#timer)
    this.#order({ kind: 'stop' })
    this.#thread = undefined
    await thread?.ended
  }

  #order(order: Order): void {
    this.#thread?.worker.postMessage(order)
  }

  #start(): void {
    const { flags, config, deadline, log } = this.#options
    const loan = serveCredentials(config)
    const workerData: Assignment = { flags, loan, deadline }
    const worker = new Worker(THREAD, { name: 'annex', workerData, transferList: [loan.port] })
    worker.on('message', (report: Report) => this.#pass(report))
    worker.on('error', (error) => log.error({ err: error }, 'the second thread failed'))
    const ended = new Promise<void>((resolve) => worker.once('exit', () => resolve())).then(() => {
      if (this.#thread?.worker !== worker) return
      this.#thread = undefined
      const stacks = [...this.#stacks.values()]
      this.#stacks.clear()
      for (const stack of stacks) this.onCrash?.(stack)
    })
    this.#thread = { worker, ended }
    for (const stack of this.#stacks.values()) this.#order({ kind: 'take', ...stack })
  }

  #pass(report: Report): void {
    const { log, meter } = this.#options
    if (report.kind === 'meter') return void Reflect.apply(meter[report.method], meter, report.args)
    const { level, msg, ...fields } = JSON.parse(report.line) as { level: Level; msg: string }
    log[level](fields, msg)
  }
}
