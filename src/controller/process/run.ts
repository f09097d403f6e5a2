import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { hostname } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Logger } from 'pino'
import { KubeClient } from '../../kube/client.ts'
import type { KubeContext } from '../../kube/kubeconfig/context.ts'
import { loadKubeconfig } from '../../kube/kubeconfig/load.ts'
import type { SignalServer } from '../../signals/server.ts'
import type { Flags } from '../config/flags.ts'
import { Dispatcher, type DispatcherOptions } from '../dispatch/dispatcher.ts'
import { Lease } from '../lease/lease.ts'
import { leaseName, type Scope } from '../../api/lease-scope.ts'
import { Metrics, type Workload } from '../metrics/metrics.ts'
import { serveProbes } from './probes.ts'
import { serveSignals } from './signal-endpoint.ts'

/** Inside a Pod's default grace period of 30 seconds. State is safe whenever the process ends. */
const SHUTDOWN_MILLIS = 20_000
/** For the signals that are under way when `--signal-drain-time` ends. */
const AFTER_DRAIN_MILLIS = 5000

/** The dispatcher writes once to each heavy stack. A burst of those must not queue other stacks' requests in the API server. */
const DISPATCHER_CONCURRENCY = { perNamespace: 1 }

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

async function runStacks(
  options: DispatcherOptions,
  metrics: Metrics,
  signal: AbortSignal,
  onReady: () => void,
): Promise<void> {
  const { log, flags } = options
  const dispatcher = new Dispatcher(options)
  metrics.workload = (): Workload => dispatcher.workload
  try {
    await dispatcher.start(signal)
    if (signal.aborted) return
    onReady()
    log.info({ namespaces: flags.namespace, selector: flags.selector }, 'watching HeatStacks')
    await once(signal, 'abort')
  } finally {
    await dispatcher.stop()
    metrics.workload = undefined
  }
}

function limitShutdown(log: Logger, { signalDrainTime }: Flags): void {
  log.info('stopping')
  setTimeout(
    () => {
      log.error('could not stop in time')
      process.exit(1)
    },
    Math.max(SHUTDOWN_MILLIS, signalDrainTime + AFTER_DRAIN_MILLIS),
  ).unref()
}

/** The main thread: the Lease, probes, metrics, signals and watches. It runs until `stop` is aborted. */
export async function serve(flags: Flags, log: Logger, stop: AbortSignal): Promise<void> {
  const config = loadKubeconfig()
  const [leaseClient, signalClient] = [new KubeClient(config), new KubeClient(config)]
  const lease = flags.leaderElect ? createLease(flags, config, leaseClient, log) : undefined
  const client = new KubeClient(config, () => lease?.isHeld() ?? true, DISPATCHER_CONCURRENCY)
  // After a failure the watches must end too, or they would keep the process alive.
  const finished = new AbortController()
  const signal = AbortSignal.any([stop, finished.signal])
  let ready = false
  let signals: SignalServer | undefined
  const metrics = new Metrics(leaseName(scopeOfFlags(flags)))
  const isReady = (): boolean => ready && !signal.aborted
  const probes = flags.metricsAddress && (await serveProbes(flags.metricsAddress, isReady, metrics))
  let drained: Promise<void> | undefined
  const signalsClosed = new AbortController()
  const onStop = (): void => {
    limitShutdown(log, flags)
    // Kubernetes takes a Pod out of its Services while it sends SIGTERM, so proxies still bring signals for a while.
    if (signals && flags.signalUrl) drained = sleep(flags.signalDrainTime)
    else signalsClosed.abort()
  }
  if (stop.aborted) onStop()
  else stop.addEventListener('abort', onStop)
  try {
    if (flags.signalAddress)
      signals = await serveSignals(flags.signalAddress, { flags, client: signalClient, log }, signalsClosed.signal)
    else if (flags.signalUrl) log.warn('there is no --signal-address, so another process must answer at --signal-url')
    if (lease) {
      log.info('waiting for the lease')
      // A standby counts as ready, or a rolling update would wait for a Pod that cannot lead until the update goes on.
      if (!(await lease.acquire(signal, () => (ready = true)))) return
      log.info('leading')
      // Going unready would take the only replica that is left out of the signals' Service.
      ready = signals !== undefined
    }
    await runStacks({ flags, config, client, log, lease, metrics: metrics.sink }, metrics, signal, () => (ready = true))
  } finally {
    finished.abort()
    await Promise.all([lease?.release(), Promise.resolve(drained).then(() => signals?.close())])
    signalsClosed.abort()
    probes?.close().closeAllConnections()
    await Promise.all([client.close(), leaseClient.close(), signalClient.close()])
  }
}
