import { drain } from './drain.ts'
import type { Instance } from './instance.ts'
import type { State } from './state.ts'

/** Stands for "everything that uses this instance or a stack around it". */
const usersOf = (key: string): string => `users of ${key}`

/** Visits instances with users before what they use and members before their stack, or the other way round. */
export function inOrder(
  state: State,
  instances: readonly Instance[],
  order: 'users first' | 'users last',
  work: (instance: Instance) => Promise<boolean>,
): Promise<boolean> {
  const chosen = new Map(instances.map((instance) => [instance.key, instance]))
  const waitsFor = new Map<string, string[]>([...chosen.keys()].map((key) => [key, []]))
  const edge = (first: string, then: string): void => {
    for (const vertex of [first, then]) if (!waitsFor.has(vertex)) waitsFor.set(vertex, [])
    if (order === 'users first') waitsFor.get(then)?.push(first)
    else waitsFor.get(first)?.push(then)
  }
  const linked = new Set<Instance>()
  for (const instance of instances) {
    edge(usersOf(instance.key), instance.key)
    if (chosen.has(instance.parent)) edge(instance.key, instance.parent)
    for (const key of instance.requires) edge(instance.key, usersOf(key))
    for (let inner = instance, outer; !linked.has(inner) && (outer = state.byKey(inner.parent)); inner = outer) {
      linked.add(inner)
      edge(usersOf(outer.key), usersOf(inner.key))
    }
  }
  return drain(waitsFor, async (vertex) => {
    const instance = chosen.get(vertex)
    return instance ? work(instance) : true
  })
}
