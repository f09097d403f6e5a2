import { isNeededForOutputs, StoredStack } from '../engine/index.ts'
import { StateDamaged } from '../engine/model/state-store.ts'
import type { Limits } from '../hot/core/limits.ts'
import type { TermDict } from '../hot/value/value.ts'
import type { KubeClient } from '../kube/client.ts'
import type { ObjectName } from '../kube/objects.ts'
import { loadOutputs } from './load-outputs.ts'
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

/** Not masked. Undefined if the stack has no outputs, or its state cannot be read. */
export async function readStoredOutputs(
  client: KubeClient,
  name: ObjectName,
  limits: Limits,
): Promise<TermDict | undefined> {
  const outputs = await loadOutputs(client, name, limits)
  if (outputs) return outputs
  const state = await readStoredStack(client, name, { limits, only: isNeededForOutputs })
  return state.kind === 'readable' ? state.stack.unmaskedOutputs() : undefined
}
