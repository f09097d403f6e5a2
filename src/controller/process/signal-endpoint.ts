import type { Logger } from 'pino'
import type { KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import { SignalHandler } from '../../signals/endpoint.ts'
import { listen, type SignalServer } from '../../signals/server.ts'
import { InboxSecret } from '../../store/inbox-secret.ts'
import type { Address } from '../../program/flag-values.ts'
import type { Flags } from '../config/flags.ts'
import { watchStateVersions } from './state-versions.ts'

const WARNING_MILLIS = 1000

export interface SignalEndpointOptions {
  readonly flags: Flags
  /** Not shared with other work, so that a flood of signals queues in front of nothing else. */
  readonly client: KubeClient
  readonly log: Logger
}

function throttledWarnings(log: Logger): (error: unknown, stack?: ObjectName) => void {
  let warnedAt = -Infinity
  return (error, stack) => {
    if (performance.now() - warnedAt < WARNING_MILLIS) return
    warnedAt = performance.now()
    log.warn({ namespace: stack?.namespace, stack: stack?.name, error: String(error) }, 'cannot answer signals')
  }
}

/** Runs on the main thread of every replica. Its watch lasts until the signal is aborted. */
export async function serveSignals(
  address: Address,
  { flags, client, log }: SignalEndpointOptions,
  signal: AbortSignal,
): Promise<SignalServer> {
  const [watched] = await Promise.all([
    watchStateVersions({ client, log, namespaces: flags.namespace }, signal),
    // This loads the resource types. Without a signal URL no guest is expected, so they are not worth their memory yet.
    flags.signalUrl && import('./read-signal-router.ts'),
  ])
  const warn = throttledWarnings(log)
  const handler = new SignalHandler({
    states: {
      ...watched,
      read: async (stack) => (await import('./read-signal-router.ts')).readSignalRouter(client, flags, stack),
    },
    inboxOf: (stack): InboxSecret => new InboxSecret(client, stack),
    onError: (stack, error): void => warn(error, stack),
  })
  const { signalTlsCert: cert, signalTlsKey: key } = flags
  const server = await listen(handler, {
    ...address,
    certificate: cert && key ? { cert, key } : undefined,
    onError: warn,
  })
  log.info({ port: address.port }, 'serving signals')
  return server
}
