import { didYouMean } from '../../hot/core/suggest.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { matchesGlob } from '../../hot/value/glob.ts'
import type { IgnoreRule } from '../model/ignored-changes.ts'
import { childPath } from '../model/path.ts'
import type { TypeNode, TypeTree } from './check-attributes.ts'

/** Stands for the members of a group that validation has not expanded. */
const UNSEEN = 'unseen'

function matches(tree: TypeTree, [pattern = '', ...rest]: readonly string[]): (TypeNode | typeof UNSEEN)[] {
  const nodes = [...tree].flatMap(([name, node]) => (matchesGlob(childPath('', name), pattern) ? node : []))
  if (rest.length === 0) return nodes
  return nodes.flatMap(({ type, expanded }) => {
    if (type.kind !== 'composite') return []
    const found = expanded ? matches(expanded.typeTree, rest) : []
    const isPartial = !expanded || type.scales || expanded.expansion.undecided || expanded.expansion.unsampled
    return found.length === 0 && isPartial ? UNSEEN : found
  })
}

function propertiesOf({ type, expanded }: TypeNode): string[] {
  const parameters = type.open && expanded ? expanded.expansion.stack.parameters.keys() : []
  return [...Object.keys(type.properties), ...parameters]
}

/** Throws TemplateError for a property that none of an entry's resources has: a misspelt one would protect nothing. */
export function checkIgnoreRules(tree: TypeTree, rules: readonly IgnoreRule[]): void {
  const problems = rules.flatMap(({ path, properties }, index) => {
    const found = matches(tree, path.split('/'))
    const nodes = found.filter((node) => node !== UNSEEN)
    const takesAny = nodes.some(({ type, expanded }) => type.open && !expanded)
    if (nodes.length === 0 || nodes.length < found.length || takesAny) return []
    const known = new Set(nodes.flatMap(propertiesOf))
    return properties
      .filter((name) => !known.has(name))
      .map((name) => ({
        message: `spec.ignoreChanges[${index}]: "${path}" has no property "${name}".${didYouMean(name, known)}`,
      }))
  })
  if (problems.length > 0) throw new TemplateError(problems)
}

/** A message for each entry that names no resource. That is no error, since a condition may have left the resource out. */
export function unmatchedIgnoreRules(tree: TypeTree, rules: readonly IgnoreRule[]): string[] {
  return rules.flatMap(({ path }, index) => {
    const patterns = path.split('/')
    if (matches(tree, patterns).length > 0) return []
    return `spec.ignoreChanges[${index}]: "${path}" names no resource.${didYouMean(patterns[0] ?? '', tree.keys())}`
  })
}
