import type { RegistryEntry, StackDefinition } from '../../hot/core/definition.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { matchesGlob } from '../../hot/value/glob.ts'
import type { TypeNode, TypeTree } from './check-attributes.ts'
import type { ValidatorDiagnostics } from './diagnostics.ts'

type Entries = ReadonlyMap<string, RegistryEntry>

/** One of the stacks that some entries apply to. */
interface Level {
  readonly stack: StackDefinition
  readonly typeTree: TypeTree
}

function restricts({ restrictedActions, resources }: RegistryEntry): boolean {
  return restrictedActions.length > 0 || resources.values().some(restricts)
}

/** A group's members may be others than those that validation has seen, so only what is inside them can be checked. */
function hasUnseenMembers({ type, expanded }: TypeNode): boolean {
  return (
    type.kind === 'composite' &&
    (!expanded || expanded.expansion.stack.file === undefined || expanded.expansion.stack.undecided)
  )
}

function checkEntries(
  entries: Entries,
  levels: readonly Level[],
  isOpen: boolean,
  diagnostics: ValidatorDiagnostics,
): void {
  const names = new Set(levels.flatMap(({ stack }) => [...stack.resources.keys(), ...stack.switchedOff]))
  for (const [pattern, entry] of entries) {
    const matches = (name: string): boolean => matchesGlob(name, pattern)
    if (!names.values().some(matches)) {
      if (!isOpen) reportUnmatched(pattern, entry, entries, names, diagnostics)
      continue
    }
    const nodes = levels.flatMap(({ typeTree }) => [...typeTree].flatMap(([name, node]) => (matches(name) ? node : [])))
    const isSwitchedOff = levels.some(({ stack }) => stack.switchedOff.values().some(matches))
    const isUnknown = nodes.some(({ type, expanded }) => (type.kind === 'composite' ? !expanded : type.open))
    if (isSwitchedOff || isUnknown) continue
    const inner = nodes.flatMap(({ expanded }) => (expanded ? { ...expanded, stack: expanded.expansion.stack } : []))
    checkEntries(entry.resources, inner, nodes.some(hasUnseenMembers), diagnostics)
  }
}

/**
 * Heat accepts an entry that names no resource, since one environment may serve several templates, and a `pre-delete` hook
 * is for a resource that has left the template. But a misspelt restriction would let a protected resource be replaced.
 */
function reportUnmatched(
  pattern: string,
  entry: RegistryEntry,
  siblings: Entries,
  names: ReadonlySet<string>,
  diagnostics: ValidatorDiagnostics,
): void {
  const isProtected = (name: string): boolean =>
    [...siblings].some(([key, each]) => matchesGlob(name, key) && restricts(each))
  const suggestion = didYouMean(
    pattern,
    names.values().filter((name) => !restricts(entry) || !isProtected(name)),
  )
  const effect = restricts(entry) ? 'its restricted_actions protect nothing' : 'this entry has no effect'
  const problem = { place: entry.place, message: `there is no resource "${pattern}", so ${effect}.${suggestion}` }
  if (restricts(entry) && suggestion) diagnostics.report(problem)
  else diagnostics.warn(problem)
}

/** Reports the entries of a root stack's environments that name nothing in it. */
export function checkEnvironment(stack: StackDefinition, typeTree: TypeTree, diagnostics: ValidatorDiagnostics): void {
  const { resources, ineffective } = stack.environment
  for (const problem of ineffective) diagnostics.warn(problem)
  checkEntries(resources, [{ stack, typeTree }], false, diagnostics)
}
