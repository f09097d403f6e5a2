import type { StackEvent } from '../../engine/model/stack-status.ts'
import type { Status } from '../../api/status.ts'
import { type Action, ACTIONS, type MetricsSink, RESULTS } from './sink.ts'

/** Times one stack's operations from its events. */
export class OperationTimer {
  readonly #metrics: Pick<MetricsSink, 'operationEnded'>
  #running: { readonly action: Action; readonly since: number } | undefined

  /** The status tells of an operation that another process began. */
  constructor(metrics: Pick<MetricsSink, 'operationEnded'>, { stackStatus = '', events = [] }: Status) {
    this.#metrics = metrics
    const began = events.findLast(({ path, status }) => !path && status === stackStatus)
    this.notice({ path: '', status: stackStatus, time: Date.parse(began?.time ?? '') || Date.now() })
  }

  notice({ path, status, time }: Omit<StackEvent, 'reason'>): void {
    if (path) return
    const word = status.toLowerCase()
    const running = this.#running
    const started = ACTIONS.find((action) => word === `${action}_in_progress`)
    if (started && started !== running?.action) this.#running = { action: started, since: time }
    const result = RESULTS.find((each) => word === `${running?.action}_${each}`)
    if (!running || !result) return
    this.#running = undefined
    this.#metrics.operationEnded(running.action, result, Math.max(0, time - running.since))
  }
}
