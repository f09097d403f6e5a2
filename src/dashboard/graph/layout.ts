import { graphlib, layout as dagre } from '@dagrejs/dagre'
import type { Rectangle } from '../parts/viewport.ts'
import type { Tree } from './tree.ts'

const NODE = { width: 184, height: 46 }
const FRAME = { top: 54, side: 12 }
const GAP = { across: 16, down: 30 }
/** dagre's time grows faster than the graph, and it recurses along each chain. */
const MOST_FOR_DAGRE = 400
const MOST_COLUMNS = 4

interface Point {
  readonly x: number
  readonly y: number
}

export interface Box extends Rectangle {
  readonly path: string
  /** It is a frame around its members. */
  readonly open: boolean
}

/** From a resource to one that depends on it. */
export interface Edge {
  readonly from: string
  readonly to: string
  readonly points: readonly Point[]
}

export interface Layout {
  readonly width: number
  readonly height: number
  /** A frame comes before its members. */
  readonly boxes: readonly Box[]
  readonly edges: readonly Edge[]
}

interface Item {
  readonly path: string
  readonly requires: readonly string[]
  readonly width: number
  readonly height: number
}

function withDagre(items: readonly Item[]): Layout {
  const graph = new graphlib.Graph().setGraph({ nodesep: GAP.across, ranksep: GAP.down, edgesep: 8 })
  // A resource may be named like a property of every object.
  const ids = new Map(items.map(({ path }, index) => [path, `n${index}`]))
  const idOf = (path: string): string => ids.get(path) ?? ''
  const nodes = items.map(({ path, width, height }) => ({ path, width, height, x: 0, y: 0 }))
  const edges = items.flatMap(({ path: to, requires }) => requires.map((from) => ({ from, to, points: [] as Point[] })))
  for (const node of nodes) graph.setNode(idOf(node.path), node)
  for (const edge of edges) graph.setEdge(idOf(edge.from), idOf(edge.to), edge)
  dagre(graph)
  const boxes = nodes.map(({ path, x, y, width, height }) => ({
    path,
    x: x - width / 2,
    y: y - height / 2,
    width,
    height,
    open: false,
  }))
  const right = [...boxes.map(({ x, width }) => x + width), ...edges.flatMap(({ points }) => points.map(({ x }) => x))]
  return { width: Math.max(...right), height: Math.max(...boxes.map(({ y, height }) => y + height)), boxes, edges }
}

/** Each layer depends only on earlier ones. What is left in a cycle comes last. */
function layersOf(items: readonly Item[]): Item[][] {
  const waiting = new Map(items.map((item) => [item, item.requires.length]))
  const dependents = Map.groupBy(
    items.flatMap((item) => item.requires.map((path) => ({ path, item }))),
    ({ path }) => path,
  )
  const release = ({ item }: { item: Item }): Item[] => {
    waiting.set(item, (waiting.get(item) ?? 0) - 1)
    return waiting.get(item) === 0 ? [item] : []
  }
  const layers = [items.filter(({ requires }) => requires.length === 0)]
  for (const layer of layers) {
    const next = layer.flatMap(({ path }) => dependents.get(path) ?? []).flatMap(release)
    if (next.length > 0) layers.push(next)
  }
  return [...layers, items.filter((item) => waiting.get(item) !== 0)]
}

/** For members that do not depend on each other, and for graphs that are too large for dagre. */
function inRows(items: readonly Item[]): Layout {
  const columns = Math.min(MOST_COLUMNS, Math.ceil(Math.sqrt(items.length)))
  const gap = items.some(({ requires }) => requires.length > 0) ? GAP.down : GAP.across
  const boxes = new Map<string, Box>()
  let [width, y] = [0, 0]
  for (const layer of layersOf(items)) {
    for (let start = 0; start < layer.length; start += columns) {
      const row = layer.slice(start, start + columns)
      let x = 0
      for (const item of row) {
        boxes.set(item.path, { path: item.path, x, y, width: item.width, height: item.height, open: false })
        x += item.width + GAP.across
      }
      width = Math.max(width, x - GAP.across)
      y += Math.max(...row.map(({ height }) => height)) + gap
    }
  }
  const edges = items.flatMap(({ path: to, requires }) =>
    requires.flatMap((from) => {
      const [a, b] = [boxes.get(from), boxes.get(to)]
      return a && b
        ? {
            from,
            to,
            points: [
              { x: a.x + a.width / 2, y: a.y + a.height },
              { x: b.x + b.width / 2, y: b.y },
            ],
          }
        : []
    }),
  )
  return { width, height: Math.max(0, y - gap), boxes: [...boxes.values()], edges }
}

function moved({ boxes, edges }: Layout, dx: number, dy: number): Pick<Layout, 'boxes' | 'edges'> {
  const move = <T extends Point>(point: T): T => ({ ...point, x: point.x + dx, y: point.y + dy })
  return { boxes: boxes.map(move), edges: edges.map((edge) => ({ ...edge, points: edge.points.map(move) })) }
}

function place(items: readonly Item[]): Layout {
  const linked = new Set(items.flatMap(({ path, requires }) => (requires.length > 0 ? [path, ...requires] : [])))
  const size = items.reduce((sum, { requires }) => sum + requires.length, linked.size)
  if (size === 0 || size > MOST_FOR_DAGRE) return inRows(items)
  if (items.length - linked.size <= 2) return withDagre(items)
  const [top, rest] = [
    withDagre(items.filter(({ path }) => linked.has(path))),
    inRows(items.filter(({ path }) => !linked.has(path))),
  ]
  const below = moved(rest, 0, top.height + GAP.down)
  return {
    width: Math.max(top.width, rest.width),
    height: top.height + GAP.down + rest.height,
    boxes: [...top.boxes, ...below.boxes],
    edges: top.edges,
  }
}

/** Resources depend only on their siblings, so each open stack is laid out alone, and is one box in the stack around it. */
export function layOut(tree: Tree, isOpen: (path: string) => boolean, parent = ''): Layout {
  const members = tree.get(parent) ?? []
  const siblings = new Set(members.map(({ path }) => path))
  const inner = new Map(
    members.filter(({ path }) => tree.has(path) && isOpen(path)).map(({ path }) => [path, layOut(tree, isOpen, path)]),
  )
  const level = place(
    members.map(({ path, requires = [] }) => {
      const content = inner.get(path)
      const size = content
        ? { width: content.width + 2 * FRAME.side, height: content.height + FRAME.top + FRAME.side }
        : NODE
      return { path, requires: requires.filter((each) => siblings.has(each)), ...size }
    }),
  )
  const parts = level.boxes.map((box) => {
    const content = inner.get(box.path)
    const { boxes = [], edges = [] } = content ? moved(content, box.x + FRAME.side, box.y + FRAME.top) : {}
    return { boxes: [{ ...box, open: content !== undefined }, ...boxes], edges }
  })
  return {
    ...level,
    boxes: parts.flatMap(({ boxes }) => boxes),
    edges: [...level.edges, ...parts.flatMap(({ edges }) => edges)],
  }
}

/** An SVG path that is smoothed between the points. */
export function curveOf({ points }: Edge): string {
  return points
    .map(({ x, y }, index) => {
      const next = points[index + 1]
      if (index === 0 || !next) return `${index === 0 ? 'M' : 'L'}${x},${y}`
      return index === points.length - 2
        ? `Q${x},${y} ${next.x},${next.y}`
        : `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}`
    })
    .slice(0, points.length > 2 ? -1 : undefined)
    .join('')
}
