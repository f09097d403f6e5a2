import { randomUUID } from 'node:crypto'
import { HIDDEN_VALUES_LABEL, nameHash } from '../../api/names.ts'
import { trackedBy } from '../../api/tracking.ts'
import { Fenced } from '../../engine/model/state-store.ts'
import { DATA_COLLECTIONS, pathOf, SECRETS } from '../../kube/objects.ts'
import { destroyState } from '../../store/destroy.ts'
import { copyInbox } from '../../store/signal-data.ts'
import { copyDeparted, markDeparted } from '../../store/transfer.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { condition, phaseOf } from '../cluster/phase.ts'
import { postRequest, sendRequest } from '../cluster/requests.ts'
import { UserError } from '../user-error.ts'
import { type PreparedMove, requireMovable } from './prepare.ts'
import { referencesOf } from './references.ts'
import { carriedStack, hasArrived, MOVE_LIMITS, type MoveEnd, placeOf, readMove, type StackMove } from './stack-move.ts'
import { targetManifest } from './target-manifest.ts'

const WAIT_MILLIS = 60_000

export type MoveOutcome =
  | { readonly kind: 'moved' }
  /** The state waits at the target for a HeatStack, from Git or from the user. */
  | { readonly kind: 'awaits-heatstack' }
  /** The target has charge, and the old HeatStack is read-only until `tool` prunes it. */
  | { readonly kind: 'awaits-prune'; readonly tool: string }
  /** It has moved, but stays paused, since its input was not seen to be the same at the target. */
  | { readonly kind: 'paused' }

/** Gives the stack as last seen, when it passes `test` or the time is up, or undefined once it is gone. */
async function waitFor(
  cluster: Cluster,
  start: LiveStack,
  test: (stack: LiveStack) => boolean,
): Promise<LiveStack | undefined> {
  const deadline = AbortSignal.timeout(WAIT_MILLIS)
  let latest = start
  for await (latest of cluster.watch(start, deadline)) if (test(latest)) return latest
  return deadline.aborted ? latest : undefined
}

async function stopSource(move: StackMove, { target, namespaceUid }: PreparedMove): Promise<void> {
  const { name, from } = move
  requireMovable(move)
  const { desired, applied } = from.live?.status.revision ?? {}
  const departure = { id: randomUUID(), namespaceUid, destination: placeOf(target), revision: desired ?? applied }
  await markDeparted(from.store, departure).catch((error: unknown) => {
    throw error instanceof Fenced
      ? new UserError(`the operator has just changed ${name}; run the command again`)
      : error
  })
}

/** Answering a request needs a write, at which the operator notices that the state has left, and says so in the status. */
async function tellOperator({ cluster, live }: MoveEnd): Promise<void> {
  if (!live || live.metadata.deletionTimestamp || condition(live.status, 'Ready')?.reason === 'StateRestored') return
  await postRequest(cluster, live, { name: 'check' })
}

async function copyState(move: StackMove): Promise<void> {
  const { name, from, to } = move
  if (hasArrived(move)) return
  const { departure } = from.store.move
  if (!departure)
    throw new UserError(`someone has claimed ${name} in ${placeOf(from.cluster)}, which calls the move off`)
  await copyDeparted(from, to, { documents: from.documents, departure }, MOVE_LIMITS)
}

async function claim({ name, to }: StackMove, stack: LiveStack): Promise<void> {
  if (!to.store.isCopy) return
  await sendRequest(to.cluster, stack, { name: 'claim', value: stack.metadata.uid }).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error
    throw new UserError(
      `${name} is not claimed yet: ${error.message}\nCheck that an operator runs ${placeOf(to.cluster)}, and run the command again.`,
    )
  })
}

/** Lets the new HeatStack run as the old one did. False if that could change something in the cloud. */
async function unpause({ from, to }: StackMove, stack: LiveStack, original: LiveStack): Promise<boolean> {
  if (original.spec.paused || !stack.spec.paused) return true
  const hasReadInput = (latest: LiveStack): boolean =>
    latest.status.revision?.desired !== undefined ||
    (phaseOf(latest) === 'stalled' && condition(latest.status, 'Ready')?.reason !== 'StateRestored')
  const latest = await waitFor(to.cluster, stack, hasReadInput)
  const desired = latest?.status.revision?.desired
  if (!latest || desired === undefined || desired !== from.store.move.departure?.revision) return false
  const running = await to.cluster.patch(latest, { paused: false })
  // A stack that depends on this one cannot read its input before.
  await waitFor(to.cluster, running, (each) => !['unobserved', 'reconciling'].includes(phaseOf(each)))
  return true
}

/** The state is read-only, so the operator deletes nothing in the cloud, whatever the spec says. */
async function removeSource({ name, from, to }: StackMove): Promise<void> {
  const { cluster, client, live, stack } = from
  // A replica may have taken a signal before it learnt of the move.
  await copyInbox(from, to)
  if (live) await cluster.delete(live)
  await destroyState(client, stack)
  if (live) await waitFor(cluster, live, () => false)
  const hidden = await client.select(
    pathOf(SECRETS, { namespace: stack.namespace }),
    `${HIDDEN_VALUES_LABEL}=${nameHash(name)}`,
  )
  const inUse = new Set((await cluster.list()).flatMap(({ spec }) => referencesOf(spec).map((each) => each.name)))
  for (const { metadata } of hidden)
    if (!inUse.has(metadata.name)) await client.delete(pathOf(SECRETS, metadata), metadata.uid)
}

async function handOver(move: StackMove): Promise<MoveOutcome> {
  const { name, from, to } = move
  if (!hasArrived(move))
    throw new UserError(`the state of ${name} has been changed by someone else; run the command again`)
  const carried = carriedStack(move)
  const stack = to.live ?? (carried && (await to.cluster.create(targetManifest(carried))))
  if (!stack) return { kind: 'awaits-heatstack' }
  await claim(move, stack)
  const runs = !carried || (await unpause(move, stack, carried))
  const tool = from.live && !from.live.metadata.deletionTimestamp ? trackedBy(from.live.metadata) : undefined
  if (tool) return { kind: 'awaits-prune', tool }
  await removeSource(move)
  return { kind: runs ? 'moved' : 'paused' }
}

/**
 * The source's state becomes read-only before the target gets its copy, and is destroyed only once that is claimed. So at
 * most one end can act, and one has the whole state. Each step reads how far the move has come, so it can be run again.
 */
export async function* performMove(prepared: PreparedMove): AsyncGenerator<[name: string, outcome: MoveOutcome]> {
  const { source, target, stacks, copies } = prepared
  const names = stacks.map(({ name }) => name)
  const read = (name: string): Promise<StackMove> => readMove(source, target, name)
  for (const { kind, manifest } of copies) {
    await target.client.create(pathOf(DATA_COLLECTIONS[kind], { namespace: target.namespace }), manifest)
  }
  // Dependents stop first, while they still have their input.
  for (const name of names.toReversed()) {
    const move = await read(name)
    if (!hasArrived(move) && !move.from.store.move.departure) await stopSource(move, prepared)
    await tellOperator(move.from)
  }
  for (const name of names) await copyState(await read(name))
  for (const name of names) yield [name, await handOver(await read(name))]
}
