import type { Status } from '../../api/status.ts'
import type { TypeTree } from '../../engine/validate/check-attributes.ts'
import { childPath } from '../../engine/model/path.ts'
import { Validator, TooLarge } from '../../engine/validate/validator.ts'
import { builtinTypes, type Validated } from '../../engine/validate/validate.ts'
import type { StackDefinition, StackIdentity, StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { loadStack } from '../../hot/bind/load.ts'
import { type Place, TemplateError } from '../../hot/core/template-error.ts'
import { type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'

export interface DeclaredResource {
  readonly path: string
  readonly type: string
  readonly place: Place
  /** Paths of siblings. */
  readonly requires: readonly string[]
  readonly nested: boolean
}

/** The resources that an input asks for, at every depth. Of a large group it has only the first members. */
export interface StaticGraph {
  readonly resources: readonly DeclaredResource[]
  readonly parameters: TermDict
}

interface Owner {
  readonly metadata: { readonly name: string }
  readonly status: Status
}

/** Undefined for input that cannot be loaded. Other faults leave out what they spoil. */
export function staticGraphOf(input: StackInput, owner?: Owner): StaticGraph | undefined {
  const identity: StackIdentity = {
    name: owner?.metadata.name ?? UNKNOWN,
    id: owner?.status.stackId ?? UNKNOWN,
    projectId: owner?.status.cloud?.projectId ?? UNKNOWN,
    region: owner?.status.cloud?.region ?? UNKNOWN,
  }
  const options = { limits: DEFAULT_LIMITS, missingParameters: 'unknown' } as const
  try {
    const stack = loadStack(input, identity, {
      ...options,
      builtin: builtinTypes(catalogue),
      cloudConstraints: catalogue.cloudConstraints,
    })
    const typeTree = new Validator(identity, { ...options, catalogue }).stack(stack)
    return staticGraphFrom({ stack, typeTree })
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
