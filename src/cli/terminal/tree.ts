import { nameOf } from '../../engine/model/path.ts'
import type { ResourceRow } from '../../engine/model/stack-status.ts'
import { failedLeaves, ancestorsAndSelf } from '../../client/paths.ts'
import { hangingIndent, pad, widest } from './layout.ts'
import { widthOf } from './measure.ts'
import { oneLine, colorize, statusStyle } from './style.ts'

interface TreeLine {
  readonly row: ResourceRow
  readonly label: string
  /** The vertical lines to put before each line under it. */
  readonly prefix: string
}

export function treeLines(root: ResourceRow, resources: readonly ResourceRow[], width: number): string[] {
  const paths = new Set(resources.map(({ path }) => path))
  // Status may have left out the stack that a resource is in.
  const members = Map.groupBy(
    resources,
    ({ path }) => ancestorsAndSelf(path).findLast((p) => p !== path && paths.has(p)) ?? '',
  )
  const linesUnder = (parent: string, prefix: string): TreeLine[] =>
    (members.get(parent) ?? []).flatMap((row, index, { length }) => {
      const [connector, continuation] = index === length - 1 ? ['└─ ', '   '] : ['├─ ', '│  ']
      const steps = row.path.slice(parent === '' ? 0 : parent.length + 1).split('/')
      const label = prefix + connector + oneLine(steps.map(nameOf).join('/'))
      return [{ row, label, prefix: prefix + continuation }, ...linesUnder(row.path, prefix + continuation)]
    })
  const lines = [{ row: root, label: root.path, prefix: '' }, ...linesUnder('', '')]
  const labels = Math.min(widest(lines.map(({ label }) => label)), width / 2)
  const statuses = widest(lines.map(({ row }) => row.status))
  const rootCauses = new Set(failedLeaves(resources))
  return lines.flatMap(({ row, label, prefix }) => {
    const line = `${pad(label, labels)}  ${colorize(statusStyle(row.status), row.status)}`
    const full = row.type ? `${pad(line, labels + 2 + statuses)}  ${colorize('dim', oneLine(row.type))}` : line
    const reason = rootCauses.has(row) || row.status.endsWith('_IN_PROGRESS') ? row.reason : undefined
    const fits = widthOf(full) <= width
    const below = [...(fits ? [] : [row.type]), ...(reason ? [reason] : [])]
    const under = below.flatMap((text) => hangingIndent('', text, width - widthOf(prefix) - 2))
    return [fits ? full : line, ...under.map((text) => `${prefix}  ${colorize('dim', text)}`)]
  })
}
