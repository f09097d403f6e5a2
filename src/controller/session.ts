import type { Desire } from '../engine/desire.ts'
import type { Stack } from '../engine/stack.ts'
import type { Situation, StackEvent } from '../engine/view.ts'
import type { Cloud } from '../resources/cloud.ts'
import type { HeatStack } from './api/heat-stack.ts'
import { isClaimed, stateLost, stateRestored } from './custody.ts'
import { openStack } from './open-stack.ts'
import type { Services } from './services.ts'
import { loadState } from './state/lifecycle.ts'
import type { SecretStore } from './state/secret-store.ts'

export interface SessionListeners {
  onChange(): void
  onEvent(event: StackEvent, notable: boolean): void
  onStop(error: unknown): void
}

/** One reading of a stack's state, and the engine on it if there can be one. */
export type Session =
  | { readonly kind: 'own'; readonly stack: Stack<Cloud>; readonly store: SecretStore; desire?: Desire<Cloud> }
  | { readonly kind: 'copy'; readonly stack: Stack<Cloud>; readonly situation: Situation }
  | { readonly kind: 'lost' | 'unreadable'; readonly stack?: undefined; readonly situation: Situation }

/** `stackId` is the status's: with one, there must be state. */
export async function openSession(
  services: Services,
  object: HeatStack,
  stackId: string | undefined,
  listeners: SessionListeners,
): Promise<Session> {
  const state = await loadState(services.client, object.metadata)
  if (state.kind === 'unreadable') {
    return { kind: 'unreadable', situation: { kind: 'holding', reason: 'StateLost', message: state.message } }
  }
  const { store, documents } = state
  if (stackId && documents.size === 0) return { kind: 'lost', situation: stateLost(object, stackId) }
  if (store.isCopy && isClaimed(object)) await store.claim()
  const stack = openStack(services, object.metadata, state, listeners)
  return store.isCopy ? { kind: 'copy', stack, situation: stateRestored(object) } : { kind: 'own', stack, store }
}
