import type { InputNotReady } from '../../engine/model/desired-state.ts'
import { SourceError, listNames } from '../../sources/source-error.ts'
import type { ObjectReader } from '../../sources/object-reader.ts'

/** The shortest chain of references that leads from one stack to another, both included. */
function chain(reader: ObjectReader, from: string, to: string): string[] | undefined {
  const chains = new Map([[from, [from]]])
  for (const [name, soFar] of chains) {
    if (name === to) return soFar
    for (const next of reader.peer(name)?.standing.dependencies ?? []) {
      if (!chains.has(next)) chains.set(next, [...soFar, next])
    }
  }
  return undefined
}

function whyNotReady(reader: ObjectReader, name: string): string | undefined {
  const standing = reader.peer(name)?.standing
  if (!standing) return 'does not exist'
  if (standing.deleting) return 'is being deleted'
  return standing.notReady && `is not Ready (${standing.notReady})`
}

/** Throws Blocked unless all are Ready. */
export function requireDependencies(reader: ObjectReader, stack: string, dependencies: readonly string[]): void {
  for (const name of dependencies) {
    const cycle = chain(reader, name, stack)
    if (!cycle) continue
    const message = `Stacks depend on each other: ${[stack, ...cycle].join(' -> ')}`
    throw new SourceError({ reason: 'DependencyCycle', message })
  }
  for (const name of dependencies) {
    const why = whyNotReady(reader, name)
    if (why)
      throw new SourceError({ reason: 'DependencyNotReady', message: `Waiting for HeatStack "${name}", which ${why}` })
  }
}

/** Stacks in a cycle that are deleted together do not wait for each other, or they would wait for ever. */
export function referrersInTheWay(reader: ObjectReader, stack: string): InputNotReady | undefined {
  const names = reader
    .referrers(stack)
    .filter(({ metadata, standing }) => !(standing.deleting && chain(reader, stack, metadata.name)))
    .map(({ metadata }) => metadata.name)
  if (names.length === 0) return undefined
  const message = `Deletion waits for the stacks that reference this one: ${listNames(names.toSorted())}`
  return { reason: 'DependencyNotReady', message }
}
