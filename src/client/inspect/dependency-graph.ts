import type { State } from '../../engine/state/state.ts'
import type { ResourceRow } from '../../engine/model/stack-status.ts'
import { byPath, parentOf } from '../paths.ts'
import type { StackDetails } from './stack-details.ts'
import type { StaticGraph } from './static-graph.ts'

export interface GraphNode extends Pick<ResourceRow, 'path' | 'type'> {
  /** Absent for one that does not exist. */
  readonly status?: string
  /** Paths of siblings. */
  readonly requires: readonly string[]
}

/** Both paths are as the rows show them. */
function storedRequirements(state: State, path: string): string[] {
  const keys = state.at(state.secrets.realPath(path)).at(-1)?.requires ?? []
  return keys.flatMap((key) => state.byKey(key) ?? []).map((other) => state.secrets.mask({ path: other.path }).path)
}

/** What exists, with the implicit dependencies that state knows, and what the blueprint adds to it. */
export function dependencyGraph(
  { resources, state }: Pick<StackDetails, 'resources' | 'state'>,
  staticGraph?: StaticGraph,
): GraphNode[] {
  const nodes = new Map<string, GraphNode>()
  for (const { path, type, requires } of staticGraph?.resources ?? []) nodes.set(path, { path, type, requires })
  for (const { path, type, status } of resources) {
    const stored = state ? storedRequirements(state, path) : []
    const siblings = stored.filter((other) => other !== path && parentOf(other) === parentOf(path))
    nodes.set(path, { path, type, status, requires: [...new Set([...siblings, ...(nodes.get(path)?.requires ?? [])])] })
  }
  return [...nodes.values()].toSorted(byPath)
}
