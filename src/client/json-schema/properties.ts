import type { PropertySpec, Schema } from '../../engine/index.ts'
import { toPlain } from '../../hot/value/plain.ts'
import type { JsonSchema } from './functions.ts'

export const CALL = { $ref: '#/definitions/function' }
/** Heat reads YAML 1.1, in which these are booleans, and editors read YAML 1.2, in which they are text. */
const BOOLEAN_TEXT = '^(?:[Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF)$'

/** Heat converts between scalars, so that "80" is an integer and 80 a string. */
function literalOf(spec: PropertySpec): JsonSchema {
  const { type, schema, items, constraints } = spec
  const allowed = constraints.flatMap((each) => (each.kind === 'allowed_values' ? each.values.map(toPlain) : []))
  const [range] = constraints.flatMap((each) => (each.kind === 'range' ? { minimum: each.min, maximum: each.max } : []))
  switch (type) {
    case 'string': {
      const numbers = allowed.flatMap((value) =>
        typeof value === 'string' && /^\d+(\.\d+)?$/.test(value) ? Number(value) : [],
      )
      const booleans = [true, false].filter((value) => allowed.includes(value ? 'True' : 'False'))
      return allowed.length > 0
        ? { enum: [...allowed, ...numbers, ...booleans] }
        : { type: ['string', 'number', 'boolean'] }
    }
    case 'integer':
    case 'number':
      if (allowed.length > 0) return { enum: [...allowed, ...allowed.map(String)] }
      return {
        type: ['number', 'string'],
        pattern: String.raw`^\s*[-+.\d][-+.:\w]*\s*$`,
        patternErrorMessage: 'Expected a number.',
        ...range,
      }
    case 'boolean':
      return { type: ['boolean', 'string'], pattern: BOOLEAN_TEXT, patternErrorMessage: 'Expected true or false.' }
    case 'list':
      return { type: 'array', items: items && propertySchema(items) }
    case 'map':
      return schema ? recordSchema(schema) : { type: 'object' }
    case 'any':
      return {}
  }
}

function describe(spec: PropertySpec): string {
  const update = spec.immutable ? 'It cannot be changed.' : spec.updatable && 'It is updated in place.'
  const remarks = [
    spec.description,
    spec.required && 'Required.',
    spec.default !== undefined && `Default: ${JSON.stringify(toPlain(spec.default))}.`,
    spec.renamedTo !== undefined && `An old spelling of ${spec.renamedTo}.`,
    spec.support === 'DEPRECATED' && 'Deprecated.',
    update,
    spec.unsupported,
  ]
  return remarks.filter(Boolean).join(' ')
}

/** Null stands for the default. */
export function valueOrCall(literal: JsonSchema): JsonSchema {
  return { anyOf: [literal, CALL, { type: 'null', doNotSuggest: true }] }
}

function propertySchema(spec: PropertySpec): JsonSchema {
  return {
    description: describe(spec),
    ...(spec.support === 'HIDDEN' && { doNotSuggest: true }),
    ...valueOrCall(literalOf(spec)),
  }
}

/** The names that must be given, and that have no other spelling. */
export function requiredIn(schema: Schema): string[] {
  const renamed = new Set(Object.values(schema).map(({ spec }) => spec.renamedTo))
  return Object.entries(schema).flatMap(([name, { spec }]) =>
    spec.required && spec.default === undefined && !renamed.has(name) ? name : [],
  )
}

export function recordSchema(schema: Schema): JsonSchema {
  const properties = Object.entries(schema).map(([name, { spec }]) => [name, propertySchema(spec)] as const)
  return { type: 'object', properties: Object.fromEntries(properties), additionalProperties: false }
}
