import { timestamp } from '../../api/clip.ts'
import type { Status } from '../../api/status.ts'
import type { StoredStack } from '../../engine/index.ts'
import type { ResourceRow } from '../../engine/model/stack-status.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { readStateDocuments } from '../cluster/state-documents.ts'
import { byPath } from '../paths.ts'

export type EventRow = NonNullable<Status['events']>[number]

/** All that this user can see of a stack: from its state if they may read that, and otherwise from status. */
export interface StackDetails extends LiveStack {
  readonly state?: StoredStack
  /** What `state` was opened from, for the engine's other queries. Not masked. */
  readonly documents?: ReadonlyMap<string, string>
  /** Why there is no `state`, and what is missing for that reason. */
  readonly whyNoState?: string
  readonly resources: readonly ResourceRow[]
  readonly events: readonly EventRow[]
}

export async function readStackDetails({ client }: Cluster, stack: LiveStack): Promise<StackDetails> {
  const { resources = [], events = [], omitted = {}, stackId } = stack.status
  const stored = await readStateDocuments(client, stack.metadata)
  if ('documents' in stored && stored.documents.size > 0) return withState(stack, stored.stack, stored.documents)
  const lost = stackId === undefined ? undefined : "The stack's state Secrets are gone."
  const cause = 'unreadable' in stored ? stored.unreadable : lost
  const missing = Object.entries(omitted).map(([list, count]) => `${count} of its ${list}`)
  const effect = `This is only what status holds${missing.length > 0 ? `, less ${missing.join(', ')}` : ''}.`
  return { ...stack, whyNoState: cause && `${cause} ${effect}`, resources: resources.toSorted(byPath), events }
}

function withState(stack: LiveStack, state: StoredStack, documents: ReadonlyMap<string, string>): StackDetails {
  const published = new Map(stack.status.resources?.map((row) => [row.path, row]))
  const resources = state.resources().map(({ path, type, status, reason, physicalId }): ResourceRow => {
    // Only the running operator knows what a resource waits for.
    const live = published.get(path)
    const isWaiting = live?.status === status && status.endsWith('_IN_PROGRESS')
    return { path, type, status, reason: isWaiting ? live.reason : reason, physicalId }
  })
  const events = state.events().map(({ time, path, status, reason }) => ({
    time: timestamp(time),
    path: path || undefined,
    status,
    reason: reason || undefined,
  }))
  return { ...stack, state, documents, resources: resources.toSorted(byPath), events }
}
