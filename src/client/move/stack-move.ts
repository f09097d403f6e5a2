import { getHeapStatistics } from 'node:v8'
import { trackedBy } from '../../api/tracking.ts'
import type { StoredStack } from '../../engine/index.ts'
import { DEFAULT_LIMITS, type Limits } from '../../hot/core/limits.ts'
import { readStoredStack } from '../../store/read-stack.ts'
import type { SecretStore } from '../../store/secret-store.ts'
import type { StateLocation } from '../../store/signal-data.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { UserError } from '../user-error.ts'

/** The operators' own limits may have been raised, so the plugin carries whatever its heap can take. */
export const MOVE_LIMITS: Limits = {
  ...DEFAULT_LIMITS,
  stateBytes: Math.max(DEFAULT_LIMITS.stateBytes, Math.floor(getHeapStatistics().heap_size_limit / 8)),
}

/** What one end of a move has under a stack's name. */
export interface MoveEnd extends StateLocation {
  readonly cluster: Cluster
  readonly live: LiveStack | undefined
  /** Empty if there is no state. */
  readonly documents: ReadonlyMap<string, string>
  readonly store: SecretStore
  readonly state: StoredStack
}

/** A move keeps no record of its own: how far it has come shows at its two ends. */
export interface StackMove {
  readonly name: string
  readonly from: MoveEnd
  readonly to: MoveEnd
}

export function placeOf({ namespace, context }: Cluster): string {
  return `namespace ${namespace} of context ${context}`
}

async function readEnd(cluster: Cluster, name: string): Promise<MoveEnd> {
  const { client, namespace } = cluster
  const stack = { namespace, name }
  const live = await cluster.find(name)
  const stored = await readStoredStack(client, stack, { limits: MOVE_LIMITS })
  if (stored.kind === 'unreadable') throw new UserError(`${name}, in ${placeOf(cluster)}: ${stored.message}`)
  return { cluster, client, stack, live, documents: stored.documents, store: stored.store, state: stored.stack }
}

export async function readMove(source: Cluster, target: Cluster, name: string): Promise<StackMove> {
  return { name, from: await readEnd(source, name), to: await readEnd(target, name) }
}

/** The target has the state that this move took from the source. */
export function hasArrived({ name, from, to }: StackMove): boolean {
  const { movedFrom } = to.store.move
  if (to.documents.size === 0 || movedFrom?.name !== name) return false
  if (from.documents.size > 0) return movedFrom.uid === from.store.move.departure?.id
  return !from.live || from.live.metadata.deletionTimestamp !== undefined
}

/** The HeatStack that the plugin is to carry over. A GitOps tool's comes from Git, and an abandoned stack has none. */
export function carriedStack({ from: { live } }: StackMove): LiveStack | undefined {
  return live && !trackedBy(live.metadata) && !live.metadata.deletionTimestamp ? live : undefined
}
