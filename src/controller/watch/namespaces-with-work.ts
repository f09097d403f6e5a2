import { HEAT_STACKS } from '../../api/heat-stack.ts'
import { STACK_FINALIZER } from '../../api/names.ts'
import type { KubeClient } from '../../kube/client.ts'
import { pathOf } from '../../kube/objects.ts'

/** Each costs watches of its own for as long as the process runs. */
const MOST_NAMESPACES = 8

/**
 * The first few namespaces in which a HeatStack is new, is being deleted, or changes. Version 0 is served from the API
 * server's cache, many times faster than a list. It may be stale, so it is only a hint at what to list first.
 */
export async function* namespacesWithWork(
  client: KubeClient,
  labelSelector: string | undefined,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const found = new Set<string>()
  const options = { query: { labelSelector, resourceVersion: '0' }, metadataOnly: true, signal }
  for await (const event of client.watch(pathOf(HEAT_STACKS), options)) {
    if (event.type === 'ERROR') return
    const { namespace, finalizers, deletionTimestamp } = event.object.metadata
    const hasWork = event.type === 'MODIFIED' || deletionTimestamp || !finalizers?.includes(STACK_FINALIZER)
    if (!hasWork || found.has(namespace)) continue
    yield namespace
    if (found.add(namespace).size === MOST_NAMESPACES) return
  }
}
