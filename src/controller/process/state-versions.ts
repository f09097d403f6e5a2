import { movedWithIn, STACK_ANNOTATION, STATE_LABEL } from '../../api/names.ts'
import { Informer, type InformerOptions } from '../../kube/informer.ts'
import { keyOf, type KubeObject, type ObjectName, SECRETS } from '../../kube/objects.ts'
import type { StateSource } from '../../signals/token-cache.ts'
import { inboxName } from '../../store/inbox-secret.ts'
import { segmentName } from '../../store/segment.ts'
import { formerNamespaces } from '../../store/signal-data.ts'
import { Takers } from '../watch/takers.ts'

interface StateSecret extends KubeObject {
  readonly stack: ObjectName
  readonly movedWith: readonly string[]
  readonly formerNamespaces: readonly string[]
}

function toStateSecret({ metadata }: KubeObject): StateSecret {
  const { name, namespace, uid, resourceVersion, annotations } = metadata
  const stack = { namespace, name: annotations?.[STACK_ANNOTATION] ?? '' }
  return {
    metadata: { name, namespace, uid, resourceVersion },
    stack,
    movedWith: movedWithIn(annotations),
    formerNamespaces: formerNamespaces(metadata),
  }
}

/** Watches the metadata of the state Secrets, which is enough to tell when a stack must be read again. */
export async function watchStateVersions(
  options: Pick<InformerOptions<KubeObject, StateSecret>, 'client' | 'log' | 'namespaces'>,
  signal: AbortSignal,
): Promise<Omit<StateSource, 'read'>> {
  const versions = new Map<string, string>()
  const takers = new Takers()
  /** By a stack's name, the namespaces in which a stack of that name has moved in. */
  const moved = new Map<string, Set<string>>()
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
      const namespaces = moved.get(stack.name) ?? new Set()
      if (first?.formerNamespaces.length) moved.set(stack.name, namespaces.add(stack.namespace))
      else if (namespaces.delete(stack.namespace) && namespaces.size === 0) moved.delete(stack.name)
    },
  })
  await secrets.start(signal)
  const movedFrom = ({ namespace: former, name }: ObjectName): ObjectName[] =>
    [...(moved.get(name) ?? [])]
      .map((namespace) => ({ namespace, name }))
      .filter((stack) => secrets.get(segmentName(stack, 0))?.formerNamespaces.includes(former))
  const version = (stack: ObjectName): string | undefined => {
    // A caller tries again after an error, but not after "not found".
    if (secrets.isPending(stack.namespace)) throw new Error('the namespace cannot be listed')
    return versions.get(keyOf(stack))
  }
  return {
    version,
    movedFrom,
    takersOf: (stack) => takers.of(stack).map((name) => ({ namespace: stack.namespace, name })),
  }
}
