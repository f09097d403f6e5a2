import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { hostname } from 'node:os'
import type { Logger } from 'pino'
import type { SignalServer } from '../../signals/server.ts'
import { OverflowWorker } from '../dispatch/worker-thread.ts'
import { createDependencies } from '../worker/context.ts'
import type { Flags } from '../config/flags.ts'
import { serveProbes } from './probes.ts'
import { KubeClient } from '../../kube/client.ts'
import type { KubeContext } from '../../kube/kubeconfig/context.ts'
import { loadKubeconfig } from '../../kube/kubeconfig/load.ts'
import { Lease } from '../lease/lease.ts'
import { leaseName, type Scope } from '../lease/scope.ts'
import { Metrics, type Workload } from '../metrics/metrics.ts'
import { Operator, type OperatorOptions } from '../dispatch/dispatcher.ts'
import { serveSignals } from '../workers/signal-worker.ts'
import { FairScheduler } from '../scheduling/fair-scheduler.ts'

/** Inside a Pod's default grace period of 30 seconds. State is safe whenever the process ends. */
const SHUTDOWN_MILLIS = 20_000

function scopeOfFlags({ namespace, selector = '' }: Flags): Scope {
  return { namespaces: namespace, selector }
}

function createLease(flags: Flags, config: KubeContext, client: KubeClient, log: Logger): Lease {
  return new Lease({
    client,
    log,
    name: { namespace: flags.leaderElectNamespace ?? config.namespace, name: leaseName(scopeOfFlags(flags)) },
    scope: scopeOfFlags(flags),
    identity: `${hostname()}_${randomUUID()}`,
    seconds: flags.leaseDuration / 1000,
    onLost(): void {
      log.fatal('lost the lease')
      // An orderly stop lets requests finish, and another process may be about to lead.
      process.exit(1)
    },
  })
}

async function operate(
  options: OperatorOptions,
  metrics: Metrics,
  signal: AbortSignal,
  onReady: () => void,
): Promise<void> {
  const { log, namespaces, selector, fetcher, clouds } = options
  const operator = new Operator(options)
  metrics.workload = (): Workload => operator.workload
  await operator.start(signal)
  if (!signal.aborted) {
    onReady()
    log.info({ namespaces, selector }, 'watching HeatStacks')
    await once(signal, 'abort')
  }
  await operator.stop()
  metrics.workload = undefined
  await Promise.all([fetcher.destroy(), clouds.close()])
}

function limitShutdown(log: Logger): void {
  log.info('stopping')
  setTimeout(() => {
    log.error('could not stop in time')
    process.exit(1)
  }, SHUTDOWN_MILLIS).unref()
}

/** Until the signal is aborted. */
export async function serve(flags: Flags, log: Logger, signal: AbortSignal): Promise<void> {
  const config = loadKubeconfig()
  const leaseClient = new KubeClient(config)
  const lease = flags.leaderElect ? createLease(flags, config, leaseClient, log) : undefined
  const mayAct = (): boolean => lease?.isHeld() ?? true
  const scheduler = new FairScheduler()
  const client = new KubeClient(config, mayAct, { scheduler })
  let ready = false
  let signals: SignalServer | undefined
  const metrics = new Metrics(leaseName(scopeOfFlags(flags)))
  const isReady = (): boolean => ready && !signal.aborted
  const health = flags.metricsAddress && (await serveProbes(flags.metricsAddress, isReady, metrics))
  signal.addEventListener('abort', () => limitShutdown(log))
  try {
    if (flags.signalAddress) signals = await serveSignals(flags.signalAddress, { flags, config, log }, signal)
    else if (flags.signalUrl) log.warn('there is no --signal-address, so another process must answer at --signal-url')
    if (lease) {
      // A standby counts as ready, or a rolling update would wait for a Pod that cannot lead until the update goes on.
      ready = true
      log.info('waiting for the lease')
      if (!(await lease.acquire(signal))) return
      log.info('leading')
      // Going unready would take the only replica that is left out of the signals' Service.
      ready = signals !== undefined
    }
    const { meter } = metrics
    const overflow = new OverflowWorker({ flags, config, log, meter, deadline: lease?.deadline.memory })
    const options = createDependencies(flags, { client, log, meter, scheduler, mayAct })
    await operate({ ...options, overflow, lease }, metrics, signal, () => (ready = true))
  } finally {
    await Promise.all([lease?.release(), signals?.close()])
    health?.close().closeAllConnections()
    await Promise.all([client.close(), leaseClient.close()])
  }
}
