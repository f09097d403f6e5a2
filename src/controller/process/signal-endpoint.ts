import { once } from 'node:events'
import { getPriority, setPriority } from 'node:os'
import { type MessagePort, parentPort, workerData } from 'node:worker_threads'
import type { Limits } from '../../hot/core/limits.ts'
import type { Certificate } from '../../signals/certificate.ts'
import { SignalHandler } from '../../signals/endpoint.ts'
import { listen } from '../../signals/server.ts'
import type { Address } from './probes.ts'
import { KubeClient } from '../../kube/client.ts'
import { proxiedConfig, type CredentialsChannel } from '../threads/credentials-proxy.ts'
import type { Log } from '../../kube/informer.ts'
import type { ObjectName } from '../../kube/objects.ts'
import { InboxSecret } from '../../store/inbox-secret.ts'
import { watchStates } from './state-versions.ts'

const WARNING_MILLIS = 1000
/** Against a busy thread this one gets a tenth of a core, which is still enough for real guests. */
const NICER_BY = 10
const NICEST = 19

export interface Assignment {
  readonly address: Address
  readonly certificate: Certificate | undefined
  readonly namespaces: readonly string[]
  readonly signalUrl: string | undefined
  readonly limits: Limits
  readonly loan: CredentialsChannel
}

/** Log lines go through the main thread, so that two writers cannot tear each other's. */
export type Report =
  | { readonly kind: 'listening' }
  | { readonly kind: 'log'; readonly level: keyof Log; readonly fields: object; readonly message: string }

function logThrough(port: MessagePort): Log {
  const at =
    (level: keyof Log) =>
    (fields: object, message: string): void =>
      port.postMessage({ kind: 'log', level, fields, message } satisfies Report)
  return { debug: at('debug'), warn: at('warn'), error: at('error') }
}

function rareWarnings(log: Log): (error: unknown, stack?: ObjectName) => void {
  let warnedAt = -Infinity
  return (error, stack) => {
    if (performance.now() - warnedAt < WARNING_MILLIS) return
    warnedAt = performance.now()
    log.warn({ namespace: stack?.namespace, stack: stack?.name, error: String(error) }, 'cannot answer signals')
  }
}

/** Only Linux gives each thread a priority of its own. Elsewhere this would lower the whole process. */
function giveWay(log: Log): void {
  try {
    if (process.platform === 'linux') setPriority(Math.min(getPriority() + NICER_BY, NICEST))
  } catch (error) {
    log.warn({ error: String(error) }, "cannot lower the signal endpoint's priority")
  }
}

/** Until the main thread sends any message. */
async function run(port: MessagePort, assignment: Assignment): Promise<void> {
  const { address, certificate, namespaces, signalUrl, limits, loan } = assignment
  const log = logThrough(port)
  const warn = rareWarnings(log)
  const client = new KubeClient(proxiedConfig(loan))
  const endpoint = new SignalHandler({
    states: await watchStates({ client, log, namespaces, signalUrl, limits }, new AbortController().signal),
    inboxOf: (stack): InboxSecret => new InboxSecret(client, stack),
    onError: (stack, error): void => warn(error, stack),
  })
  const listener = await listen(endpoint, { ...address, certificate, onError: warn })
  giveWay(log)
  port.postMessage({ kind: 'listening' } satisfies Report)
  await once(port, 'message')
  await listener.close()
  // In a worker this ends only the thread, and its watch with it.
  process.exit()
}

if (parentPort) await run(parentPort, workerData as Assignment)
