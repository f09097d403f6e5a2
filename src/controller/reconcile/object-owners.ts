import { stackDigest } from '../../engine/model/marker.ts'
import { type Holding, holdingsIn, type HoldingsQuery } from '../../engine/model/object-owners.ts'
import { readState } from '../../engine/state/state.ts'
import { keyOf, type Metadata, type ObjectName } from '../../kube/objects.ts'
import type { Services } from './dependencies.ts'
import { loadState } from '../../store/lifecycle.ts'
import type { Peer } from '../watch/watches.ts'

const ON_ITS_WAY = new Set(['Progressing', 'ProgressingWithRetry', 'DependencyNotReady', 'SourceNotReady'])

export async function storedHoldings(
  { client, limits }: Services,
  stack: ObjectName,
  ids: ReadonlySet<string>,
): Promise<Holding[]> {
  const state = await loadState(client, stack, { readOnly: true, limits })
  return state.kind === 'readable' ? holdingsIn(readState(state.documents), keyOf(stack), ids) : []
}

function isOlder(a: Metadata, b: Metadata): boolean {
  return `${a.creationTimestamp} ${keyOf(a)}` < `${b.creationTimestamp} ${keyOf(b)}`
}

/** Which of the cluster's other stacks, live or abandoned, hold these objects. */
export async function findHoldings(services: Services, self: ObjectName, query: HoldingsQuery): Promise<Holding[]> {
  const { watches, clusterName } = services
  const { cloud, ids, digests, queueing } = query
  const isNamed = ({ namespace, name }: ObjectName): boolean => digests.has(stackDigest(clusterName, namespace, name))
  const adopting = (peer: Peer): string[] =>
    (peer.cloud ?? cloud).projectId === cloud.projectId ? peer.adopts.filter((id) => ids.has(id)) : []
  const peers = watches.peers.list().filter(({ metadata }) => keyOf(metadata) !== keyOf(self))
  const live = peers.filter(
    (peer) => peer.cloud?.projectId === cloud.projectId || adopting(peer).length > 0 || isNamed(peer.metadata),
  )
  const abandoned = watches.traces.Secret.list()
    .flatMap(({ abandoned: left, of, metadata: { namespace } }) => (left && of ? [{ namespace, name: of.stack }] : []))
    .filter((stack) => keyOf(stack) !== keyOf(self) && (stack.namespace === self.namespace || isNamed(stack)))
  // One at a time, since each may have to be loaded whole.
  const held: Holding[] = []
  for (const { metadata } of live) held.push(...(await services.holdingsOf(metadata, ids)))
  for (const stack of abandoned) {
    held.push(...(await storedHoldings(services, stack, ids)).map((each) => ({ ...each, abandoned: true })))
  }
  const own = watches.peers.get(self)?.metadata
  const ahead = live.filter(
    ({ metadata, standing }) =>
      queueing && own && isOlder(metadata, own) && !standing.deleting && ON_ITS_WAY.has(standing.notReady ?? ''),
  )
  const queued = ahead.flatMap((peer) =>
    adopting(peer).map((id) => ({ stack: keyOf(peer.metadata), id, abandoned: false })),
  )
  return [...held, ...queued]
}
