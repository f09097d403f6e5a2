import type { StaticGraph } from '../../engine/index.ts'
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

function mayHaveUnstarted(details: StackDetails): boolean {
  return phaseOf(details) !== 'ready' && missingMeansUnstarted(details)
}

function unstarted(details: StackDetails, staticGraph: StaticGraph | undefined): TreeRow[] {
  if (!mayHaveUnstarted(details)) return []
  const known = new Set(details.resources.map(({ path }) => path))
  // A scaling group names its members itself, so those of the static graph are only samples.
  const scaling = details.resources.filter(({ type }) => /(AutoScaling|Instance)Group$/.test(type))
  return (staticGraph?.resources ?? [])
    .filter(({ path }) => !known.has(path) && !scaling.some((group) => path.startsWith(`${group.path}/`)))
    .map(({ path, type }) => ({ path, type, status: NOT_STARTED }))
}

/** The resources that exist, with their drift, and those that the spec asks for and no operation has reached. */
export function resourceTree(details: StackDetails, staticGraph?: StaticGraph): TreeRow[] {
  const drift = new Map(driftOf(details).map(({ path, kind }) => [path, kind]))
  const existing = details.resources.map((row) => ({ ...row, drift: drift.get(row.path) }))
  return [...existing, ...unstarted(details, staticGraph)].toSorted(byPath)
}

/** Reads the spec's templates only if a resource may be missing, because loading them is slow. */
export async function readResourceTree(cluster: Cluster, details: StackDetails): Promise<TreeRow[]> {
  if (!mayHaveUnstarted(details)) return resourceTree(details)
  const { readStaticGraph } = await import('./static-graph.ts')
  return resourceTree(details, (await readStaticGraph(cluster, details)).staticGraph)
}
