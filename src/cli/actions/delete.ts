import { trackedBy } from '../../api/tracking.ts'
import { decideDeletion } from '../../engine/machine/deletion-policy.ts'
import type { Instance } from '../../engine/machine/instance.ts'
import type { State } from '../../engine/state/state.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { UserError } from '../../client/user-error.ts'
import { listAbandoned } from '../../client/cluster/abandoned.ts'
import { sendRequest, postRequest } from '../../client/cluster/requests.ts'
import type { Cluster, LiveStack } from '../../client/cluster/cluster.ts'
import { byPath } from '../../client/paths.ts'
import { condition } from '../../client/cluster/phase.ts'
import { waitUntilSettled } from '../../client/cluster/wait.ts'
import { confirm } from '../terminal/confirm.ts'
import type { ChangeOptions, CloudOptions } from '../options/options.ts'
import { listObjects } from '../terminal/plan.ts'
import { note } from '../terminal/style.ts'
import {
  claimAbandoned,
  deleteHeatStack,
  findCandidate,
  type DeletionCandidate,
} from '../../client/delete/candidate.ts'

export type DeleteOptions = ChangeOptions & CloudOptions & { readonly force?: boolean }

/** Why deleting the HeatStack leaves its resources in the cloud, if it does. */
function whyKept(target: DeletionCandidate): string | undefined {
  if (target.kind === 'abandoned') return undefined
  const { spec, status } = target.details
  const { reason } = condition(status, 'Ready') ?? {}
  if (reason === 'StateRestored') return 'its state is a restored copy that nobody has claimed'
  if (reason === 'StateLost') return 'it has lost its state'
  const { dryRun, deletionPolicy, requireApproval } = spec
  const decision = decideDeletion({ dryRun, deletionPolicy, requireApproval, holdsData: false })
  return decision.kind === 'abandon' ? decision.because : undefined
}

function isRetained(state: State, instance: Instance | undefined): boolean {
  return (
    instance !== undefined && (instance.deletionPolicy === 'Retain' || isRetained(state, state.byKey(instance.parent)))
  )
}

/** A server's own disks count here, though they need no approval. */
function hasData(name: string): boolean {
  const type = catalogue.types.get(name)
  return type?.kind === 'object' && (type.holdsData === true || type.hasDisks === true)
}

/** What would be destroyed with its data, masked. */
function dataOf(target: DeletionCandidate): string[] {
  const { state } = target
  const isLost = (instance: Instance): boolean =>
    hasData(instance.type) && instance.id !== '' && instance.ownership !== 'external'
  const shown = target.kind === 'live' ? target.details.resources.filter(({ type }) => hasData(type)) : []
  const stored = state
    ?.all()
    .filter((instance) => isLost(instance) && !isRetained(state, instance))
    .map(({ path, declaredType: type, id: physicalId }) => state.secrets.mask({ path, type, physicalId }))
  const lost = (stored ?? shown).toSorted(byPath)
  const snapshots = state?.record.snapshots.filter(({ parts }) => parts.length > 0) ?? []
  return [...(lost.length > 0 ? [listObjects(lost)] : []), ...snapshots.map(({ name }) => `snapshot ${name}`)]
}

function describe(target: DeletionCandidate): string {
  const { name } = target
  const because = whyKept(target)
  if (because !== undefined) return `The resources of ${name} stay in the cloud, because ${because}.`
  const data = dataOf(target)
  const tool = target.kind === 'live' ? trackedBy(target.details.metadata) : undefined
  return [
    `The resources of ${target.kind === 'abandoned' ? 'the abandoned stack ' : ''}${name} are destroyed.`,
    ...(data.length > 0 ? [`DATA LOSS: ${data.join(', ')}.`] : []),
    ...(target.kind === 'live' && target.details.whyNoState ? ['It may hold data that status does not show.'] : []),
    ...(tool === undefined ? [] : [`${tool} tracks it, and may create it again, empty.`]),
  ].join(' ')
}

/** The operator takes a delete for a prune, or asks for approval, unless the policy says that a person meant it. */
function needsPolicy({ metadata, spec }: LiveStack): boolean {
  const { dryRun, deletionPolicy, requireApproval } = spec
  const facts = { dryRun, deletionPolicy, requireApproval, trackedBy: trackedBy(metadata), holdsData: true }
  return decideDeletion(facts).kind !== 'delete'
}

async function begin(cluster: Cluster, target: DeletionCandidate, options: DeleteOptions): Promise<LiveStack> {
  const abandoned = target.kind === 'abandoned'
  const stack = abandoned ? await claimAbandoned(cluster, target, options) : target.details
  const destroys = whyKept(target) === undefined
  const deletionPolicy = destroys && needsPolicy(stack) ? 'Delete' : undefined
  await deleteHeatStack(cluster, stack, { deletionPolicy, unpause: abandoned })
  if (options.force || stack.status.stackStatus === 'DELETE_FAILED') await urge(cluster, stack, options)
  console.log(`${target.name} is being ${destroys ? 'deleted' : 'deleted, and its resources stay'}`)
  if (stack.spec.paused && !abandoned) note(`${target.name} is paused, so nothing happens until spec.paused is false`)
  return stack
}

/** The stack may go at any moment, which is what was wanted. */
async function urge(cluster: Cluster, stack: LiveStack, { force }: DeleteOptions): Promise<void> {
  try {
    await (force
      ? postRequest(cluster, stack, { name: 'force-delete' })
      : sendRequest(cluster, stack, { name: 'retry' }))
  } catch (error) {
    if (await cluster.find(stack.metadata.name)) throw error
  }
}

export async function deleteStacks(cluster: Cluster, names: readonly string[], options: DeleteOptions): Promise<void> {
  const targets = await Promise.all([...new Set(names)].map((name) => findCandidate(cluster, name, options)))
  const risk = options.force ? ['What cannot be deleted stays in the cloud, owned by no stack.'] : []
  const effects = [...targets.map(describe), ...risk]
  if (options.yes) for (const effect of effects) note(effect)
  await confirm(cluster, options, [...effects, `Delete ${targets.map(({ name }) => name).join(', ')}?`].join('\n'))
  const stacks: LiveStack[] = []
  for (const target of targets) stacks.push(await begin(cluster, target, options))
  if (!options.wait) return
  const gone = options.force ? 'whatever-happens' : 'unless-it-fails'
  for (const stack of stacks) await waitUntilSettled(cluster, stack, { gone })
  // A GitOps tool can take the policy out again before the operator has seen it.
  const left = new Set((await listAbandoned(cluster.client, cluster.namespace))?.map(({ name }) => name))
  const spared = targets.filter((target) => left.has(target.name) && whyKept(target) === undefined)
  if (spared.length > 0) {
    throw new UserError(`the resources of ${spared.map(({ name }) => name).join(', ')} were abandoned; delete again`)
  }
}
