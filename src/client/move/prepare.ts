import { dependenciesOf, HEAT_STACKS } from '../../api/heat-stack.ts'
import { pathOf } from '../../kube/objects.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { condition, phaseOf } from '../cluster/phase.ts'
import { refusePlaceholder } from '../cluster/placeholder.ts'
import { UserError } from '../user-error.ts'
import { type InputCopy, inputsToCopy, requireFreeOutputs } from './inputs.ts'
import { requireRights } from './rights.ts'
import { carriedStack, hasArrived, placeOf, readMove, type StackMove } from './stack-move.ts'
import { targetManifest } from './target-manifest.ts'

export interface PreparedMove {
  readonly source: Cluster
  readonly target: Cluster
  readonly namespaceUid: string
  /** Each comes after those that it depends on. */
  readonly stacks: readonly StackMove[]
  readonly copies: readonly InputCopy[]
}

function dependenciesIn({ from, to }: StackMove): string[] {
  const live = from.live ?? to.live
  return live ? dependenciesOf(live.spec) : []
}

function inDependencyOrder(moves: readonly StackMove[]): StackMove[] {
  const seen = new Set<StackMove>()
  const visit = (move: StackMove): StackMove[] => {
    if (seen.has(move)) return []
    seen.add(move)
    return [...moves.filter(({ name }) => dependenciesIn(move).includes(name)).flatMap(visit), move]
  }
  return moves.flatMap(visit)
}

/** Throws UserError unless the stack is this namespace's to give away, and is at rest. */
export function requireMovable({ name, from: { live, store, state, documents } }: StackMove): void {
  if (live?.metadata.deletionTimestamp || state.lifecycle === 'deleted') throw new UserError(`${name} is being deleted`)
  if (live) refusePlaceholder(live)
  if (documents.size === 0)
    throw new UserError(`${name} has no state to move; apply its HeatStack in the new place instead`)
  if (store.isCopy) throw new UserError(`the state of ${name} is a restored copy; claim it first`)
  const starting = live && (phaseOf(live) === 'unobserved' || condition(live.status, 'Ready')?.reason === 'Progressing')
  if (starting || (live && state.operation)) {
    throw new UserError(`${name} has an operation that is running or about to start; wait for it, or cancel it`)
  }
}

function requireFreeName({ name, from, to }: StackMove): void {
  const place = placeOf(to.cluster)
  if (to.live)
    throw new UserError(`${place} has a HeatStack ${name} already; the state must arrive before the HeatStack does`)
  // An unclaimed copy of this very stack is what a move that was called off leaves.
  const isLeftover = to.store.isCopy && !to.store.move.departure && to.state.stackId === from.state.stackId
  if (to.documents.size > 0 && !isLeftover) throw new UserError(`${place} has the state of another stack named ${name}`)
}

async function requireDependencies(move: StackMove, moving: readonly string[]): Promise<void> {
  const { name, from, to } = move
  const together = (others: readonly string[]): string => `move them together: move ${[...moving, ...others].join(' ')}`
  const dependents = (await from.cluster.list())
    .filter(({ metadata, spec }) => !moving.includes(metadata.name) && dependenciesOf(spec).includes(name))
    .map(({ metadata }) => metadata.name)
  if (dependents.length > 0) throw new UserError(`other stacks depend on ${name}; ${together(dependents)}`)
  for (const needed of carriedStack(move) ? dependenciesIn(move) : []) {
    if (moving.includes(needed) || (await to.cluster.find(needed))) continue
    throw new UserError(`${name} depends on ${needed}, which is not in ${placeOf(to.cluster)}; ${together([needed])}`)
  }
}

async function check(move: StackMove, moving: readonly string[], namespaceUid: string): Promise<void> {
  const { name, from, to } = move
  if (hasArrived(move)) return
  if (!from.live && from.documents.size === 0) await from.cluster.get(name)
  const { departure } = from.store.move
  if (!departure) requireMovable(move)
  else if (departure.namespaceUid !== namespaceUid) {
    throw new UserError(`${name} is on its way to ${departure.destination}; finish that move first`)
  }
  requireFreeName(move)
  if (!departure) await requireDependencies(move, moving)
  await requireFreeOutputs(move)
  const carried = carriedStack(move)
  const query = { dryRun: 'All', fieldValidation: 'Strict' }
  const path = pathOf(HEAT_STACKS, { namespace: to.stack.namespace })
  if (carried) await to.client.create(path, targetManifest(carried), { query })
}

async function namespaceUidOf(cluster: Cluster): Promise<string> {
  const found = await cluster.client.find(
    pathOf({ apiVersion: 'v1', plural: 'namespaces' }, { name: cluster.namespace }),
  )
  if (!found) throw new UserError(`there is no ${placeOf(cluster)}; create it first`)
  if (found.metadata.deletionTimestamp) throw new UserError(`${placeOf(cluster)} is being deleted`)
  return found.metadata.uid
}

/** Checks all that can be checked, and changes nothing. Throws UserError. */
export async function prepareMove(source: Cluster, target: Cluster, names: readonly string[]): Promise<PreparedMove> {
  const namespaceUid = await namespaceUidOf(target)
  if (source.namespace === target.namespace && namespaceUid === (await namespaceUidOf(source))) {
    throw new UserError(`${placeOf(target)} is where the stack is now`)
  }
  await requireRights(source, ['list', 'patch', 'delete'])
  await requireRights(target, ['list', 'create', 'patch', 'delete'])
  // This fails if the target has no CRD.
  await target.list()
  const moving = [...new Set(names)]
  const moves: StackMove[] = []
  for (const name of moving) moves.push(await readMove(source, target, name))
  for (const move of moves) await check(move, moving, namespaceUid)
  return { source, target, namespaceUid, stacks: inDependencyOrder(moves), copies: await inputsToCopy(moves) }
}
