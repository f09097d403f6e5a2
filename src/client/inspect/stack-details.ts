import { getHeapStatistics } from 'node:v8'
import type { Status } from '../../api/status.ts'
import { hasCode, type KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import { loadState } from '../../store/load.ts'
import { timestamp } from '../../api/clip.ts'
import { resourceRows } from '../../engine/state/resource-status.ts'
import { readState, type State } from '../../engine/state/state.ts'
import type { ResourceRow } from '../../engine/model/stack-status.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import type { LiveStack } from '../cluster/cluster.ts'
import { byPath } from '../paths.ts'

/** The operator's own limit may have been raised, so the plugin reads whatever its heap can take. */
const LIMITS = {
  ...DEFAULT_LIMITS,
  stateBytes: Math.max(DEFAULT_LIMITS.stateBytes, Math.floor(getHeapStatistics().heap_size_limit / 4)),
}

export type EventRow = NonNullable<Status['events']>[number]

/** All that this user can see of a stack. The rows are masked; `state` is not. */
export interface StackDetails extends LiveStack {
  readonly state?: State
  /** Why there is no `state`, and what is missing for that reason. */
  readonly whyNoState?: string
  readonly resources: readonly ResourceRow[]
  readonly events: readonly EventRow[]
}

export type StateDocuments = { readonly documents: ReadonlyMap<string, string> } | { readonly unreadable: string }

export async function readStateDocuments(client: KubeClient, stack: ObjectName): Promise<StateDocuments> {
  try {
    const stored = await loadState(client, stack, { readOnly: true, limits: LIMITS })
    return stored.kind === 'readable' ? { documents: stored.documents } : { unreadable: stored.message }
  } catch (error) {
    if (!hasCode(error, 403)) throw error
    return { unreadable: `You may not read the state Secrets in namespace ${stack.namespace}.` }
  }
}

export async function stackDetailsOf(client: KubeClient, stack: LiveStack): Promise<StackDetails> {
  const { resources = [], events = [], omitted = {}, stackId } = stack.status
  const stored = await readStateDocuments(client, stack.metadata)
  if ('documents' in stored && stored.documents.size > 0) return withState(stack, readState(stored.documents))
  const lost = stackId === undefined ? undefined : "The stack's state Secrets are gone."
  const unreadable = 'unreadable' in stored ? stored.unreadable : lost
  const missing = Object.entries(omitted).map(([list, count]) => `${count} of its ${list}`)
  const whyNoState = `${unreadable} This is only what status holds${missing.length > 0 ? `, less ${missing.join(', ')}` : ''}.`
  return { ...stack, whyNoState: unreadable && whyNoState, resources: resources.toSorted(byPath), events }
}

function withState(stack: LiveStack, state: State): StackDetails {
  const published = new Map(stack.status.resources?.map((row) => [row.path, row]))
  // Only the running operator knows what a resource waits for.
  const resources = state.secrets.mask(resourceRows(state, undefined, Date.now())).map((row) => {
    const live = published.get(row.path)
    return live?.status === row.status && row.status.endsWith('_IN_PROGRESS') ? { ...row, reason: live.reason } : row
  })
  const events = state.secrets.mask(state.events).map(({ time, path, status, reason }) => ({
    time: timestamp(time),
    path: path || undefined,
    status,
    reason: reason || undefined,
  }))
  return { ...stack, state, resources: resources.toSorted(byPath), events }
}
