import { movedWithIn, STACK_ANNOTATION, STATE_LABEL } from '../../api/names.ts'
import { Informer, type InformerOptions } from '../../kube/informer.ts'
import { keyOf, type KubeObject, type ObjectName, SECRETS } from '../../kube/objects.ts'
import type { StateSource } from '../../signals/token-cache.ts'
import { inboxName } from '../../store/inbox-secret.ts'
import { segmentName } from '../../store/segment.ts'
import { Takers } from '../watch/takers.ts'

interface StateSecret extends KubeObject {
  readonly stack: ObjectName
  readonly movedWith: readonly string[]
}

function toStateSecret({ metadata: { name, namespace, uid, resourceVersion, annotations } }: KubeObject): StateSecret {
  const stack = { namespace, name: annotations?.[STACK_ANNOTATION] ?? '' }
  return { metadata: { name, namespace, uid, resourceVersion }, stack, movedWith: movedWithIn(annotations) }
}

/** Watches the metadata of the state Secrets, which is enough to tell when a stack must be read again. */
export async function watchStateVersions(
  options: Pick<InformerOptions<KubeObject, StateSecret>, 'client' | 'log' | 'namespaces'>,
  signal: AbortSignal,
): Promise<Omit<StateSource, 'read'>> {
  const versions = new Map<string, string>()
  const takers = new Takers()
  let changes = 0
  const secrets: Informer<KubeObject, StateSecret> = new Informer({
    ...options,
    collection: SECRETS,
    selector: STATE_LABEL,
    metadataOnly: true,
    keep: toStateSecret,
    onChange({ name }, now, before): void {
      const stack = (now ?? before)?.stack
      if (!stack || name === inboxName(stack).name) return
      const first = secrets.get(segmentName(stack, 0))
      takers.set(stack, first?.movedWith ?? [])
      if (first) versions.set(keyOf(stack), String(++changes))
      else versions.delete(keyOf(stack))
    },
  })
  await secrets.start(signal)
  const version: StateSource['version'] = (stack) => {
    // A caller tries again after an error, but not after "not found".
    if (secrets.isPending(stack.namespace)) throw new Error('the namespace cannot be listed')
    return versions.get(keyOf(stack))
  }
  return { version, takersOf: (stack) => takers.of(stack).map((name) => ({ namespace: stack.namespace, name })) }
}
