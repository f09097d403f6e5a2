import type { StaticGraph } from '../../engine/index.ts'
import type { ResourceRow } from '../../engine/model/stack-status.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { phaseOf } from '../cluster/phase.ts'
import { byPath } from '../paths.ts'
import type { StackDetails } from './stack-details.ts'

export interface GraphNode extends Pick<ResourceRow, 'path' | 'type'> {
  /** Absent for a resource that does not exist. */
  readonly status?: string
  /** Paths of resources in the same stack or nested stack. */
  readonly requires: readonly string[]
}

/** The resources that exist, with the implicit dependencies that state knows, and those that the static graph adds. */
export function dependencyGraph(
  { resources, state }: Pick<StackDetails, 'resources' | 'state'>,
  staticGraph?: StaticGraph,
): GraphNode[] {
  const stored = state?.dependencies()
  const nodes = new Map<string, GraphNode>()
  for (const { path, type, requires } of staticGraph?.resources ?? []) nodes.set(path, { path, type, requires })
  for (const { path, type, status } of resources) {
    const requires = new Set([...(stored?.get(path)?.requires ?? []), ...(nodes.get(path)?.requires ?? [])])
    nodes.set(path, { path, type, status, requires: [...requires] })
  }
  return [...nodes.values()].toSorted(byPath)
}

/** Reads the spec's templates only if state may lack some resources, because loading them is slow. */
export async function readDependencyGraph(cluster: Cluster, details: StackDetails): Promise<GraphNode[]> {
  if (details.state && phaseOf(details) === 'ready') return dependencyGraph(details)
  const { readStaticGraph } = await import('./static-graph.ts')
  return dependencyGraph(details, (await readStaticGraph(cluster, details)).staticGraph)
}
