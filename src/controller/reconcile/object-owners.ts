import { Failure } from '../../engine/model/failure.ts'
import { stackDigest } from '../../engine/model/marker.ts'
import type { ObjectOwner, OwnersQuery } from '../../engine/model/object-owners.ts'
import { keyOf, type Metadata, type ObjectName } from '../../kube/objects.ts'
import { readStoredStack } from '../../store/read-stack.ts'
import type { StackSummary } from '../watch/watched-objects.ts'
import type { ControllerContext } from './context.ts'

export type OwnersContext = Pick<ControllerContext, 'client' | 'limits' | 'cache' | 'clusterName' | 'ownedBy'>

const IN_PROGRESS = new Set(['Progressing', 'ProgressingWithRetry', 'DependencyNotReady', 'SourceNotReady'])

export async function storedOwned(
  { client, limits }: Pick<ControllerContext, 'client' | 'limits'>,
  stack: ObjectName,
  ids: ReadonlySet<string>,
): Promise<ObjectOwner[]> {
  const state = await readStoredStack(client, stack, { limits })
  return state.kind === 'readable' ? state.stack.owned(keyOf(stack), ids) : []
}

function isOlder(a: Metadata, b: Metadata): boolean {
  return `${a.creationTimestamp} ${keyOf(a)}` < `${b.creationTimestamp} ${keyOf(b)}`
}

/** Which of the cluster's other stacks, live or abandoned, own these objects. */
export async function findOwners(context: OwnersContext, self: ObjectName, query: OwnersQuery): Promise<ObjectOwner[]> {
  const { cache, clusterName } = context
  if (!(await cache.listed.promise))
    throw new Failure('Transport', 'the operator stopped before it had listed all stacks')
  const { cloud, ids, digests, queueing } = query
  const isNamed = ({ namespace, name }: ObjectName): boolean => digests.has(stackDigest(clusterName, namespace, name))
  const adopting = (other: StackSummary): string[] =>
    (other.cloud ?? cloud).projectId === cloud.projectId ? other.adopts.filter((id) => ids.has(id)) : []
  const others = cache.summaries.list().filter(({ metadata }) => keyOf(metadata) !== keyOf(self))
  const live = others.filter(
    (other) => other.cloud?.projectId === cloud.projectId || adopting(other).length > 0 || isNamed(other.metadata),
  )
  const abandoned = cache.stubs.Secret.list()
    .flatMap(({ abandoned: isAbandoned, of, metadata: { namespace } }) =>
      isAbandoned && of ? [{ namespace, name: of.stack }] : [],
    )
    .filter((stack) => keyOf(stack) !== keyOf(self) && (stack.namespace === self.namespace || isNamed(stack)))
  // One at a time, since each may have to be loaded whole.
  const owners: ObjectOwner[] = []
  for (const { metadata } of live) owners.push(...(await context.ownedBy(metadata, ids)))
  for (const stack of abandoned) {
    owners.push(...(await storedOwned(context, stack, ids)).map((each) => ({ ...each, abandoned: true })))
  }
  const own = cache.summaries.get(self)?.metadata
  const ahead = live.filter(
    ({ metadata, deleting, notReady }) =>
      queueing && own && isOlder(metadata, own) && !deleting && IN_PROGRESS.has(notReady ?? ''),
  )
  const queued = ahead.flatMap((other) =>
    adopting(other).map((id) => ({ stack: keyOf(other.metadata), id, abandoned: false })),
  )
  return [...owners, ...queued]
}
