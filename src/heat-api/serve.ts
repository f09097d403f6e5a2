import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Logger } from 'pino'
import { KubeClient } from '../kube/client.ts'
import { loadKubeconfig } from '../kube/kubeconfig/load.ts'
import { type Flags, PROGRAM } from './config/flags.ts'
import { ApiMetrics } from './http/metrics.ts'
import { listen } from './http/server.ts'
import { Keystone } from './identity/keystone.ts'
import type { Services } from './routes/route.ts'
import { Credentials } from './stacks/credentials.ts'
import { DeletedStacks } from './stacks/deleted-stacks.ts'
import { StackDirectory } from './stacks/directory.ts'
import { ProjectNamespaces } from './stacks/namespaces.ts'
import { SoftwareStore } from './stacks/software-store.ts'
import { StackSecrets } from './stacks/stack-secrets.ts'
import { StackWriter } from './stacks/writer.ts'
import { Worker } from './worker/thread.ts'

const CLEAN_UP_MILLIS = 60_000
/** Deleted stacks are kept for a day, so looking for old ones once in this many clean-ups is enough. */
const CLEAN_UPS_PER_EXPIRY = 60
/** Kubernetes takes a Pod out of its Services while it sends SIGTERM, so proxies still bring requests for a while. */
const DRAIN_MILLIS = 5000

function createServices(flags: Flags, log: Logger): Services & { readonly secrets: StackSecrets } {
  const client = new KubeClient(loadKubeconfig(), undefined, undefined, PROGRAM)
  const watched = flags.namespace
  const keystone = new Keystone(flags.authUrl)
  const namespaces = new ProjectNamespaces(client, log, flags)
  const deleted = new DeletedStacks(client, namespaces)
  const secrets = new StackSecrets({ client, log, watched, stackNamed: (name) => directory.watched(name) })
  const directory: StackDirectory = new StackDirectory({
    client,
    log,
    namespaces,
    watched,
    onGone(stack): void {
      if (!stack.command) return
      Promise.all([secrets.deleteInputs(stack.metadata.namespace, stack.secrets), deleted.record(stack)]).catch(
        (error: unknown) => log.warn({ error: String(error) }, 'cannot clean up after a stack'),
      )
    },
  })
  const credentials = new Credentials({ client, keystone, secrets, flags })
  return {
    flags,
    client,
    keystone,
    namespaces,
    deleted,
    secrets,
    directory,
    credentials,
    writer: new StackWriter({ client, directory, secrets, credentials }),
    configs: SoftwareStore.configs(client),
    deployments: SoftwareStore.deployments(client),
    reader: new Worker(flags, { total: 64, perProject: 16 }),
    checker: new Worker(flags, { total: 16, perProject: 4 }),
  }
}

/** Every replica removes what any has left. */
async function cleanUp(
  { flags, secrets, deleted }: ReturnType<typeof createServices>,
  log: Logger,
  stop: AbortSignal,
): Promise<void> {
  for (let round = 0; !stop.aborted; round++) {
    try {
      await secrets.deleteUnusedInputs()
      if (round % CLEAN_UPS_PER_EXPIRY === 0)
        for (const namespace of flags.namespace.length > 0 ? flags.namespace : [undefined])
          await deleted.deleteOld(namespace)
    } catch (error) {
      if (!stop.aborted) log.warn({ error: String(error) }, 'cannot clean up')
    }
    await sleep(CLEAN_UP_MILLIS, undefined, { signal: stop }).catch(() => undefined)
  }
}

/** Runs until `stop` is aborted. */
export async function serve(flags: Flags, log: Logger, stop: AbortSignal): Promise<void> {
  const services = createServices(flags, log)
  const { client, keystone, namespaces, directory, secrets, reader, checker } = services
  const finished = new AbortController()
  const metrics = new ApiMetrics()
  const metricsServer = flags.metricsAddress && (await metrics.serve(flags.metricsAddress))
  try {
    const watches = [namespaces, directory, secrets].map((watch) => watch.start(finished.signal))
    await Promise.race([
      Promise.all([...watches, reader.untilReady(), checker.untilReady()]),
      stop.aborted || once(stop, 'abort'),
    ])
    if (stop.aborted) return
    const app = await listen({ services, log, metrics, isReady: () => !stop.aborted })
    log.info({ address: flags.address, allProjects: flags.allProjects }, "serving Heat's API")
    await cleanUp(services, log, stop)
    if (process.env.KUBERNETES_SERVICE_HOST) await sleep(DRAIN_MILLIS)
    await app.close()
  } finally {
    finished.abort()
    metricsServer?.close().closeAllConnections()
    await Promise.all([reader.close(), checker.close(), keystone.close(), client.close()])
  }
}
