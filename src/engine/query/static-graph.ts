import { loadStack } from '../../hot/bind/load.ts'
import type { StackDefinition, StackIdentity, StackInput } from '../../hot/core/definition.ts'
import { type Place, TemplateError } from '../../hot/core/template-error.ts'
import type { TermDict } from '../../hot/value/value.ts'
import { childPath } from '../model/path.ts'
import type { TypeTree } from '../validate/check-attributes.ts'
import { builtinTypes, type Validated } from '../validate/validate.ts'
import { TooLarge, Validator, type ValidatorOptions } from '../validate/validator.ts'

export interface DeclaredResource {
  readonly path: string
  readonly type: string
  readonly place: Place
  /** Paths of resources in the same stack or nested stack. */
  readonly requires: readonly string[]
  readonly nested: boolean
}

/** The resources that an input asks for, at every depth. Of a large group it has only the first members. */
export interface StaticGraph {
  readonly resources: readonly DeclaredResource[]
  readonly parameters: TermDict
}

/** For input that may be invalid. Undefined if it cannot be loaded; other errors leave out the resources that they affect. */
export function loadStaticGraph<C>(
  input: StackInput,
  identity: StackIdentity,
  { catalogue, limits }: Pick<ValidatorOptions<C>, 'catalogue' | 'limits'>,
): StaticGraph | undefined {
  const options = { limits, missingParameters: 'unknown' } as const
  try {
    const stack = loadStack(input, identity, {
      ...options,
      builtin: builtinTypes(catalogue),
      cloudConstraints: catalogue.cloudConstraints,
    })
    return staticGraphFrom({ stack, typeTree: new Validator(identity, { ...options, catalogue }).stack(stack) })
  } catch (error) {
    if (error instanceof TemplateError || error instanceof TooLarge) return undefined
    throw error
  }
}

export function staticGraphFrom({ stack, typeTree = new Map() }: Pick<Validated, 'stack' | 'typeTree'>): StaticGraph {
  return { resources: flatten(stack, typeTree, ''), parameters: stack.parameters }
}

function flatten(stack: StackDefinition, typeTree: TypeTree, parent: string): DeclaredResource[] {
  return [...stack.resources.values()].flatMap(({ name, declaredType: type, place, dependsOn }) => {
    const path = childPath(parent, name)
    const inner = typeTree.get(name)?.expanded
    const requires = dependsOn.map((sibling) => childPath(parent, sibling))
    const members = inner ? flatten(inner.expansion.stack, inner.typeTree, path) : []
    return [{ path, type, place, requires, nested: inner !== undefined }, ...members]
  })
}
