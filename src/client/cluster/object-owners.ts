import type { FindOwners, ObjectOwner } from '../../engine/model/object-owners.ts'
import { hasCode } from '../../kube/client.ts'
import { keyOf, type ObjectName } from '../../kube/objects.ts'
import { listAbandoned } from './abandoned.ts'
import type { Cluster, LiveStack } from './cluster.ts'
import { readStateDocuments } from './state-documents.ts'

function listStacks(cluster: Cluster): Promise<LiveStack[]> {
  const orElse = (next: () => Promise<LiveStack[]>) => (error: unknown) =>
    hasCode(error, 403) ? next() : Promise.reject(error)
  return cluster.list(true).catch(orElse(() => cluster.list().catch(orElse(() => Promise.resolve([])))))
}

/**
 * Finds which of the stacks that this user can see own some objects. For a stack whose state cannot be read, it uses
 * status and `spec.adopt`.
 */
export function ownersFinder(cluster: Cluster, self?: ObjectName): FindOwners {
  const { client, namespace } = cluster
  return async ({ cloud, ids, queueing }) => {
    const isOther = (stack: ObjectName): boolean => !self || keyOf(stack) !== keyOf(self)
    const stored = async (stack: ObjectName): Promise<ObjectOwner[] | undefined> => {
      const found = await readStateDocuments(client, stack)
      if ('unreadable' in found) return undefined
      if (found.documents.size === 0) return []
      const state = found.stack
      return state.cloud?.projectId === cloud.projectId ? state.owned(keyOf(stack), ids) : []
    }
    const ofLive = async ({ metadata, spec, status }: LiveStack): Promise<ObjectOwner[]> => {
      const named = (all: readonly (string | undefined)[]): ObjectOwner[] =>
        all.flatMap((id) => (id !== undefined && ids.has(id) ? [{ stack: keyOf(metadata), id, abandoned: false }] : []))
      const owned = (await stored(metadata)) ?? named(status.resources?.map(({ physicalId }) => physicalId) ?? [])
      const adopting = queueing && !status.revision?.applied ? Object.values(spec.adopt?.resources ?? {}) : []
      return [...owned, ...named(adopting)]
    }
    const live = (await listStacks(cluster)).filter(
      ({ metadata, status }) => isOther(metadata) && (status.cloud ?? cloud).projectId === cloud.projectId,
    )
    const abandoned = (await listAbandoned(client)) ?? (await listAbandoned(client, namespace)) ?? []
    const ofAbandoned = async (stack: ObjectName): Promise<ObjectOwner[]> =>
      ((await stored(stack)) ?? []).map((owner) => ({ ...owner, abandoned: true }))
    return (await Promise.all([...live.map(ofLive), ...abandoned.filter(isOther).map(ofAbandoned)])).flat()
  }
}
