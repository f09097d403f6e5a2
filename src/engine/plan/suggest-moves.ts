import { isKnown, type TermDict } from '../../hot/value/value.ts'
import type { ResourceNode } from '../graph/graph.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { formatMoveEntry } from '../model/moves.ts'
import { nameOf, parentPath } from '../model/path.ts'
import type { PlannedChange } from '../model/stack-status.ts'
import { differences } from '../resource/compare-terms.ts'
import type { State } from '../state/state.ts'

type Wanted = ReadonlyMap<string, { readonly type: string; readonly properties: TermDict }>

/** Comparing every deleted resource of a type with every new one takes too long past this many pairs. */
const MOST_PAIRS = 250_000

function sharedEnding(a: string, b: string): number {
  const [first, second] = [a.split('/').toReversed(), b.split('/').toReversed()]
  const differing = first.findIndex((name, index) => name !== second[index])
  return differing < 0 ? first.length : differing
}

/** Undefined if the object could not serve at the new path. The lower it is, the more alike they are. */
function distance(old: Instance, { path, type }: ResourceNode, properties: TermDict): number | undefined {
  const changed = differences(old.properties, properties).filter((name) => isKnown(properties.get(name) ?? null))
  if (changed.some((name) => !(type.properties[name]?.spec.updatable ?? type.open))) return undefined
  return changed.length * 100 - sharedEnding(old.path, path)
}

/** The only best of the candidates, since a guess between equals could put data in the wrong place. */
function nearest<T>(candidates: readonly T[], measure: (candidate: T) => number | undefined): T | undefined {
  const measured = candidates.map((candidate) => ({ candidate, far: measure(candidate) ?? Infinity }))
  const least = measured.reduce((low, { far }) => Math.min(low, far), Infinity)
  const best = measured.filter(({ far }) => far === least)
  return least < Infinity && best.length === 1 ? best[0]?.candidate : undefined
}

/** If a whole nested stack was renamed, one entry moves all of it and keeps its name and id too. */
function widened(
  state: State,
  nodes: ReadonlyMap<string, ResourceNode>,
  from: string,
  to: string,
): { from: string; to: string } {
  const [oldOuter, newOuter] = [parentPath(from), parentPath(to)]
  const node = nodes.get(newOuter)
  const isRenamed =
    nameOf(from) === nameOf(to) &&
    node?.placeholder &&
    !nodes.has(oldOuter) &&
    state.at(oldOuter).at(-1)?.type === node.type.name
  return isRenamed ? widened(state, nodes, oldOuter, newOuter) : { from, to }
}

/** Gives each delete whose like is created elsewhere the entry of `spec.moved` that would keep the resource. */
export function withSuggestedMoves(
  state: State,
  nodes: ReadonlyMap<string, ResourceNode>,
  wanted: Wanted,
  changes: readonly PlannedChange[],
): PlannedChange[] {
  const created = changes.flatMap(({ path, action }) => (action === 'Create' ? (nodes.get(path) ?? []) : []))
  const deleted = changes.flatMap(({ path, action }) =>
    action === 'Delete' && !nodes.has(path) ? (state.at(path).findLast(isReady) ?? []) : [],
  )
  const createdByType = Map.groupBy(created, ({ type }) => type.name)
  const measure = (old: Instance, node: ResourceNode): number | undefined =>
    distance(old, node, wanted.get(node.path)?.properties ?? new Map())
  const entries = new Map<string, { from: string; to: string }>()
  for (const [type, olds] of Map.groupBy(deleted, (each) => each.type)) {
    const news = createdByType.get(type) ?? []
    for (const old of olds.length * news.length <= MOST_PAIRS ? olds : []) {
      const node = nearest(news, (each) => measure(old, each))
      if (node && nearest(olds, (each) => measure(each, node)) === old)
        entries.set(old.path, widened(state, nodes, old.path, node.path))
    }
  }
  return changes.map((change) => {
    const moved = change.action === 'Delete' ? entries.get(change.path) : undefined
    return moved
      ? { ...change, moved, reason: `${change.reason}; to keep it, add ${formatMoveEntry(moved)} to spec.moved` }
      : change
  })
}
