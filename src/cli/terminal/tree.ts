import { NOT_STARTED, type TreeRow } from '../../client/inspect/resource-tree.ts'
import { ancestorsAndSelf, depthOf, failedLeaves } from '../../client/paths.ts'
import { nameOf } from '../../engine/model/path.ts'
import { hangingIndent, pad, widest } from './layout.ts'
import { widthOf } from './measure.ts'
import { oneLine, colorize, statusStyle } from './style.ts'

const GROUP_TYPE = /^(OS::Heat|AWS::AutoScaling)::\w*(Group|Chain|Deployments)$/
/** Fewer healthy members than this are listed beside a failed one, since a summary would save nothing. */
const FEWEST_SUMMARISED = 3

interface TreeNode {
  readonly row: TreeRow
  readonly name: string
  readonly members: readonly TreeNode[]
  /** All resources under it. */
  readonly inside: readonly TreeRow[]
}

interface TreeLine {
  readonly row: TreeRow
  readonly label: string
  /** The vertical lines to put before each line under it. */
  readonly prefix: string
  /** What is said of the resources that it hides. */
  readonly summary?: string
}

export interface TreeOptions {
  readonly fold?: boolean
  readonly depth?: number
}

const isHealthy = ({ status, drift }: TreeRow): boolean => status.endsWith('_COMPLETE') && drift === undefined
const isAllHealthy = ({ row, inside }: TreeNode): boolean => isHealthy(row) && inside.every(isHealthy)

function nodesOf(resources: readonly TreeRow[]): TreeNode[] {
  const paths = new Set(resources.map(({ path }) => path))
  // Status may have left out the stack that a resource is in.
  const byParent = Map.groupBy(
    resources,
    ({ path }) => ancestorsAndSelf(path).findLast((p) => p !== path && paths.has(p)) ?? '',
  )
  const under = (parent: string): TreeNode[] =>
    (byParent.get(parent) ?? []).map((row) => {
      const steps = row.path.slice(parent === '' ? 0 : parent.length + 1).split('/')
      const members = under(row.path)
      const inside = members.flatMap((member) => [member.row, ...member.inside])
      return { row, name: oneLine(steps.map(nameOf).join('/')), members, inside }
    })
  return under('')
}

/** In a group that has a problem, one line stands for the healthy members. */
function withHealthySummarised({ row, members }: TreeNode): readonly TreeNode[] {
  const { healthy = [], others = [] } = Object.groupBy(members, (each) => (isAllHealthy(each) ? 'healthy' : 'others'))
  const [first] = healthy
  if (!GROUP_TYPE.test(row.type) || !first || healthy.length < FEWEST_SUMMARISED) return members
  const status = healthy.every((each) => each.row.status === first.row.status) ? first.row.status : 'COMPLETE'
  return [...others, { row: { ...first.row, status }, name: `${healthy.length} more`, members: [], inside: [] }]
}

function summaryOf({ inside }: TreeNode): string {
  const drifted = inside.filter(({ drift }) => drift !== undefined).length
  return `${inside.length} inside${drifted > 0 ? `, ${drifted} drifted` : ''}`
}

function layOut(resources: readonly TreeRow[], { fold = false, depth = Infinity }: TreeOptions): TreeLine[] {
  const hasProblem = !resources.every(isHealthy)
  const isFolded = (node: TreeNode): boolean => {
    if (depthOf(node.row.path) >= depth) return true
    const isUnstarted = node.row.status === NOT_STARTED
    return fold && (isUnstarted || (isAllHealthy(node) && (hasProblem || GROUP_TYPE.test(node.row.type))))
  }
  const linesOf = (nodes: readonly TreeNode[], outer: string): TreeLine[] =>
    nodes.flatMap((node, index) => {
      const [connector, continuation] = index === nodes.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  ']
      const line = { row: node.row, label: outer + connector + node.name, prefix: outer + continuation }
      if (node.members.length > 0 && isFolded(node)) return [{ ...line, summary: summaryOf(node) }]
      return [line, ...linesOf(fold ? withHealthySummarised(node) : node.members, line.prefix)]
    })
  return linesOf(nodesOf(resources), '')
}

export function treeLines(
  root: TreeRow,
  resources: readonly TreeRow[],
  width: number,
  options: TreeOptions = {},
): string[] {
  const lines: TreeLine[] = [{ row: root, label: root.path, prefix: '' }, ...layOut(resources, options)]
  const labels = Math.min(widest(lines.map(({ label }) => label)), width / 2)
  const statuses = widest(lines.map(({ row }) => row.status))
  const rootCauses = new Set<TreeRow>(failedLeaves(resources))
  return lines.flatMap(({ row, label, prefix, summary }) => {
    const type = oneLine(summary === undefined ? row.type : `${row.type} (${summary})`)
    const drift = row.drift === undefined ? '' : `  ${colorize('yellow', `drifted: ${oneLine(row.drift)}`)}`
    const line = `${pad(label, labels)}  ${colorize(statusStyle(row.status), row.status)}`
    const full = type ? `${pad(line, labels + 2 + statuses)}  ${colorize('dim', type)}${drift}` : line
    const hasReason = rootCauses.has(row) || row.status.endsWith('_IN_PROGRESS') || (summary && !isHealthy(row))
    const fits = widthOf(full) <= width
    const below = [...(fits ? [] : [type]), ...(hasReason && row.reason ? [row.reason] : [])]
    const under = below.flatMap((text) => hangingIndent('', text, width - widthOf(prefix) - 2))
    return [fits ? full : line + drift, ...under.map((text) => `${prefix}  ${colorize('dim', text)}`)]
  })
}
