import { isWithin } from '../../engine/model/path.ts'
import { keyOf } from '../../kube/objects.ts'
import { listAbandoned } from '../cluster/abandoned.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { condition, UNSEEN } from '../cluster/phase.ts'
import { parentOf } from '../paths.ts'
import { driftOf } from './drift.ts'

export interface ListOptions {
  readonly allNamespaces?: boolean
  /** A label selector. */
  readonly selector?: string
  readonly nested?: boolean
}

export interface StackRow {
  readonly namespace: string
  readonly name: string
  readonly parent?: string
  readonly id?: string
  readonly status?: string
  /** The reason of the Ready condition, `Unseen` or `Abandoned`. */
  readonly state?: string
  readonly progress?: string
  readonly created?: string
  /** When the stack's last operation began or ended. */
  readonly updated?: string
  /** How many resources differ from the template. Absent until the first comparison. */
  readonly drifted?: number
}

/** Live stacks, then abandoned ones. `notes` says why some nested stacks may be missing. */
export async function listStacks(
  cluster: Cluster,
  { allNamespaces, selector, nested }: ListOptions,
): Promise<{ readonly rows: readonly StackRow[]; readonly notes: ReadonlySet<string> }> {
  const notes = new Set<string>()
  const stacks = await cluster.list(allNamespaces, selector)
  const groups = stacks.map(async (stack) => [rowOf(stack), ...(nested ? await nestedRows(cluster, stack, notes) : [])])
  const live = (await Promise.all(groups)).flat()
  // The state Secrets have none of their HeatStack's labels, so a selector never matches an abandoned stack.
  if (selector) return { rows: live, notes }
  const liveKeys = new Set(live.map(keyOf))
  const abandoned = ((await listAbandoned(cluster.client, allNamespaces ? undefined : cluster.namespace)) ?? [])
    .filter((stack) => !liveKeys.has(keyOf(stack)))
    .map(({ namespace, name, created }) => ({ namespace, name, created, state: 'Abandoned' }))
  return { rows: [...live, ...abandoned], notes }
}

export function rowOf({ metadata: { namespace, name, creationTimestamp: created }, status }: LiveStack): StackRow {
  const { stackId: id, stackStatus, progress } = status
  const state = (condition(status, 'Ready') ?? UNSEEN).reason
  const updated = status.events?.findLast(({ path }) => path === undefined)?.time
  const drifted = condition(status, 'Drifted') && (status.drift?.length ?? 0) + (status.omitted?.drift ?? 0)
  return { namespace, name, id, status: stackStatus, state, progress, created, updated, drifted }
}

async function nestedRows(cluster: Cluster, stack: LiveStack, notes: Set<string>): Promise<StackRow[]> {
  const { namespace, name } = stack.metadata
  const { readStackDetails } = await import('./stack-details.ts')
  const details = await readStackDetails(cluster, stack)
  const { resources, state, whyNoState } = details
  const drift = condition(stack.status, 'Drifted') && driftOf(details)
  if (whyNoState) notes.add(whyNoState)
  const parents = new Set(resources.map(({ path }) => parentOf(path)))
  return resources
    .filter(({ path }) => parents.has(path) || state?.resource(path)?.kind === 'composite')
    .map(({ path, status, physicalId }) => {
      const full = `${name}/${path}`
      const drifted = drift?.filter((row) => isWithin(row.path, path)).length
      return { namespace, name: full, parent: parentOf(full), id: physicalId, status, drifted }
    })
}
