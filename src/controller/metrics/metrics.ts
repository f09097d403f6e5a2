import { getHeapStatistics } from 'node:v8'
import { Gauge } from 'prom-client'
import type { HeatStack } from '../../api/heat-stack.ts'
import type { Depth } from '../watch/work-queue.ts'
import { ActivityMetrics } from './activity.ts'
import { sampleEventLoopLag } from './event-loop-lag.ts'
import { collectProcessMetrics } from '../../program/process-metrics.ts'
import { StackMetrics } from './stacks.ts'

/** What a process is in charge of at one moment. */
export interface Workload {
  readonly stacks: readonly HeatStack[]
  readonly queue: Depth
  readonly abandonedStacks?: number
  readonly unmatchedStacks?: number
  readonly failingNamespaces?: number
  readonly workerHeapBytes?: number
}

const HEAP_USED = 'nodejs_heap_size_used_bytes'
const NO_WORK: Workload = { stacks: [], queue: { running: 0, retrying: 0, scheduled: 0 } }

/** All that /metrics serves. Every label has a fixed set of values, so nothing that a tenant writes can show here. */
export class Metrics {
  readonly sink = new ActivityMetrics()
  readonly #registry = this.sink.registry
  readonly #stacks = new StackMetrics(this.#registry)
  readonly #lease: string
  readonly #leader = new Gauge({
    name: 'heatstack_leader',
    help: '1 while this process runs stacks, and 0 while it stands by. Replicas of one shard share a lease.',
    labelNames: ['lease'],
    registers: [this.#registry],
  })
  readonly #queue = new Gauge({
    name: 'heatstack_queue_depth',
    help: 'Stacks whose inputs are being read or wait to be, are to be read again after an error, or are to be read on a timer.',
    labelNames: ['state'],
    registers: [this.#registry],
  })
  readonly #abandoned = this.#gauge('heatstack_abandoned_stacks', 'Stacks whose state has no HeatStack.')
  readonly #unmatched = this.#gauge('heatstack_unmatched_stacks', "Stacks that no running shard's selector matches.")
  readonly #unwatched = this.#gauge('heatstack_unwatched_namespaces', 'Namespaces that cannot be listed or watched.')
  readonly #heapUsed: Gauge
  /** Set while this process leads. Gauges are worked out from it at each scrape, and cost nothing in between. */
  workload: (() => Workload) | undefined

  constructor(lease: string) {
    this.#lease = lease
    collectProcessMetrics(this.#registry)
    // prom-client's own gauge has only the main thread, which holds no stack.
    this.#registry.removeSingleMetric(HEAP_USED)
    this.#heapUsed = this.#gauge(HEAP_USED, 'Heap in use on the main thread and in all workers.')
    sampleEventLoopLag((millis) => this.sink.eventLoopLagged(millis))
  }

  get contentType(): string {
    return this.#registry.contentType
  }

  async scrape(): Promise<string> {
    const {
      stacks,
      queue,
      abandonedStacks = 0,
      unmatchedStacks = 0,
      failingNamespaces = 0,
      workerHeapBytes = 0,
    } = this.workload?.() ?? NO_WORK
    this.#leader.set({ lease: this.#lease }, this.workload ? 1 : 0)
    for (const [state, depth] of Object.entries(queue)) this.#queue.set({ state }, depth)
    this.#heapUsed.set(getHeapStatistics().used_heap_size + workerHeapBytes)
    this.#abandoned.set(abandonedStacks)
    this.#unmatched.set(unmatchedStacks)
    this.#unwatched.set(failingNamespaces)
    this.#stacks.count(stacks, Date.now())
    return this.#registry.metrics()
  }

  #gauge(name: string, help: string): Gauge {
    return new Gauge({ name, help, registers: [this.#registry] })
  }
}
