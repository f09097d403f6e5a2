import { collectDefaultMetrics, type Registry } from 'prom-client'

const HOUR_MILLIS = 3_600_000

/**
 * CPU, memory and handles.
 *
 * prom-client's own lag statistics wake an idle process 100 times a second, count that period as lag, and are reset
 * by whoever scrapes. They cannot be switched off, only slowed and left out.
 */
export function collectProcessMetrics(register: Registry): void {
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: HOUR_MILLIS })
  for (const statistic of ['min', 'max', 'mean', 'stddev', 'p50', 'p90', 'p99']) {
    register.removeSingleMetric(`nodejs_eventloop_lag_${statistic}_seconds`)
  }
}
