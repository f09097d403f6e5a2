import { isAcyclic, runDag } from '../../runtime/dag.ts'
import type { Instance } from '../machine/instance.ts'
import { isJoined, splitKeys } from '../machine/requirements.ts'
import type { State } from '../state/state.ts'

type Order = 'users first' | 'users last'

/** Stands for "everything that uses this instance or a stack around it". */
const usersOf = (key: string): string => `users of ${key}`

function graphOf(
  state: State,
  chosen: ReadonlyMap<string, Instance>,
  order: Order,
  deleters: ReadonlyMap<Instance, Instance> = new Map(),
): Map<string, string[]> {
  const waitsFor = new Map<string, string[]>([...chosen.keys()].map((key) => [key, []]))
  const edge = (first: string, then: string): void => {
    for (const vertex of [first, then]) if (!waitsFor.has(vertex)) waitsFor.set(vertex, [])
    if (order === 'users first') waitsFor.get(then)?.push(first)
    else waitsFor.get(first)?.push(then)
  }
  // One vertex stands for all the keys of a joined item, so that the edges do not multiply with the members.
  const shared = new Map<
    string,
    { readonly all: string; but?: { readonly deleter: string; readonly vertex: string } }
  >()
  const vertexBefore = (keys: readonly string[]): string => {
    const vertex = `before ${waitsFor.size}`
    waitsFor.set(vertex, [])
    for (const key of keys) edge(vertex, usersOf(key))
    return vertex
  }
  const vertexOf = (text: string, deleter: string | undefined): string => {
    const known = shared.get(text) ?? { all: vertexBefore(splitKeys(text)) }
    shared.set(text, known)
    if (deleter === undefined || !text.includes(deleter)) return known.all
    known.but ??= { deleter, vertex: vertexBefore(splitKeys(text).filter((key) => key !== deleter)) }
    // Two links that each come before the other's deleter make a cycle in any case.
    return known.but.deleter === deleter ? known.but.vertex : known.all
  }
  const linked = new Set<Instance>()
  for (const instance of chosen.values()) {
    const deleter = deleters.get(instance)?.key
    edge(usersOf(instance.key), instance.key)
    if (chosen.has(instance.parent)) edge(instance.key, instance.parent)
    for (const item of instance.requires)
      if (item !== deleter) edge(instance.key, isJoined(item) ? vertexOf(item, deleter) : usersOf(item))
    if (deleter !== undefined) {
      edge(usersOf(instance.key), deleter)
      edge(deleter, instance.key)
    }
    for (let inner = instance, outer; !linked.has(inner) && (outer = state.byKey(inner.parent)); inner = outer) {
      linked.add(inner)
      edge(usersOf(outer.key), usersOf(inner.key))
    }
  }
  return waitsFor
}

/**
 * Visits instances with users before what they use and members before their stack, or the other way round. An instance
 * that the cloud deletes with another (its entry in `deleters`) comes just after that one instead, unless other dependencies rule that out.
 */
export function inOrder(
  state: State,
  instances: readonly Instance[],
  order: Order,
  work: (instance: Instance) => Promise<boolean>,
  deleters?: ReadonlyMap<Instance, Instance>,
): Promise<boolean> {
  const chosen = new Map(instances.map((instance) => [instance.key, instance]))
  const shortened = deleters?.size ? graphOf(state, chosen, order, deleters) : undefined
  return runDag(shortened && isAcyclic(shortened) ? shortened : graphOf(state, chosen, order), async (vertex) => {
    const instance = chosen.get(vertex)
    return instance ? work(instance) : true
  })
}
