import { SignalRouter } from '../../engine/state/signal-router.ts'
import { readState } from '../../engine/state/state.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { stackUrl } from '../../signals/address.ts'
import type { StateSource } from '../../signals/token-cache.ts'
import { STACK_ANNOTATION, STATE_LABEL } from '../../api/names.ts'
import type { KubeClient } from '../../kube/client.ts'
import { Informer, type Log } from '../../kube/informer.ts'
import { keyOf, type KubeObject, type ObjectName, SECRETS } from '../../kube/objects.ts'
import { loadState } from '../../store/load.ts'
import { segmentName } from '../../store/segment.ts'
import { inboxName } from '../../store/inbox-secret.ts'

export interface StatesOptions {
  readonly client: KubeClient
  readonly log: Log
  readonly namespaces: readonly string[]
  readonly signalUrl: string | undefined
  readonly limits: Limits
}

interface Part extends KubeObject {
  readonly stack: ObjectName
}

const opensTokens = (key: string): boolean => !key.startsWith('revision/') && key !== 'outputs'

function toPart({ metadata: { name, namespace, uid, resourceVersion, annotations } }: KubeObject): Part {
  const stack = { namespace, name: annotations?.[STACK_ANNOTATION] ?? '' }
  return { metadata: { name, namespace, uid, resourceVersion }, stack }
}

/** Watches the metadata of the state's Secrets, which is enough to tell when a stack must be read again. */
export async function watchStates(options: StatesOptions, signal: AbortSignal): Promise<StateSource> {
  const { client, log, namespaces, signalUrl, limits } = options
  const versions = new Map<string, string>()
  let changes = 0
  const parts: Informer<KubeObject, Part> = new Informer({
    client,
    log,
    namespaces,
    collection: SECRETS,
    selector: STATE_LABEL,
    metadataOnly: true,
    keep: toPart,
    onChange({ name }, now, before): void {
      const stack = (now ?? before)?.stack
      if (!stack || name === inboxName(stack).name) return
      if (parts.get(segmentName(stack, 0))) versions.set(keyOf(stack), String(++changes))
      else versions.delete(keyOf(stack))
    },
  })
  // Without a signal URL no guest is expected, so this thread's copy of the types is not worth its memory yet.
  await Promise.all([parts.start(signal), signalUrl && import('../../resources/catalogue.ts')])
  return {
    version(stack): string | undefined {
      // A caller tries again after an error, but not after "not found".
      if (parts.isPending(stack.namespace)) throw new Error('the namespace cannot be listed')
      return versions.get(keyOf(stack))
    },
    async read(stack): Promise<SignalRouter | undefined> {
      const { catalogue } = await import('../../resources/catalogue.ts')
      const stored = await loadState(client, stack, { readOnly: true, limits, only: opensTokens })
      if (stored.kind !== 'readable') throw new Error(stored.message)
      const state = readState(stored.documents)
      if (state.record.released) return undefined
      return new SignalRouter({
        name: stack.name,
        state,
        catalogue,
        signalUrl: signalUrl && stackUrl(signalUrl, stack),
      })
    },
  }
}
