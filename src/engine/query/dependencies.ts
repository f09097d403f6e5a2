import type { Instance } from '../machine/instance.ts'
import type { State } from '../state/state.ts'

/** Paths of resources in the same stack or nested stack. */
export interface Dependencies {
  readonly requires: readonly string[]
  readonly requiredBy: readonly string[]
}

const parentPath = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1)

/** An instance's `requires` also has the dependencies of the nested stacks around it. Those are left out here. */
export function dependenciesIn(state: State): Map<string, Dependencies> {
  const shownPath = ({ path }: Instance): string => state.secrets.mask({ path }).path
  const edges = state.current().flatMap((instance) => {
    const siblings = instance.requires
      .flatMap((key) => state.byKey(key) ?? [])
      .filter(({ path }) => path !== instance.path && parentPath(path) === parentPath(instance.path))
    return [...new Set(siblings.map(shownPath))].map((to) => ({ from: shownPath(instance), to }))
  })
  const [outgoing, incoming] = [Map.groupBy(edges, ({ from }) => from), Map.groupBy(edges, ({ to }) => to)]
  const dependenciesOf = (path: string): Dependencies => ({
    requires: outgoing.get(path)?.map(({ to }) => to) ?? [],
    requiredBy: incoming.get(path)?.map(({ from }) => from) ?? [],
  })
  return new Map(
    state
      .current()
      .map(shownPath)
      .map((path) => [path, dependenciesOf(path)]),
  )
}
