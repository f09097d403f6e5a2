/**
 * For each resource, the resources that it depends on. The flag is false where an undecided condition may remove the
 * edge.
 */
export type DependencyEdges = ReadonlyMap<string, Map<string, boolean>>

/**
 * Removes edges until no cycle is left. A cycle of certain edges is passed to `onCycle` as `[a, b, a]`. A cycle with an
 * uncertain edge may never exist, so it only loses that edge.
 */
export function breakCycles(dependencies: DependencyEdges, onCycle: (cycle: string[]) => void): void {
  const uncertain = [...dependencies].flatMap(([from, edges]) =>
    [...edges].filter(([, certain]) => !certain).map(([to]) => [from, to] as const),
  )
  if (uncertain.length === 0) {
    removeBackEdges(dependencies, onCycle)
    return
  }
  const cyclic = unsortable(dependencies)
  for (const [from, to] of uncertain) if (cyclic.has(from) && cyclic.has(to)) dependencies.get(from)?.delete(to)
  removeBackEdges(dependencies, onCycle)
}

/** The resources that are in a cycle or need one that is. */
function unsortable(dependencies: DependencyEdges): Set<string> {
  const waiting = new Map([...dependencies].map(([name, edges]) => [name, edges.size]))
  const dependents = Map.groupBy(
    [...dependencies].flatMap(([from, edges]) => [...edges.keys()].map((to) => ({ from, to }))),
    ({ to }) => to,
  )
  const ready = [...waiting].filter(([, count]) => count === 0).map(([name]) => name)
  for (const name of ready) {
    waiting.delete(name)
    for (const { from } of dependents.get(name) ?? []) {
      const left = (waiting.get(from) ?? 0) - 1
      waiting.set(from, left)
      if (left === 0) ready.push(from)
    }
  }
  return new Set(waiting.keys())
}

/** Depth first with its own stack, since a chain can be as long as the stack has resources. */
function removeBackEdges(dependencies: DependencyEdges, onCycle: (cycle: string[]) => void): void {
  const state = new Map<string, 'open' | 'done'>()
  const path: { name: string; rest: Iterator<string, undefined> }[] = []
  const enter = (name: string): void => {
    state.set(name, 'open')
    path.push({ name, rest: (dependencies.get(name) ?? new Map<string, boolean>()).keys() })
  }
  for (const start of dependencies.keys()) {
    if (!state.has(start)) enter(start)
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.rest.next().value
      if (next === undefined) {
        state.set(top.name, 'done')
        path.pop()
      } else if (state.get(next) === 'open') {
        const names = path.map(({ name }) => name)
        dependencies.get(top.name)?.delete(next)
        onCycle([...names.slice(names.indexOf(next)), next])
      } else if (!state.has(next)) enter(next)
    }
  }
}
