import { nameOf } from '../../engine/model/path.ts'
import type { ResourceRow } from '../../engine/model/stack-status.ts'
import { failedLeaves, lineage } from '../../client/paths.ts'
import { hang, pad, widest } from './layout.ts'
import { widthOf } from './measure.ts'
import { oneLine, paint, statusStyle } from './style.ts'

interface Branch {
  readonly row: ResourceRow
  readonly label: string
  /** What continues the tree on the lines under it. */
  readonly rail: string
}

export function treeLines(root: ResourceRow, resources: readonly ResourceRow[], width: number): string[] {
  const paths = new Set(resources.map(({ path }) => path))
  // Status may have left out the stack that a resource is in.
  const members = Map.groupBy(resources, ({ path }) => lineage(path).findLast((p) => p !== path && paths.has(p)) ?? '')
  const grow = (parent: string, rail: string): Branch[] =>
    (members.get(parent) ?? []).flatMap((row, index, { length }) => {
      const [twig, onward] = index === length - 1 ? ['└─ ', '   '] : ['├─ ', '│  ']
      const steps = row.path.slice(parent === '' ? 0 : parent.length + 1).split('/')
      const label = rail + twig + oneLine(steps.map(nameOf).join('/'))
      return [{ row, label, rail: rail + onward }, ...grow(row.path, rail + onward)]
    })
  const branches = [{ row: root, label: root.path, rail: '' }, ...grow('', '')]
  const labels = Math.min(widest(branches.map(({ label }) => label)), width / 2)
  const statuses = widest(branches.map(({ row }) => row.status))
  const culprits = new Set(failedLeaves(resources))
  return branches.flatMap(({ row, label, rail }) => {
    const line = `${pad(label, labels)}  ${paint(statusStyle(row.status), row.status)}`
    const full = row.type ? `${pad(line, labels + 2 + statuses)}  ${paint('dim', oneLine(row.type))}` : line
    const reason = culprits.has(row) || row.status.endsWith('_IN_PROGRESS') ? row.reason : undefined
    const fits = widthOf(full) <= width
    const below = [...(fits ? [] : [row.type]), ...(reason ? [reason] : [])]
    const under = below.flatMap((text) => hang('', text, width - widthOf(rail) - 2))
    return [fits ? full : line, ...under.map((text) => `${rail}  ${paint('dim', text)}`)]
  })
}
