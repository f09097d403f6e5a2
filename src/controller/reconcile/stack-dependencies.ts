import type { InputNotReady } from '../../engine/model/desired-state.ts'
import { SourceError, listNames } from '../../sources/source-error.ts'
import type { StackSummary } from '../watch/watched-objects.ts'

/** The stacks of one namespace. The caller is told of later changes to each that `get` was asked for. */
export interface StackLookup {
  get(name: string): StackSummary | undefined
  list(): readonly StackSummary[]
}

/** The shortest chain of references that leads from one stack to another, both included. */
function chain(stacks: StackLookup, from: string, to: string): string[] | undefined {
  const chains = new Map([[from, [from]]])
  for (const [name, soFar] of chains) {
    if (name === to) return soFar
    for (const next of stacks.get(name)?.dependencies ?? []) {
      if (!chains.has(next)) chains.set(next, [...soFar, next])
    }
  }
  return undefined
}

function whyNotReady(stacks: StackLookup, name: string): string | undefined {
  const dependency = stacks.get(name)
  if (!dependency) return 'does not exist'
  if (dependency.deleting) return 'is being deleted'
  return dependency.notReady && `is not Ready (${dependency.notReady})`
}

/** Throws SourceError unless all are Ready. */
export function requireDependencies(stacks: StackLookup, stack: string, dependencies: readonly string[]): void {
  for (const name of dependencies) {
    const cycle = chain(stacks, name, stack)
    if (!cycle) continue
    const message = `Stacks depend on each other: ${[stack, ...cycle].join(' -> ')}`
    throw new SourceError({ reason: 'DependencyCycle', message })
  }
  for (const name of dependencies) {
    const why = whyNotReady(stacks, name)
    if (why)
      throw new SourceError({ reason: 'DependencyNotReady', message: `Waiting for HeatStack "${name}", which ${why}` })
  }
}

/** Stacks in a cycle that are deleted together do not wait for each other, or they would wait for ever. */
export function blockingDependents(stacks: StackLookup, stack: string): InputNotReady | undefined {
  const names = stacks
    .list()
    .filter(({ dependencies }) => dependencies.includes(stack))
    .flatMap(({ metadata }) => stacks.get(metadata.name) ?? [])
    .filter(({ metadata, deleting }) => !(deleting && chain(stacks, stack, metadata.name)))
    .map(({ metadata }) => metadata.name)
  if (names.length === 0) return undefined
  const message = `Deletion waits for the stacks that reference this one: ${listNames(names.toSorted())}`
  return { reason: 'DependencyNotReady', message }
}
