import { DEFAULT_LIMITS, type Limits } from '../hot/core/limits.ts'
import type { KubeClient } from '../kube/client.ts'
import type { ObjectName } from '../kube/objects.ts'
import { destroyState } from './destroy.ts'
import { loadState } from './load.ts'
import { copyFormerNamespaces, copyInbox } from './signal-data.ts'

export type MoveOutcome =
  | { readonly kind: 'moved' }
  /** The old name has no state: it never had, or an earlier call has moved it. */
  | { readonly kind: 'absent' }
  | { readonly kind: 'refused'; readonly message: string }

/**
 * Gives one stack's whole state another name in its namespace. No engine may be running under either name. One write,
 * which clears the target's `partial`, is the move: before it only the old name has state, and after it only the new.
 * If it throws, call it again.
 */
export async function moveState(
  client: KubeClient,
  from: ObjectName,
  to: ObjectName,
  limits: Limits = DEFAULT_LIMITS,
): Promise<MoveOutcome> {
  const refuse = (why: string): MoveOutcome => ({
    kind: 'refused',
    message: `The state of stack "${from.name}" cannot move to "${to.name}". ${why}`,
  })
  if (from.namespace !== to.namespace) return refuse('They are in different namespaces.')
  const source = await loadState(client, from, { limits })
  if (source.kind === 'unreadable') return refuse(source.message)
  if (source.documents.size === 0) return { kind: 'absent' }
  if (source.store.isCopy) return refuse('It is a restored copy. Claim it under its old name first.')
  const target = await loadState(client, to, { limits })
  if (target.kind === 'unreadable' || target.documents.size > 0) return refuse('That name has state of its own.')
  await source.store.recordMove({ movingTo: to.name })
  await source.store.fence()
  await target.store.recordMove({ partial: true, movedFrom: { name: from.name, uid: source.store.uid } })
  await target.store.write(source.documents)
  for (const copy of [copyFormerNamespaces, copyInbox]) await copy({ client, stack: from }, { client, stack: to })
  // This fails if anyone has written the source since it was read.
  await source.store.fence()
  await target.store.recordMove({ partial: undefined })
  await destroyState(client, from)
  return { kind: 'moved' }
}
