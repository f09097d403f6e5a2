import type { Desire } from '../../engine/model/desired-state.ts'
import type { Head } from '../../engine/state/stack-record.ts'
import type { Stack } from '../../engine/stack/stack.ts'
import { readState } from '../../engine/state/state.ts'
import type { Situation, StackView } from '../../engine/model/stack-status.ts'
import { RESOURCE_STEPS } from '../../hot/core/budget.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { hasStateAside } from './abandoned-state.ts'
import type { HeatStack } from '../../api/heat-stack.ts'
import type { Status } from '../../api/status.ts'
import { stateLost, stateRestored } from './restored-state.ts'
import { type Listeners, openStack } from './create-engine.ts'
import type { Services } from './dependencies.ts'
import type { Mailroom } from './signal-consumer.ts'
import { fetchIdOf } from './source-watcher.ts'
import { destroyState, loadState } from '../../store/lifecycle.ts'
import type { SecretStore } from '../../store/secret-store.ts'
import { WatchedStore } from './watched-store.ts'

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
  | { readonly kind: 'lost' | 'damaged' | 'unsupported'; readonly stack?: undefined; readonly situation: Situation }
  /** An earlier HeatStack of this name left state. `left` is the engine on it, unless that has been set aside. */
  | {
      readonly kind: 'abandoned'
      readonly stack?: undefined
      readonly left?: Stack<Cloud>
      readonly situation: Situation
    }

export interface Custody {
  /** The HeatStack's own. With a `stackId` there must be state. */
  readonly status: Status
  readonly claimed: boolean
  readonly startsOver: boolean
  /** Abandoned state under its name has been found to be in its cloud. */
  readonly inherits: boolean
}

const UNCLAIMED: Situation = {
  kind: 'needs-person',
  reason: 'Paused',
  message: 'spec.paused is set, so the abandoned stack of this name is not taken back',
}

function headOf(documents: ReadonlyMap<string, string>): Head | undefined {
  const text = documents.get('head')
  return text === undefined ? undefined : readState(new Map([['head', text]])).head
}

/** State in format 1 does not say what its URLs served, but a status that is up to date does. */
function fetchedByStatus({ metadata }: HeatStack, { observedGeneration, revision }: Status): Head['fetched'] {
  return observedGeneration === metadata.generation
    ? { id: fetchIdOf(metadata), revision: revision?.desired }
    : undefined
}

export async function openSession(
  services: Services,
  object: HeatStack,
  custody: Custody,
  listeners: Listeners,
  mailroom: Mailroom,
): Promise<Session> {
  const { metadata } = object
  const { status, claimed, startsOver, inherits } = custody
  const state = await loadState(services.client, metadata, { limits: services.limits })
  if (state.kind === 'unreadable') {
    const situation = { kind: 'holding', reason: 'StateLost', message: state.message } as const
    return { kind: state.damaged ? 'damaged' : 'unsupported', situation }
  }
  const { store, documents } = state
  if (status.stackId && documents.size === 0 && !claimed && !startsOver) {
    return { kind: 'lost', situation: stateLost(object, status.stackId) }
  }
  const head = headOf(documents)
  if (head?.released && !head.abandoned && !metadata.deletionTimestamp) {
    // An earlier HeatStack of this name was removed by force between the end of its delete and the clean-up.
    await destroyState(services.client, metadata)
    return openSession(services, object, custody, listeners, mailroom)
  }
  services.limits.toll?.(documents.size * RESOURCE_STEPS)
  const isLeft = head !== undefined && (head.owner === undefined ? !status.stackId : head.owner !== metadata.uid)
  const mayInherit = isLeft || (!head && !status.stackId && hasStateAside(services, metadata))
  if (mayInherit && !store.isCopy && !claimed && !inherits) {
    return { kind: 'abandoned', left: head && openStack(services, metadata, state, listeners), situation: UNCLAIMED }
  }
  const takeBack = store.isCopy ? 'restored' : isLeft ? 'abandoned' : undefined
  const fetched = head && head.owner === undefined && !takeBack ? fetchedByStatus(object, status) : undefined
  if (store.isCopy && claimed) await store.claim()
  if (!store.isCopy) await mailroom.open(documents)
  const watched = new WatchedStore(mailroom.guard(store), (trouble) => {
    if (trouble) services.log.warn({ namespace: object.metadata.namespace, stack: object.metadata.name }, trouble)
    listeners.onChange()
  })
  const stack = openStack(
    services,
    object.metadata,
    { store: watched, documents, owner: metadata.uid, takeBack, fetched },
    listeners,
  )
  if (store.isCopy) return { kind: 'copy', stack, situation: stateRestored(object) }
  return { kind: 'own', stack, store, view: () => watched.explain(stack.view()) }
}
