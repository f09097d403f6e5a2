/**
 * Works through a graph, each vertex the moment that those it waits for are done. `work` tells whether it succeeded; what
 * waits for a failure never starts. Records of different revisions can form a cycle, which is broken at its first vertex.
 */
export async function runDag<V>(
  waitsFor: ReadonlyMap<V, readonly V[]>,
  work: (vertex: V) => Promise<boolean>,
): Promise<boolean> {
  const followers = new Map<V, V[]>([...waitsFor.keys()].map((vertex) => [vertex, []]))
  const remaining = new Map<V, number>()
  for (const [vertex, firsts] of waitsFor) {
    remaining.set(vertex, firsts.length)
    for (const first of firsts) followers.get(first)?.push(vertex)
  }
  let succeeded = true
  const start = async (vertex: V): Promise<void> => {
    remaining.delete(vertex)
    if (!(await work(vertex))) {
      succeeded = false
      return
    }
    const ready = (followers.get(vertex) ?? []).filter((follower) => {
      const count = remaining.get(follower)
      if (count !== undefined) remaining.set(follower, count - 1)
      return count === 1
    })
    await Promise.all(ready.map(start))
  }
  await Promise.all([...remaining].filter(([, count]) => count === 0).map(([vertex]) => start(vertex)))
  for (const stuck of remaining.keys()) {
    while (succeeded && remaining.has(stuck)) await start(onCycle(stuck, waitsFor, remaining))
  }
  return succeeded
}

export function isAcyclic<V>(waitsFor: ReadonlyMap<V, readonly V[]>): boolean {
  const followers = new Map<V, number>()
  for (const firsts of waitsFor.values())
    for (const first of firsts) followers.set(first, (followers.get(first) ?? 0) + 1)
  const free = [...waitsFor.keys()].filter((vertex) => !followers.has(vertex))
  for (const vertex of free) {
    for (const first of waitsFor.get(vertex) ?? []) {
      const count = (followers.get(first) ?? 0) - 1
      followers.set(first, count)
      if (count === 0) free.push(first)
    }
  }
  return free.length === waitsFor.size
}

function onCycle<V>(from: V, waitsFor: ReadonlyMap<V, readonly V[]>, remaining: ReadonlyMap<V, number>): V {
  const seen = new Set<V>()
  let vertex = from
  while (!seen.has(vertex)) {
    seen.add(vertex)
    vertex = waitsFor.get(vertex)?.find((first) => remaining.has(first)) ?? vertex
  }
  return vertex
}
