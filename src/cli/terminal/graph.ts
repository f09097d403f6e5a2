import { nameOf } from '../../engine/model/path.ts'
import { parentOf } from '../../client/paths.ts'
import type { GraphNode } from '../../client/inspect/dependency-graph.ts'
import { oneLine } from './style.ts'

const FILLS = { failed: '#f8b4b4', working: '#fde68a', absent: '#e5e7eb' }
type Shade = keyof typeof FILLS

function shadeOf({ status }: GraphNode, live: boolean): Shade | undefined {
  if (status === undefined) return live ? 'absent' : undefined
  return status.endsWith('_FAILED') ? 'failed' : status.endsWith('_IN_PROGRESS') ? 'working' : undefined
}

interface Notation {
  readonly head: readonly string[]
  readonly foot: readonly string[]
  node(id: string, label: readonly string[], shade: Shade | undefined): string[]
  group(id: string, label: readonly string[], shade: Shade | undefined, members: readonly string[]): string[]
  edge(from: string, to: string): string
}

const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`)

/** Mermaid reads HTML and Markdown in a label, and `#34;` for any character. */
const mermaidLabel = (lines: readonly string[]): string =>
  `"${lines.map((line) => line.replaceAll(/[^\p{L}\p{N} :./_-]/gu, (c) => `#${c.codePointAt(0)};`)).join('<br>')}"`

const mermaidShade = (id: string, shade: Shade | undefined): string[] => (shade ? [`class ${id} ${shade}`] : [])

const MERMAID: Notation = {
  head: ['flowchart LR'],
  foot: indent(Object.entries(FILLS).map(([shade, fill]) => `classDef ${shade} fill:${fill},color:#000`)),
  node: (id, label, shade) => [`${id}[${mermaidLabel(label)}]`, ...mermaidShade(id, shade)],
  group: (id, label, shade, members) => [
    `subgraph ${id}[${mermaidLabel([label.join(' ')])}]`,
    ...indent(members),
    'end',
    ...mermaidShade(id, shade),
  ],
  edge: (from, to) => `${from} --> ${to}`,
}

function dotNode(id: string, label: readonly string[], shade: Shade | undefined): string {
  const text = label.map((line) => line.replaceAll(/["\\]/g, String.raw`\$&`).replaceAll('&', '&amp;')).join('\\n')
  return `${id} [label="${text}"${shade ? `, style=filled, fillcolor="${FILLS[shade]}"` : ''}]`
}

const DOT: Notation = {
  head: ['digraph stack {', '  rankdir=LR', '  node [shape=box]'],
  foot: ['}'],
  node: (id, label, shade) => [dotNode(id, label, shade)],
  // An edge cannot end at a cluster, so the nested stack is a node in its own cluster.
  group: (id, label, shade, members) => [
    `subgraph cluster_${id} {`,
    ...indent([dotNode(id, label, shade), ...members]),
    '}',
  ],
  edge: (from, to) => `${from} -> ${to}`,
}

/** An arrow leads from a resource to one that waits for it. In a `live` stack, one without a status is greyed. */
export function graphLines(nodes: readonly GraphNode[], format: 'mermaid' | 'dot', live: boolean): string[] {
  const notation = format === 'dot' ? DOT : MERMAID
  const ids = new Map(nodes.map(({ path }, index) => [path, `n${index}`]))
  const members = Map.groupBy(nodes, ({ path }) => (ids.has(parentOf(path)) ? parentOf(path) : ''))
  const draw = (parent: string): string[] =>
    (members.get(parent) ?? []).flatMap((node) => {
      const [id, shade] = [ids.get(node.path) ?? '', shadeOf(node, live)]
      const label = [nameOf(node.path), node.type, ...(shade && node.status ? [node.status] : [])].map(oneLine)
      return members.has(node.path)
        ? notation.group(id, label, shade, draw(node.path))
        : notation.node(id, label, shade)
    })
  const edges = nodes.flatMap(({ path, requires }) =>
    requires.flatMap((first) => ids.get(first) ?? []).map((from) => notation.edge(from, ids.get(path) ?? '')),
  )
  return [...notation.head, ...indent([...draw(''), ...edges]), ...notation.foot]
}
