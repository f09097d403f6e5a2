import type { KubeConfig } from '@kubernetes/client-node'
import type { Logger } from 'pino'
import { Switchboard } from '../../engine/signals.ts'
import { readState } from '../../engine/state.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { stackUrl } from '../../signals/address.ts'
import type { StateSource } from '../../signals/directory.ts'
import { Endpoint } from '../../signals/endpoint.ts'
import { listen, type Listener } from '../../signals/listener.ts'
import { STACK_ANNOTATION, STATE_LABEL } from '../api/names.ts'
import type { Flags } from '../flags.ts'
import type { Address } from '../health.ts'
import { KubeClient } from '../kube/client.ts'
import { Informer } from '../kube/informer.ts'
import { keyOf, type KubeObject, type ObjectName, SECRETS } from '../kube/objects.ts'
import { loadState } from '../state/lifecycle.ts'
import { shardName } from '../state/shard.ts'
import { InboxSecret, inboxName } from './inbox-secret.ts'

const WARNING_MILLIS = 1000

interface Part extends KubeObject {
  readonly stack: ObjectName
}

function toPart({ metadata: { name, namespace, uid, resourceVersion, annotations } }: KubeObject): Part {
  const stack = { namespace, name: annotations?.[STACK_ANNOTATION] ?? '' }
  return { metadata: { name, namespace, uid, resourceVersion }, stack }
}

/** Watches the metadata of the state's Secrets, which is enough to tell when a stack must be read again. */
async function watchStates(client: KubeClient, flags: Flags, log: Logger, signal: AbortSignal): Promise<StateSource> {
  const versions = new Map<string, string>()
  let changes = 0
  const parts: Informer<KubeObject, Part> = new Informer({
    client,
    log,
    namespaces: flags.namespace,
    collection: SECRETS,
    selector: STATE_LABEL,
    metadataOnly: true,
    keep: toPart,
    onChange({ name }, now, before): void {
      const stack = (now ?? before)?.stack
      if (!stack || name === inboxName(stack).name) return
      if (parts.get(shardName(stack, 0))) versions.set(keyOf(stack), String(++changes))
      else versions.delete(keyOf(stack))
    },
  })
  await parts.start(signal)
  return {
    version: (stack) => versions.get(keyOf(stack)),
    async read(stack): Promise<Switchboard | undefined> {
      const stored = await loadState(client, stack, { readOnly: true })
      if (stored.kind !== 'readable') throw new Error(stored.message)
      const state = readState(stored.documents)
      const signalUrl = flags.signalUrl && stackUrl(flags.signalUrl, stack)
      return state.head.released ? undefined : new Switchboard({ name: stack.name, state, catalogue, signalUrl })
    },
  }
}

/** Runs on every replica, with a client of its own, so that callers never queue in front of reconciling. */
export async function serveSignals(
  address: Address,
  { flags, config, log }: { readonly flags: Flags; readonly config: KubeConfig; readonly log: Logger },
  signal: AbortSignal,
): Promise<Listener> {
  const client = new KubeClient(config)
  const closed = new AbortController()
  const release = (): Promise<void> => {
    closed.abort()
    return client.close()
  }
  let warnedAt = -Infinity
  const warn = (error: unknown, stack?: ObjectName): void => {
    if (performance.now() - warnedAt < WARNING_MILLIS) return
    warnedAt = performance.now()
    log.warn({ namespace: stack?.namespace, stack: stack?.name, error: String(error) }, 'cannot answer signals')
  }
  try {
    const endpoint = new Endpoint({
      states: await watchStates(client, flags, log, AbortSignal.any([signal, closed.signal])),
      inboxOf: (stack): InboxSecret => new InboxSecret(client, stack),
      onError: (stack, error): void => warn(error, stack),
    })
    // A list that was cut short would have good tokens refused.
    if (signal.aborted) return { close: release }
    const { signalTlsCert: cert, signalTlsKey: key } = flags
    const listener = await listen(endpoint, {
      ...address,
      certificate: cert && key ? { cert, key } : undefined,
      onError: warn,
    })
    log.info({ port: address.port }, 'serving signals')
    return { close: (): Promise<void> => listener.close().then(release) }
  } catch (error) {
    await release()
    throw error
  }
}
