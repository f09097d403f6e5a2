import { stackDigest } from '../../engine/model/marker.ts'
import type { ObjectOwner, OwnersQuery } from '../../engine/model/object-owners.ts'
import { ownedIn } from '../../engine/state/owned-objects.ts'
import { readState } from '../../engine/state/state.ts'
import { keyOf, type Metadata, type ObjectName } from '../../kube/objects.ts'
import { loadState } from '../../store/load.ts'
import type { StackSummary } from '../watch/watches.ts'
import type { ControllerContext } from './context.ts'

const ON_ITS_WAY = new Set(['Progressing', 'ProgressingWithRetry', 'DependencyNotReady', 'SourceNotReady'])

export async function storedOwned(
  { client, limits }: ControllerContext,
  stack: ObjectName,
  ids: ReadonlySet<string>,
): Promise<ObjectOwner[]> {
  const state = await loadState(client, stack, { readOnly: true, limits })
  return state.kind === 'readable' ? ownedIn(readState(state.documents), keyOf(stack), ids) : []
}

function isOlder(a: Metadata, b: Metadata): boolean {
  return `${a.creationTimestamp} ${keyOf(a)}` < `${b.creationTimestamp} ${keyOf(b)}`
}

/** Which of the cluster's other stacks, live or abandoned, hold these objects. */
export async function findOwners(
  dependencies: ControllerContext,
  self: ObjectName,
  query: OwnersQuery,
): Promise<ObjectOwner[]> {
  const { watches, clusterName } = dependencies
  const { cloud, ids, digests, queueing } = query
  const isNamed = ({ namespace, name }: ObjectName): boolean => digests.has(stackDigest(clusterName, namespace, name))
  const adopting = (other: StackSummary): string[] =>
    (other.cloud ?? cloud).projectId === cloud.projectId ? other.adopts.filter((id) => ids.has(id)) : []
  const others = watches.summaries.list().filter(({ metadata }) => keyOf(metadata) !== keyOf(self))
  const live = others.filter(
    (other) => other.cloud?.projectId === cloud.projectId || adopting(other).length > 0 || isNamed(other.metadata),
  )
  const abandoned = watches.stubs.Secret.list()
    .flatMap(({ abandoned: left, of, metadata: { namespace } }) => (left && of ? [{ namespace, name: of.stack }] : []))
    .filter((stack) => keyOf(stack) !== keyOf(self) && (stack.namespace === self.namespace || isNamed(stack)))
  // One at a time, since each may have to be loaded whole.
  const owners: ObjectOwner[] = []
  for (const { metadata } of live) owners.push(...(await dependencies.ownedBy(metadata, ids)))
  for (const stack of abandoned) {
    owners.push(...(await storedOwned(dependencies, stack, ids)).map((each) => ({ ...each, abandoned: true })))
  }
  const own = watches.summaries.get(self)?.metadata
  const ahead = live.filter(
    ({ metadata, standing }) =>
      queueing && own && isOlder(metadata, own) && !standing.deleting && ON_ITS_WAY.has(standing.notReady ?? ''),
  )
  const queued = ahead.flatMap((other) =>
    adopting(other).map((id) => ({ stack: keyOf(other.metadata), id, abandoned: false })),
  )
  return [...owners, ...queued]
}
