import type { Expression, Scope, StackIdentity } from '../../hot/core/definition.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { type Term, UNKNOWN } from '../../hot/value/value.ts'
import type { Expansion, Nested } from '../resource/expansion.ts'
import type { CompositeType, ResourceType } from '../resource/resource-type.ts'
import { provider } from '../resource/template-resource.ts'
import type { ValidatorDiagnostics } from './diagnostics.ts'

/** What validation knows of a stack's resources: their types and what they expand into, but no value. */
export type TypeTree = Map<string, TypeNode>

export interface TypeNode {
  readonly type: ResourceType<unknown>
  readonly expanded?: Expanded
  /** The operator has no signal URL. */
  readonly unreachable?: boolean
}

export function withoutSignalUrl(what: string): string {
  return `${what} needs the signal endpoint: start the operator with --signal-address and --signal-url`
}

export interface Expanded {
  readonly identity: StackIdentity
  readonly expansion: Expansion
  readonly typeTree: TypeTree
}

/** Heat finds a name that a nested template lacks only when it reads it: that fails a resource, but not the stack's outputs. */
type ExpressionUse = 'resource' | 'output'

function nestedView({ identity, expansion, typeTree }: Expanded, read: Scope['attribute']): Nested {
  return {
    id: UNKNOWN,
    identity,
    expansion,
    members: [...typeTree.keys()],
    reference: () => UNKNOWN,
    attribute: read,
    attributes: () => UNKNOWN,
    output: () => UNKNOWN,
  }
}

function noAttribute(owner: string, name: string, candidates: Iterable<string>): string {
  return `${owner} has no attribute "${name}".${didYouMean(name, candidates)}`
}

function compositeError(
  type: CompositeType,
  expanded: Expanded,
  [name, ...path]: readonly [string, ...Term[]],
  reader: ExpressionUse,
): string | undefined {
  if (type === provider && reader === 'output') return undefined
  let problem: string | undefined
  const nested = nestedView(expanded, (member, attribute, rest) => {
    problem ??= attributeError(expanded.typeTree, member, [attribute, ...rest], reader)
    return UNKNOWN
  })
  try {
    if (type.attribute(nested, name, path) !== undefined) return problem
    if (type.lateAttributes && reader === 'output') return undefined
    return noAttribute('the nested template', name, type.attributeNames?.(nested) ?? [])
  } catch (error) {
    // Which members a group has depends on its past, which validation does not see.
    if (error instanceof TemplateError) return type === provider ? error.message : undefined
    throw error
  }
}

function attributeError(
  typeTree: TypeTree,
  resource: string,
  attribute: readonly [string, ...Term[]],
  reader: ExpressionUse,
): string | undefined {
  const { type, expanded, unreachable } = typeTree.get(resource) ?? {}
  if (type?.kind === 'composite') return expanded && compositeError(type, expanded, attribute, reader)
  const [name] = attribute
  if (!type || type.open || name === 'show' || (type.kind === 'object' && type.anyAttribute)) return undefined
  const spec = Object.hasOwn(type.attributes, name) ? type.attributes[name] : undefined
  if (spec === undefined) return noAttribute(type.name, name, Object.keys(type.attributes))
  const unserved = unreachable && typeof spec !== 'string' && spec.needsSignalUrl
  return unserved ? withoutSignalUrl(`the attribute ${name} of ${type.name}`) : undefined
}

/**
 * Evaluates with every reference and attribute unknown, and reports each attribute that does not exist. Other errors
 * are reported for a resource only: in an output they do not stop the stack.
 */
export function checkExpression(
  expression: Expression,
  typeTree: TypeTree,
  reader: ExpressionUse,
  diagnostics: ValidatorDiagnostics,
): Term {
  const found = new Set<string>()
  const scope: Scope = {
    reference: () => UNKNOWN,
    attributes: () => UNKNOWN,
    availabilityZones: () => UNKNOWN,
    attribute(resource, name, path) {
      const problem = attributeError(typeTree, resource, [name, ...path], reader)
      if (problem === undefined || found.has(problem)) return UNKNOWN
      // Throwing is what gives the fault its place. The next pass goes on to the rest of the expression.
      found.add(problem)
      throw TemplateError.at(undefined, problem)
    },
  }
  for (let passes = 0; passes <= found.size; passes++) {
    try {
      return expression.evaluate(scope)
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error
      for (const { message, fault, place = expression.locate() } of error.problems) {
        if (reader === 'resource' || [...found].some((problem) => message.includes(problem)))
          diagnostics.report({ message, place, fault })
      }
    }
  }
  return UNKNOWN
}
