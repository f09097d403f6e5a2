import { refuse, splitList } from '../constraints/convert.ts'
import type { ParameterType, ResourceDefinition } from '../core/definition.ts'
import type { Diagnostics } from '../core/diagnostics.ts'
import { dumps } from '../value/json.ts'
import { ParameterChecker, type ParameterValue, type ParameterValues } from '../template/parameters.ts'
import type { Place } from '../core/template-error.ts'
import { str, toNumber } from '../value/python.ts'
import { didYouMean } from '../core/suggest.ts'
import type { Template } from '../template/template.ts'
import { derive, isDict, isList, UNKNOWN, type Term, type TermDict, type Value } from '../value/value.ts'
import type { ConstraintContext } from '../constraints/constraints.ts'

/**
 * The parameter values for the template that implements a resource. In Heat they pass first through the stricter rules
 * of properties, where null means the type's empty value, and then lists travel as comma-separated text.
 */
export function propertiesToParameters(
  resource: ResourceDefinition,
  properties: TermDict,
  template: Template,
  context: ConstraintContext,
  diagnostics: Diagnostics,
): ParameterValues {
  const values = new Map<string, ParameterValue>()
  for (const [name, term] of properties) {
    const locate = (): Place => resource.properties.locate([name])
    const schema = template.parameters.get(name)
    if (!template.parameters.has(name)) {
      diagnostics.add(
        locate(),
        `unknown property "${name}" for ${template.path}.${didYouMean(name, template.parameters.keys())}`,
      )
    }
    if (!schema) continue
    const checker = new ParameterChecker(name, schema, context, diagnostics)
    const value = checker.converting(locate, () => {
      const property = keepsStructure(schema.type, term)
        ? term
        : derive(term, (plain) => asProperty(schema.type, plain))
      // Heat measures a list for a json parameter as text too.
      const measured = isList(property) && schema.type === 'json' && schema.constraints.length > 0
      if (!checker.satisfies(measured ? derive(property, dumps) : property, schema.constraints, locate)) return UNKNOWN
      return schema.type === 'comma_delimited_list' ? derive(property, flatten) : property
    })
    values.set(name, { value, locate })
  }
  return values
}

function keepsStructure(type: ParameterType, term: Term): boolean {
  return type === 'json' && (isDict(term) || isList(term))
}

function asProperty(type: ParameterType, value: Value): Value {
  switch (type) {
    case 'string':
      return isList(value) || isDict(value) || typeof value === 'number' ? refuse('a string', value) : str(value ?? '')
    case 'number':
      return toNumber(value ?? 0n) ?? refuse('a number', value)
    case 'boolean':
      if (typeof value === 'string' && /^(true|false)$/i.test(value)) return value.toLowerCase() === 'true'
      return typeof value === 'boolean' || value === null ? value === true : refuse('true or false', value)
    case 'comma_delimited_list':
      if (typeof value === 'string') return splitList(value)
      return isList(value) || value === null ? (value ?? []) : refuse('a list', value)
    case 'json':
      return typeof value === 'object' || typeof value === 'string'
        ? (value ?? new Map())
        : refuse('a map or a list', value)
  }
}

/** A list of maps takes the form that `Fn::MemberListToMap` reads. */
function flatten(list: Value): string {
  const items = isList(list) ? list : []
  const texts = isDict(items[0])
    ? items.flatMap((item, index) =>
        isDict(item)
          ? [...item].map(([key, value]) => `.member.${index}.${key}=${str(value)}`)
          : refuse('only maps in the list', item),
      )
    : items.map((item) =>
        typeof item === 'string' || item === null ? (item ?? '') : refuse('only strings in the list', item),
      )
  return texts.join(',')
}
