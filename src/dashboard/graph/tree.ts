import type { ChangeView } from '../../cli/dashboard/session/plan-view.ts'
import type { ResourceNode } from '../../cli/dashboard/tasks/stack.ts'
import { parentPath } from '../../engine/model/path.ts'
import { toneOf } from '../parts/status.tsx'

/** The members of each nested stack or group, by its path. Those of the root have the empty path. */
export type Tree = ReadonlyMap<string, readonly ResourceNode[]>

export function treeOf(resources: readonly ResourceNode[]): Tree {
  const paths = new Set(resources.map(({ path }) => path))
  // Status may leave out the stack around a resource.
  return Map.groupBy(resources, ({ path }) => ancestorsOf(path).find((each) => paths.has(each)) ?? '')
}

/** Innermost first. */
export function ancestorsOf(path: string): string[] {
  const parent = parentPath(path)
  return parent === '' ? [] : [parent, ...ancestorsOf(parent)]
}

type Finding = 'failed' | 'working' | 'drift' | 'change' | 'loss'

export type Inside = ReadonlySet<Finding>

/** What each nested stack or group has among its members, at any depth. */
export function findingsInside(
  resources: readonly ResourceNode[],
  changes: readonly ChangeView[],
): Map<string, Inside> {
  const inside = new Map<string, Set<Finding>>()
  const add = (path: string, finding: Finding): void => {
    for (const ancestor of ancestorsOf(path))
      inside.set(ancestor, (inside.get(ancestor) ?? new Set<Finding>()).add(finding))
  }
  for (const { path, status, drift } of resources) {
    const tone = toneOf(status)
    if (tone === 'failed' || tone === 'working') add(path, tone)
    if (drift) add(path, 'drift')
  }
  for (const { path, losesData } of changes) add(path, losesData ? 'loss' : 'change')
  return inside
}
