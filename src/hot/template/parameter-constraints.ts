import type { Constraint } from '../constraints/constraints.ts'
import type { ParameterType } from '../core/definition.ts'
import type { Locate } from '../evaluate/evaluator.ts'
import { TemplateError } from '../core/template-error.ts'
import { toNumber, typeName } from '../value/python.ts'
import { compileRegex, RegexError } from '../regex/index.ts'
import { didYouMean } from '../core/suggest.ts'
import { isDict, isList, type Dict, type Value } from '../value/value.ts'

type Kind = Constraint['kind']

/** In the order in which Heat looks for them; it reads only the first that an entry has. */
const KINDS: readonly Kind[] = ['modulo', 'range', 'length', 'allowed_values', 'allowed_pattern', 'custom_constraint']

const APPLIES_TO: Readonly<Record<Kind, readonly ParameterType[]>> = {
  modulo: ['number'],
  range: ['number'],
  length: ['string', 'comma_delimited_list', 'json'],
  allowed_values: ['string', 'number', 'boolean', 'comma_delimited_list'],
  allowed_pattern: ['string'],
  custom_constraint: ['string', 'number', 'boolean', 'comma_delimited_list'],
}

class Malformed extends Error {}

/** One entry of a HOT parameter's `constraints`. Throws TemplateError. */
export function readConstraint(entry: Value, type: ParameterType, hasModulo: boolean, locate: Locate): Constraint {
  try {
    const dict = withKeys(entry, [...KINDS, 'description'], 'a constraint')
    const kind = KINDS.find((name) => dict.has(name) && (hasModulo || name !== 'modulo'))
    if (!kind && dict.has('modulo')) throw new Malformed('"modulo" needs heat_template_version 2017-02-24 or later')
    if (!kind) throw new Malformed(`a constraint needs one of ${KINDS.join(', ')}`)
    if (!APPLIES_TO[kind].includes(type)) throw new Malformed(`"${kind}" does not apply to a ${type} parameter`)
    const description = dict.get('description')
    return {
      ...build(kind, dict.get(kind) ?? null),
      description: typeof description === 'string' ? description : undefined,
    }
  } catch (error) {
    if (error instanceof Malformed) throw TemplateError.at(locate([]), error.message)
    throw error
  }
}

/** The constraints of a CloudFormation parameter as HOT would write them, each with the key that it came from. */
export function cfnConstraints(parameter: Dict): [key: string, entry: Value][] {
  const entries: [string, Value][] = []
  const add = (key: string, kind: Kind, body: Value): void => {
    const description = parameter.get('ConstraintDescription') ?? null
    entries.push([key, new Map(Object.entries({ [kind]: body, description }))])
  }
  for (const [kind, suffix] of [
    ['range', 'Value'],
    ['length', 'Length'],
  ] as const) {
    const [min, max] = [`Min${suffix}`, `Max${suffix}`]
    const bounds = new Map(Object.entries({ min: parameter.get(min) ?? null, max: parameter.get(max) ?? null }))
    if (parameter.has(min) || parameter.has(max)) add(parameter.has(min) ? min : max, kind, bounds)
  }
  for (const [kind, key] of [
    ['allowed_values', 'AllowedValues'],
    ['allowed_pattern', 'AllowedPattern'],
  ] as const) {
    if (parameter.has(key)) add(key, kind, parameter.get(key) ?? null)
  }
  return entries
}

function build(kind: Kind, body: Value): Constraint {
  if (kind === 'range' || kind === 'length') return bounds(kind, body)
  if (kind === 'modulo') return modulo(body)
  if (kind === 'allowed_values') {
    if (!isList(body)) throw new Malformed(`the allowed values must be a list, not ${typeName(body)}`)
    return { kind, values: body }
  }
  if (typeof body !== 'string') throw new Malformed(`"${kind}" must be a string, not ${typeName(body)}`)
  return kind === 'custom_constraint' ? { kind, name: body } : pattern(body)
}

function withKeys(value: Value, allowed: readonly string[], what: string): Dict {
  if (!isDict(value)) throw new Malformed(`${what} must be a map, not ${typeName(value)}`)
  const unknown = [...value.keys()].find((key) => !allowed.includes(key))
  if (unknown !== undefined) throw new Malformed(`unknown key "${unknown}" in ${what}.${didYouMean(unknown, allowed)}`)
  return value
}

function numbers(body: Value, keys: readonly string[], kind: Kind): (bigint | number | undefined)[] {
  const dict = withKeys(body, keys, `"${kind}"`)
  return keys.map((key) => {
    const value = dict.get(key) ?? null
    const number = toNumber(value)
    if (value !== null && number === undefined) throw new Malformed(`"${key}" must be a number`)
    return typeof number === 'boolean' ? BigInt(number) : number
  })
}

function bounds(kind: 'range' | 'length', body: Value): Constraint {
  const [min, max] = numbers(body, ['min', 'max'], kind)
  if (min === undefined && max === undefined) throw new Malformed(`"${kind}" needs a minimum, a maximum or both`)
  if (kind === 'length' && (typeof min === 'number' || typeof max === 'number')) {
    throw new Malformed('the bounds of a length must be integers')
  }
  return { kind, min, max }
}

function modulo(body: Value): Constraint {
  const [step, offset] = numbers(body, ['step', 'offset'], 'modulo').map((number) =>
    typeof number === 'bigint' || (number !== undefined && Number.isInteger(number)) ? BigInt(number) : undefined,
  )
  if (step === undefined || offset === undefined) throw new Malformed('"modulo" needs an integer step and offset')
  if (offset ** 2n >= step ** 2n) throw new Malformed('the offset must be nearer to zero than the step')
  if (step * offset < 0n) throw new Malformed('the step and the offset must have the same sign')
  return { kind: 'modulo', step, offset }
}

function pattern(text: string): Constraint {
  try {
    compileRegex(text)
    return { kind: 'allowed_pattern', pattern: text }
  } catch (error) {
    if (error instanceof RegexError) throw new Malformed(`the pattern is not a regular expression: ${error.message}`)
    throw error
  }
}
