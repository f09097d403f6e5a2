import type { ParameterType } from '../core/definition.ts'
import { effectiveDefault, type ParameterValues } from '../template/parameters.ts'
import type { Template } from '../template/template.ts'

import type { Problem } from '../core/template-error.ts'

const PROPERTY_TYPES = {
  string: 'string',
  number: 'number',
  boolean: 'boolean',
  comma_delimited_list: 'list',
  json: 'map',
} as const satisfies Record<ParameterType, string>

type PropertyType = (typeof PROPERTY_TYPES)[ParameterType] | 'integer' | 'any'

/** What the users of a resource type rely on. */
export interface TypeInterface {
  readonly properties: ReadonlyMap<string, { readonly type: PropertyType; readonly required?: boolean }>
  readonly attributes: readonly string[]
}

/** `unimplemented` is for a type that Heat has and this operator lacks. */
export type BuiltinTypes = (type: string) => TypeInterface | 'unimplemented' | undefined

export function interfaceOf({ parameters, outputs }: Template, defaults: ParameterValues): TypeInterface {
  const properties = [...parameters].map(([name, schema]) => {
    const required = schema && effectiveDefault(name, schema, defaults, true).value === null
    return [name, { type: schema ? PROPERTY_TYPES[schema.type] : 'any', required }] as const
  })
  return { properties: new Map(properties), attributes: [...outputs.keys()] }
}

/** Why a template cannot take the place of a type that the registry would otherwise choose. */
export function substitutionProblems(
  template: TypeInterface,
  original: TypeInterface,
  declaredType: string,
): Problem[] {
  const problems: Problem[] = []
  for (const [name, { type, required }] of original.properties) {
    // Heat has no parameter type to match a property of any type.
    const offered = template.properties.get(name)?.type
    if (!offered && required)
      problems.push({
        message: `it lacks the required parameter "${name}"`,
        fault: { kind: 'lacks-parameter', name, type: declaredType },
      })
    if (offered && offered !== 'any' && offered !== (type === 'integer' ? 'number' : type)) {
      problems.push({ message: `its parameter "${name}" takes a ${offered}, where the property is of type ${type}` })
    }
  }
  for (const [name, { required }] of template.properties) {
    if (required && !original.properties.has(name))
      problems.push({ message: `it requires "${name}", which is not a property of the type` })
  }
  const lacking = original.attributes.filter((name) => name !== 'show' && !template.attributes.includes(name))
  return [
    ...problems,
    ...lacking.map((name): Problem => ({
      message: `it lacks the output "${name}"`,
      fault: { kind: 'lacks-output', name, type: declaredType },
    })),
  ]
}
