import { STATUS_CODES } from 'node:http'
import { Counter, Gauge, Histogram, Registry } from 'prom-client'
import type { RequestOutcome } from '../../openstack/http/http.ts'
import { LAG_SAMPLE_MILLIS } from './event-loop-lag.ts'
import { type Action, ACTIONS, type MetricsSink, type Result, RESULTS } from './sink.ts'

/** What is counted as it happens. */
export class ActivityMetrics implements MetricsSink {
  readonly registry = new Registry()
  readonly #operations = new Histogram({
    name: 'heatstack_operation_duration_seconds',
    help: "Time from a stack's ACTION_IN_PROGRESS to its ACTION_COMPLETE or ACTION_FAILED.",
    labelNames: ['action', 'result'],
    buckets: [0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600],
    registers: [this.registry],
  })
  readonly #requests = new Counter({
    name: 'heatstack_cloud_requests_total',
    help: 'Requests to OpenStack, retries included, by HTTP status or by the reason that there was none.',
    labelNames: ['service', 'code'],
    registers: [this.registry],
  })
  readonly #latency = new Histogram({
    name: 'heatstack_cloud_request_duration_seconds',
    help: 'Time from sending a request to OpenStack to the end of its answer.',
    labelNames: ['service'],
    buckets: [0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60],
    registers: [this.registry],
  })
  readonly #pending = new Gauge({
    name: 'heatstack_cloud_requests_pending',
    help: 'Requests to OpenStack that are in flight or waiting for their turn.',
    labelNames: ['service'],
    registers: [this.registry],
  })
  readonly #lag = new Histogram({
    name: 'heatstack_event_loop_lag_seconds',
    help: `How late a timer ran that is set every ${LAG_SAMPLE_MILLIS} ms, on the main thread and on the light worker.`,
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10],
    registers: [this.registry],
  })
  readonly #reconcileErrors = this.#counter('heatstack_reconcile_errors_total', 'Reconciles that ended in an error.')
  readonly #stateWrites = this.#counter('heatstack_state_writes_total', 'Writes to state Secrets.')
  readonly #stateBytes = this.#counter('heatstack_state_written_bytes_total', 'Bytes of state in those writes.')

  constructor() {
    // `increase` misses the first count of a series that did not start at zero.
    for (const action of ACTIONS) for (const result of RESULTS) this.#operations.zero({ action, result })
  }

  operationEnded(action: Action, result: Result, millis: number): void {
    this.#operations.observe({ action, result }, millis / 1000)
  }

  requestsPending(title: string, change: 1 | -1): void {
    this.#pending.inc({ service: title.toLowerCase() }, change)
  }

  requestEnded(title: string, outcome: RequestOutcome, millis: number): void {
    const service = title.toLowerCase()
    // A tenant's cloud can answer with any three digits.
    const code = typeof outcome === 'number' && !STATUS_CODES[outcome] ? 'other' : outcome
    this.#requests.inc({ service, code })
    this.#latency.observe({ service }, millis / 1000)
  }

  stateWritten(bytes: number): void {
    this.#stateWrites.inc()
    this.#stateBytes.inc(bytes)
  }

  reconcileFailed(): void {
    this.#reconcileErrors.inc()
  }

  eventLoopLagged(millis: number): void {
    this.#lag.observe(millis / 1000)
  }

  #counter(name: string, help: string): Counter {
    return new Counter({ name, help, registers: [this.registry] })
  }
}
