import type { ResourceRow } from '../../engine/model/stack-status.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { phaseOf } from '../cluster/phase.ts'
import { byPath } from '../paths.ts'
import { driftOf } from './drift.ts'
import type { StackDetails } from './stack-details.ts'

export const NOT_STARTED = 'NOT_STARTED'

export interface TreeRow extends ResourceRow {
  /** The kind of its drift, if it has any. */
  readonly drift?: string
}

/** After a rollback or during a delete, and if status omits resources, a missing resource may well have been started. */
function missingMeansUnstarted({ metadata, status, state }: StackDetails): boolean {
  const wasUndone = metadata.deletionTimestamp !== undefined || status.stackStatus?.startsWith('ROLLBACK') === true
  return !wasUndone && (state !== undefined || !status.omitted?.resources)
}

async function unstarted(cluster: Cluster, details: StackDetails): Promise<TreeRow[]> {
  if (phaseOf(details) === 'ready' || !missingMeansUnstarted(details)) return []
  const { staticGraph } = await (await import('./static-graph.ts')).readStaticGraph(cluster, details)
  const known = new Set(details.resources.map(({ path }) => path))
  // A scaling group names its members itself, so those of the static graph are only samples.
  const scaling = details.resources.filter(({ type }) => /(AutoScaling|Instance)Group$/.test(type))
  return (staticGraph?.resources ?? [])
    .filter(({ path }) => !known.has(path) && !scaling.some((group) => path.startsWith(`${group.path}/`)))
    .map(({ path, type }) => ({ path, type, status: NOT_STARTED }))
}

/** The resources that exist, with their drift, and those that the spec asks for and no operation has reached. */
export async function readResourceTree(cluster: Cluster, details: StackDetails): Promise<TreeRow[]> {
  const drift = new Map(driftOf(details).map(({ path, kind }) => [path, kind]))
  const existing = details.resources.map((row) => ({ ...row, drift: drift.get(row.path) }))
  return [...existing, ...(await unstarted(cluster, details))].toSorted(byPath)
}
