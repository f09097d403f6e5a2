import type { HttpObserver } from '../../openstack/http/http.ts'

export const ACTIONS = ['create', 'update', 'rollback', 'restore', 'delete', 'suspend', 'resume', 'snapshot'] as const
export const RESULTS = ['complete', 'failed'] as const

export type Action = (typeof ACTIONS)[number]
export type Result = (typeof RESULTS)[number]

/** What running stacks report. Every argument is plain data, so a call can be passed between threads. */
export interface MetricsSink extends HttpObserver {
  operationEnded(action: Action, result: Result, millis: number): void
  stateWritten(bytes: number): void
  reconcileFailed(): void
  eventLoopLagged(millis: number): void
}
