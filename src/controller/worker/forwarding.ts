import { type Logger, pino } from 'pino'
import type { MetricsSink } from '../metrics/sink.ts'
import type { FromWorker, MetricsCall } from '../threads/messages.ts'

/** Posts a message to the main thread. */
export type Send = (message: FromWorker) => void

const METRICS_DELAY_MILLIS = 100

export function forwardingLogger(send: Send, level: string): Logger {
  const formatters = { level: (label: string): object => ({ level: label }) }
  return pino(
    { level, base: undefined, timestamp: false, formatters },
    { write: (line): void => send({ kind: 'log', line }) },
  )
}

/** Each request to a cloud makes three calls, and each message wakes the main thread, so calls share messages. */
export function forwardingMetrics(send: Send): MetricsSink {
  const calls: MetricsCall[] = []
  const forward = (call: MetricsCall): void => {
    if (calls.push(call) === 1)
      setTimeout(() => send({ kind: 'metrics', calls: calls.splice(0) }), METRICS_DELAY_MILLIS)
  }
  return {
    operationEnded: (...args): void => forward({ method: 'operationEnded', args }),
    stateWritten: (...args): void => forward({ method: 'stateWritten', args }),
    reconcileFailed: (...args): void => forward({ method: 'reconcileFailed', args }),
    eventLoopLagged: (...args): void => forward({ method: 'eventLoopLagged', args }),
    requestsPending: (...args): void => forward({ method: 'requestsPending', args }),
    requestEnded: (...args): void => forward({ method: 'requestEnded', args }),
  }
}
