import type { HeatStack } from '../../api/heat-stack.ts'
import type { Status } from '../../api/status.ts'
import { readOwnership, type Stack, type StackMemory, type StackOptions } from '../../engine/index.ts'
import type { DesiredState } from '../../engine/model/desired-state.ts'
import type { Readiness } from '../../engine/model/stack-status.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { destroyState } from '../../store/destroy.ts'
import { loadState } from '../../store/load.ts'
import { asUnreadable } from '../../store/read-stack.ts'
import type { SecretStore } from '../../store/secret-store.ts'
import { hasStateAside } from './abandoned-state.ts'
import type { ControllerContext } from './context.ts'
import { createEngine, type EngineContext, type Listeners } from './create-engine.ts'
import { MovedWithAnnotation } from './other-stacks.ts'
import { stateLost, stateRestored } from './restored-state.ts'
import { fetchIdOf } from '../../sources/fetch-id.ts'
import type { StackInbox } from './stack-inbox.ts'
import { logWriteErrors } from './write-error-log.ts'

export interface OwnStack {
  readonly kind: 'own'
  readonly stack: Stack<Cloud>
  readonly store: SecretStore
  /** The last that the engine was given. */
  desired?: DesiredState<Cloud>
}

/** One reading of a stack's state, and the engine on it if there can be one. */
export type LoadedStack =
  | OwnStack
  | { readonly kind: 'copy'; readonly stack: Stack<Cloud>; readonly readiness: Readiness }
  | { readonly kind: 'lost' | 'damaged' | 'unsupported'; readonly stack?: undefined; readonly readiness: Readiness }
  /** An earlier HeatStack of this name left state. `abandonedStack` is the engine on it, unless that has been set aside. */
  | {
      readonly kind: 'abandoned'
      readonly stack?: undefined
      readonly abandonedStack?: Stack<Cloud>
      readonly readiness: Readiness
    }

/** What decides whether the stored state is this HeatStack's. */
export interface Ownership {
  /** The HeatStack's own. With a `stackId` there must be state. */
  readonly status: Status
  readonly claimed: boolean
  readonly startsOver: boolean
  /** Abandoned state under its name has been found to be in its cloud. */
  readonly inherits: boolean
  /** Set if this process has unloaded the stack while it was idle. */
  readonly memory: StackMemory | undefined
}

const UNCLAIMED: Readiness = {
  kind: 'needs-person',
  reason: 'Paused',
  message: 'spec.paused is set, so the abandoned stack of this name is not taken back',
}

/** State in format 1 does not say what its URLs served, but a status that is up to date does. */
function fetchedByStatus(
  { metadata }: HeatStack,
  { observedGeneration, revision }: Status,
): StackOptions<Cloud>['fetched'] {
  return observedGeneration === metadata.generation
    ? { id: fetchIdOf(metadata), revision: revision?.desired }
    : undefined
}

function unreadable({ message, damaged }: { readonly message: string; readonly damaged: boolean }): LoadedStack {
  return { kind: damaged ? 'damaged' : 'unsupported', readiness: { kind: 'stalled', reason: 'StateLost', message } }
}

export function loadStack(...args: Parameters<typeof loadUndamaged>): Promise<LoadedStack> {
  return loadUndamaged(...args).catch((error: unknown) => unreadable(asUnreadable(error)))
}

/** Throws StateDamaged. */
async function loadUndamaged(
  context: EngineContext & Pick<ControllerContext, 'log'>,
  object: HeatStack,
  ownership: Ownership,
  listeners: Listeners,
  inbox: StackInbox,
): Promise<LoadedStack> {
  const { metadata } = object
  const { status, claimed, startsOver, inherits, memory } = ownership
  const state = await loadState(context.client, metadata, { limits: context.limits })
  if (state.kind === 'unreadable') return unreadable(state)
  const { store, documents } = state
  if (status.stackId && documents.size === 0 && !claimed && !startsOver) {
    return { kind: 'lost', readiness: stateLost(object, status.stackId) }
  }
  const stored = readOwnership(documents)
  if (stored?.lifecycle === 'deleted' && !metadata.deletionTimestamp) {
    // An earlier HeatStack of this name was removed by force between the end of its delete and the clean-up.
    await destroyState(context.client, metadata)
    return loadStack(context, object, ownership, listeners, inbox)
  }
  const isAbandoned =
    stored !== undefined && (stored.owner === undefined ? !status.stackId : stored.owner !== metadata.uid)
  const mayInherit = isAbandoned || (!stored && !status.stackId && hasStateAside(context, metadata))
  if (mayInherit && !store.isCopy && !claimed && !inherits) {
    return {
      kind: 'abandoned',
      abandonedStack: stored && createEngine(context, metadata, state, listeners),
      readiness: UNCLAIMED,
    }
  }
  const takeBack = store.isCopy ? 'restored' : isAbandoned ? 'abandoned' : undefined
  const fetched = stored && stored.owner === undefined && !takeBack ? fetchedByStatus(object, status) : undefined
  if (store.isCopy && claimed) await store.claim()
  if (!store.isCopy) await inbox.open(documents)
  const log = context.log.child({ namespace: metadata.namespace, stack: metadata.name })
  const annotation = new MovedWithAnnotation(context, metadata)
  const annotating = annotation.setBeforeWrites(inbox.ensureBeforeWrites(store), () => stack.movedWith)
  const stack: Stack<Cloud> = createEngine(
    context,
    object.metadata,
    { store: logWriteErrors(annotating, log), documents, owner: metadata.uid, takeBack, fetched, memory },
    listeners,
  )
  if (store.isCopy) return { kind: 'copy', stack, readiness: stateRestored(object, store.move.departure?.destination) }
  await annotation.set(stack.movedWith)
  return { kind: 'own', stack, store }
}
