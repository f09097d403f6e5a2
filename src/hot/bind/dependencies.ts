/** For each resource, those that it needs, and whether it surely does: an undecided condition leaves that open. */
export type Needs = ReadonlyMap<string, Map<string, boolean>>

/**
 * Removes edges until no cycle is left. A cycle of sure edges goes to `onCycle`, as `[a, b, a]`. One with a doubtful
 * edge may never come about, and just loses that edge.
 */
export function breakCycles(needs: Needs, onCycle: (cycle: string[]) => void): void {
  const doubtful = [...needs].flatMap(([from, edges]) =>
    [...edges].filter(([, sure]) => !sure).map(([to]) => [from, to] as const),
  )
  if (doubtful.length === 0) {
    removeBackEdges(needs, onCycle)
    return
  }
  const tangled = unsortable(needs)
  for (const [from, to] of doubtful) if (tangled.has(from) && tangled.has(to)) needs.get(from)?.delete(to)
  removeBackEdges(needs, onCycle)
}

/** The resources that are in a cycle or need one that is. */
function unsortable(needs: Needs): Set<string> {
  const waiting = new Map([...needs].map(([name, edges]) => [name, edges.size]))
  const dependents = Map.groupBy(
    [...needs].flatMap(([from, edges]) => [...edges.keys()].map((to) => ({ from, to }))),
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
function removeBackEdges(needs: Needs, onCycle: (cycle: string[]) => void): void {
  const state = new Map<string, 'open' | 'done'>()
  const trail: { name: string; rest: Iterator<string, undefined> }[] = []
  const enter = (name: string): void => {
    state.set(name, 'open')
    trail.push({ name, rest: (needs.get(name) ?? new Map<string, boolean>()).keys() })
  }
  for (const start of needs.keys()) {
    if (!state.has(start)) enter(start)
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const next = top.rest.next().value
      if (next === undefined) {
        state.set(top.name, 'done')
        trail.pop()
      } else if (state.get(next) === 'open') {
        const names = trail.map(({ name }) => name)
        needs.get(top.name)?.delete(next)
        onCycle([...names.slice(names.indexOf(next)), next])
      } else if (!state.has(next)) enter(next)
    }
  }
}
