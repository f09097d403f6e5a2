import { StoredStack } from '../engine/index.ts'
import { StateDamaged } from '../engine/model/state-store.ts'
import type { KubeClient } from '../kube/client.ts'
import type { ObjectName } from '../kube/objects.ts'
import { type LoadOptions, loadState, type StoredState } from './load.ts'

type Unreadable = StoredState & { readonly kind: 'unreadable' }

/** What an error from opening a stack's documents means. Throws any other error again. */
export function asUnreadable(error: unknown): Unreadable {
  if (!(error instanceof StateDamaged)) throw error
  return { kind: 'unreadable', damaged: true, message: `${error.message} Restore the state from a backup.` }
}

/** A stack's state, parsed, for reading only. */
export async function readStoredStack(
  client: KubeClient,
  name: ObjectName,
  options: Omit<LoadOptions, 'readOnly'> = {},
): Promise<(StoredState & { readonly kind: 'readable'; readonly stack: StoredStack }) | Unreadable> {
  const state = await loadState(client, name, { ...options, readOnly: true })
  if (state.kind === 'unreadable') return state
  try {
    return { ...state, stack: new StoredStack(state.documents) }
  } catch (error) {
    return asUnreadable(error)
  }
}
