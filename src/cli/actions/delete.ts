import type { Cluster, LiveStack } from '../../client/cluster/cluster.ts'
import { type DeletionCandidate, findCandidate } from '../../client/delete/candidate.ts'
import { abandonedInstead, type DeleteOptions, deleteStack, deletionEffect } from '../../client/delete/delete.ts'
import { listObjects } from '../../client/text/list-objects.ts'
import { UserError } from '../../client/user-error.ts'
import type { ChangeOptions } from '../options/options.ts'
import { confirm } from '../terminal/confirm.ts'
import { note } from '../terminal/style.ts'
import { waitWithProgress } from './wait.ts'

export type DeleteFlags = ChangeOptions & DeleteOptions

function describeEffect(candidate: DeletionCandidate): string {
  const { name } = candidate
  const effect = deletionEffect(candidate)
  if (effect.kind === 'keep') return `The resources of ${name} stay in the cloud, because ${effect.because}.`
  const { dataLoss, snapshots, incomplete, trackedBy } = effect
  const data = [...(dataLoss.length > 0 ? [listObjects(dataLoss)] : []), ...snapshots.map((each) => `snapshot ${each}`)]
  return [
    `The resources of ${candidate.kind === 'abandoned' ? 'the abandoned stack ' : ''}${name} are destroyed.`,
    ...(data.length > 0 ? [`DATA LOSS: ${data.join(', ')}.`] : []),
    ...(incomplete ? ['It may hold data that status does not show.'] : []),
    ...(trackedBy === undefined ? [] : [`${trackedBy} tracks it, and may create it again, empty.`]),
  ].join(' ')
}

async function startDelete(cluster: Cluster, candidate: DeletionCandidate, options: DeleteFlags): Promise<LiveStack> {
  const { name } = candidate
  const stack = await deleteStack(cluster, candidate, options)
  const destroys = deletionEffect(candidate).kind === 'destroy'
  console.log(`${name} is being ${destroys ? 'deleted' : 'deleted, and its resources stay'}`)
  if (stack.spec.paused && candidate.kind === 'live')
    note(`${name} is paused, so nothing happens until spec.paused is false`)
  return stack
}

export async function runDelete(cluster: Cluster, names: readonly string[], options: DeleteFlags): Promise<void> {
  const candidates = await Promise.all([...new Set(names)].map((name) => findCandidate(cluster, name, options)))
  const risk = options.force ? ['What cannot be deleted stays in the cloud, owned by no stack.'] : []
  const effects = [...candidates.map(describeEffect), ...risk]
  if (options.yes) for (const effect of effects) note(effect)
  await confirm(cluster, options, [...effects, `Delete ${candidates.map(({ name }) => name).join(', ')}?`].join('\n'))
  const stacks: LiveStack[] = []
  for (const candidate of candidates) stacks.push(await startDelete(cluster, candidate, options))
  if (!options.wait) return
  const gone = options.force ? 'whatever-happens' : 'unless-it-fails'
  for (const stack of stacks) await waitWithProgress(cluster, stack, { gone })
  const abandoned = await abandonedInstead(cluster, candidates)
  if (abandoned.length > 0) throw new UserError(`the resources of ${abandoned.join(', ')} were abandoned; delete again`)
}
