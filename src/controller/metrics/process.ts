import { collectDefaultMetrics, Histogram, type Registry } from 'prom-client'

const SAMPLE_MILLIS = 250
const HOUR_MILLIS = 3_600_000

/**
 * prom-client's own lag statistics wake an idle process 100 times a second, count that period as lag, and are reset
 * by whoever scrapes. They cannot be switched off, only slowed and left out.
 */
function collectDefaults(register: Registry): void {
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: HOUR_MILLIS })
  for (const statistic of ['min', 'max', 'mean', 'stddev', 'p50', 'p90', 'p99']) {
    register.removeSingleMetric(`nodejs_eventloop_lag_${statistic}_seconds`)
  }
}

/** CPU, memory, handles and the event loop. */
export function measureProcess(registry: Registry): void {
  collectDefaults(registry)
  const lag = new Histogram({
    name: 'heatstack_event_loop_lag_seconds',
    help: `How late a timer ran that is set every ${SAMPLE_MILLIS} ms.`,
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10],
    registers: [registry],
  })
  let due = performance.now() + SAMPLE_MILLIS
  setInterval(() => {
    const now = performance.now()
    lag.observe(Math.max(0, now - due) / 1000)
    due = now + SAMPLE_MILLIS
  }, SAMPLE_MILLIS).unref()
}
