import type { Desire } from '../engine/desire.ts'
import type { Stack } from '../engine/stack.ts'
import type { Situation, StackView } from '../engine/view.ts'
import { RESOURCE_STEPS } from '../hot/work.ts'
import type { Cloud } from '../resources/cloud.ts'
import type { HeatStack } from './api/heat-stack.ts'
import { stateLost, stateRestored } from './custody.ts'
import { type Listeners, openStack } from './open-stack.ts'
import type { Services } from './services.ts'
import type { Mailroom } from './signals/mailroom.ts'
import { loadState } from './state/lifecycle.ts'
import type { SecretStore } from './state/secret-store.ts'
import { WatchedStore } from './state/watched-store.ts'

export interface OwnSession {
  readonly kind: 'own'
  readonly stack: Stack<Cloud>
  readonly store: SecretStore
  /** The engine's view, and why it cannot go on if its state cannot be written. */
  view(): StackView
  /** The last that the engine was given. */
  desire?: Desire<Cloud>
}

/** One reading of a stack's state, and the engine on it if there can be one. */
export type Session =
  | OwnSession
  | { readonly kind: 'copy'; readonly stack: Stack<Cloud>; readonly situation: Situation }
  | { readonly kind: 'lost' | 'unreadable'; readonly stack?: undefined; readonly situation: Situation }

/** `stackId` is the status's: with one, there must be state. */
export async function openSession(
  services: Services,
  object: HeatStack,
  { stackId, claimed }: { readonly stackId: string | undefined; readonly claimed: boolean },
  listeners: Listeners,
  mailroom: Mailroom,
): Promise<Session> {
  const state = await loadState(services.client, object.metadata, { limits: services.limits })
  if (state.kind === 'unreadable') {
    return { kind: 'unreadable', situation: { kind: 'holding', reason: 'StateLost', message: state.message } }
  }
  const { store, documents } = state
  if (stackId && documents.size === 0) return { kind: 'lost', situation: stateLost(object, stackId) }
  services.limits.toll?.(documents.size * RESOURCE_STEPS)
  if (store.isCopy && claimed) await store.claim()
  if (!store.isCopy) await mailroom.open(documents)
  const watched = new WatchedStore(mailroom.guard(store), (trouble) => {
    if (trouble) services.log.warn({ namespace: object.metadata.namespace, stack: object.metadata.name }, trouble)
    listeners.onChange()
  })
  const stack = openStack(services, object.metadata, { store: watched, documents }, listeners)
  if (store.isCopy) return { kind: 'copy', stack, situation: stateRestored(object) }
  return { kind: 'own', stack, store, view: () => watched.explain(stack.view()) }
}
