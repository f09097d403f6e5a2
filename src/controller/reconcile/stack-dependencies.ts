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
  const { notReady, halted } = dependency
  if (!halted) return notReady && `is not Ready (${notReady})`
  return `is ${halted.isStalled ? 'stalled' : 'not Ready'} (${notReady}): ${halted.message}`
}

/** Of the stacks that are waited for, at any depth, those that wait for no other. Each comes with the stack that leads to it. */
function rootsOf(stacks: StackLookup, dependencies: readonly string[]): { root: string; through: string }[] {
  const isAwaited = (name: string): boolean => whyNotReady(stacks, name) !== undefined
  const reached = new Map(dependencies.filter(isAwaited).map((name) => [name, name]))
  const roots: { root: string; through: string }[] = []
  for (const [name, through] of reached) {
    const stack = stacks.get(name)
    const further =
      stack?.notReady === 'DependencyNotReady' && !stack.deleting ? stack.dependencies.filter(isAwaited) : []
    if (further.length === 0) roots.push({ root: name, through })
    for (const next of further) if (!reached.has(next)) reached.set(next, through)
  }
  return roots
}

function outlookOf(root: StackSummary | undefined): InputNotReady['outlook'] {
  if (!root || root.deleting) return 'unknown'
  // One that still says so, although all that it needs is Ready, is about to go on.
  return root.halted && (root.halted.isStalled && root.notReady !== 'DependencyNotReady' ? 'stalled' : 'unknown')
}

/** Throws SourceError unless all are Ready. */
export function requireDependencies(stacks: StackLookup, stack: string, dependencies: readonly string[]): void {
  for (const name of dependencies) {
    const cycle = chain(stacks, name, stack)
    if (!cycle) continue
    const message = `Stacks depend on each other: ${[stack, ...cycle].join(' -> ')}`
    throw new SourceError({ reason: 'DependencyCycle', message })
  }
  const roots = rootsOf(stacks, dependencies).map((each) => ({ ...each, outlook: outlookOf(stacks.get(each.root)) }))
  const worst = roots.find(({ outlook }) => outlook === 'stalled') ?? roots.find(({ outlook }) => outlook) ?? roots[0]
  if (!worst) return
  const { root, through, outlook } = worst
  const way = root === through ? '' : `"${through}", which waits for HeatStack `
  const message = `Waiting for HeatStack ${way}"${root}", which ${whyNotReady(stacks, root)}`
  throw new SourceError({ reason: 'DependencyNotReady', message, outlook })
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
