import { nameOf } from '../../engine/model/path.ts'
import { parentOf } from '../../client/paths.ts'
import type { GraphNode } from '../../client/inspect/dependency-graph.ts'
import { oneLine } from './style.ts'

const FILLS = { failed: '#f8b4b4', working: '#fde68a', absent: '#e5e7eb' }
type Highlight = keyof typeof FILLS

function highlightOf({ status }: GraphNode, live: boolean): Highlight | undefined {
  if (status === undefined) return live ? 'absent' : undefined
  return status.endsWith('_FAILED') ? 'failed' : status.endsWith('_IN_PROGRESS') ? 'working' : undefined
}

interface Notation {
  readonly head: readonly string[]
  readonly foot: readonly string[]
  node(id: string, label: readonly string[], highlight: Highlight | undefined): string[]
  group(id: string, label: readonly string[], highlight: Highlight | undefined, members: readonly string[]): string[]
  edge(from: string, to: string): string
}

const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`)

/** Mermaid reads HTML and Markdown in a label, and `#34;` for any character. */
const mermaidLabel = (lines: readonly string[]): string =>
  `"${lines.map((line) => line.replaceAll(/[^\p{L}\p{N} :./_-]/gu, (c) => `#${c.codePointAt(0)};`)).join('<br>')}"`

const mermaidHighlight = (id: string, highlight: Highlight | undefined): string[] =>
  highlight ? [`class ${id} ${highlight}`] : []

const MERMAID: Notation = {
  head: ['flowchart LR'],
  foot: indent(Object.entries(FILLS).map(([highlight, fill]) => `classDef ${highlight} fill:${fill},color:#000`)),
  node: (id, label, highlight) => [`${id}[${mermaidLabel(label)}]`, ...mermaidHighlight(id, highlight)],
  group: (id, label, highlight, members) => [
    `subgraph ${id}[${mermaidLabel([label.join(' ')])}]`,
    ...indent(members),
    'end',
    ...mermaidHighlight(id, highlight),
  ],
  edge: (from, to) => `${from} --> ${to}`,
}

function dotNode(id: string, label: readonly string[], highlight: Highlight | undefined): string {
  const text = label.map((line) => line.replaceAll(/["\\]/g, String.raw`\$&`).replaceAll('&', '&amp;')).join('\\n')
  return `${id} [label="${text}"${highlight ? `, style=filled, fillcolor="${FILLS[highlight]}"` : ''}]`
}

const DOT: Notation = {
  head: ['digraph stack {', '  rankdir=LR', '  node [shape=box]'],
  foot: ['}'],
  node: (id, label, highlight) => [dotNode(id, label, highlight)],
  // In Graphviz an edge cannot end at a cluster, so the nested stack is also a node inside its cluster.
  group: (id, label, highlight, members) => [
    `subgraph cluster_${id} {`,
    ...indent([dotNode(id, label, highlight), ...members]),
    '}',
  ],
  edge: (from, to) => `${from} -> ${to}`,
}

/** An arrow leads from a resource to one that depends on it. In a `live` stack, a resource that does not exist is grey. */
export function graphLines(nodes: readonly GraphNode[], format: 'mermaid' | 'dot', live: boolean): string[] {
  const notation = format === 'dot' ? DOT : MERMAID
  const ids = new Map(nodes.map(({ path }, index) => [path, `n${index}`]))
  const members = Map.groupBy(nodes, ({ path }) => (ids.has(parentOf(path)) ? parentOf(path) : ''))
  const nodeLines = (parent: string): string[] =>
    (members.get(parent) ?? []).flatMap((node) => {
      const [id, highlight] = [ids.get(node.path) ?? '', highlightOf(node, live)]
      const label = [nameOf(node.path), node.type, ...(highlight && node.status ? [node.status] : [])].map(oneLine)
      return members.has(node.path)
        ? notation.group(id, label, highlight, nodeLines(node.path))
        : notation.node(id, label, highlight)
    })
  const edges = nodes.flatMap(({ path, requires }) =>
    requires.flatMap((dependency) => ids.get(dependency) ?? []).map((from) => notation.edge(from, ids.get(path) ?? '')),
  )
  return [...notation.head, ...indent([...nodeLines(''), ...edges]), ...notation.foot]
}
