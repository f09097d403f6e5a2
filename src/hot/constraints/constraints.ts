import { toBoolean } from './convert.ts'
import { type CloudConstraints, isDeferred, LOCAL_CONSTRAINTS, needsCloud } from './custom-constraints.ts'
import type { Lookup } from '../core/definition.ts'
import type { Limits } from '../core/limits.ts'
import type { Place } from '../core/template-error.ts'
import { characters, str, toNumber, typeName } from '../value/python.ts'
import { quote } from '../value/quote.ts'
import { compileRegex, matchesWhole, RegexError, type PythonRegex } from '../regex/index.ts'
import { didYouMean } from '../core/suggest.ts'
import { equal, hasSecret, isDict, isKnown, isList, reveal, type Term, type Value } from '../value/value.ts'
import { charge, stepsOf } from '../core/budget.ts'

interface MinMax {
  readonly min?: number | bigint
  readonly max?: number | bigint
}

export type Constraint = { readonly description?: string } & (
  | { readonly kind: 'allowed_values'; readonly values: readonly Value[] }
  | ({ readonly kind: 'range' | 'length' } & MinMax)
  | { readonly kind: 'modulo'; readonly step: bigint; readonly offset: bigint }
  | { readonly kind: 'allowed_pattern'; readonly pattern: string }
  | { readonly kind: 'custom_constraint'; readonly name: string }
)

export interface ConstraintContext {
  readonly limits: Limits
  readonly cloudConstraints?: CloudConstraints
}

/**
 * Why `term` breaks the constraint, with secrets masked; undefined if it does not, is not known yet, or only the cloud
 * can tell (see `lookupsFor`). `type` is the parameter's or property's, to which allowed values are converted.
 */
export function checkConstraint(
  constraint: Constraint,
  term: Term,
  type: string,
  limits: Limits,
  cloudConstraints?: CloudConstraints,
): string | undefined {
  if (!isKnown(term)) return undefined
  charge(stepsFor(constraint, term))
  const violation = findViolation(constraint, term, type, { limits, cloudConstraints })
  if (violation === undefined) return undefined
  return `${quote(term)} ${violation}${constraint.description ? ` (${constraint.description.trim()})` : ''}`
}

/** What the cloud or the clock must confirm about `term`. */
export function lookupsFor(
  constraints: readonly Constraint[],
  term: Term,
  locate: () => Place,
  cloudConstraints?: CloudConstraints,
): Lookup[] {
  return constraints.flatMap((constraint) => {
    if (constraint.kind !== 'custom_constraint' || !isDeferred(constraint.name) || !isKnown(term)) return []
    const value = reveal(term)
    const allowsEmpty = cloudConstraints?.get(constraint.name)?.allowsEmpty
    const names = (isList(value) ? value : [value]).filter((name) => name !== '' || !allowsEmpty)
    return names.map((name) => ({ kind: constraint.name, value: str(name), secret: hasSecret(term), place: locate() }))
  })
}

/** Each item of a list is compared with each allowed value. */
function stepsFor(constraint: Constraint, term: Term): number {
  return stepsOf(term) * (constraint.kind === 'allowed_values' ? 1 + constraint.values.length / 8 : 1)
}

function findViolation(
  constraint: Constraint,
  term: Term,
  type: string,
  { limits, cloudConstraints }: ConstraintContext,
): string | undefined {
  const value = reveal(term)
  switch (constraint.kind) {
    case 'allowed_values':
      return allowedValuesViolation(constraint.values, term, type)
    case 'range':
      return rangeViolation(constraint, value)
    case 'length':
      return lengthViolation(constraint, value)
    case 'modulo':
      return moduloViolation(constraint.step, constraint.offset, value)
    case 'allowed_pattern':
      return patternViolation(constraint, value, limits)
    case 'custom_constraint':
      return customViolation(constraint.name, value, cloudConstraints)
  }
}

function allowedValuesViolation(allowed: readonly Value[], term: Term, type: string): string | undefined {
  const value = reveal(term)
  if (isList(value)) {
    const fits = value.every((item) => allowed.some((option) => equal(item, option)))
    return fits ? undefined : `has an item that is not one of ${quote(allowed)}`
  }
  const options = allowed.map((option) => asType(type, option))
  if (!options.every((option) => option !== undefined)) return `cannot be checked: an allowed value is not a ${type}`
  const wanted = asType(type, value)
  if (wanted !== undefined && options.some((option) => equal(wanted, option))) return undefined
  const hint = typeof term === 'string' ? didYouMean(term, allowed.map(str)) : ''
  return `is not one of ${quote(allowed)}${hint && `.${hint}`}`
}

function asType(type: string, value: Value): Value | undefined {
  if (type === 'string') return str(value)
  if (type === 'boolean') return toBoolean(value)
  return type === 'number' || type === 'integer' ? toNumber(value) : value
}

function numeric(value: Value): bigint | number | undefined {
  const number = toNumber(value)
  return typeof number === 'boolean' ? BigInt(number) : number
}

function unmetBounds({ min, max }: MinMax, amount: bigint | number): string | undefined {
  if (!(min !== undefined && amount < min) && !(max !== undefined && amount > max)) return undefined
  if (min === undefined) return `at most ${max}`
  return max === undefined ? `at least ${min}` : `from ${min} to ${max}`
}

function rangeViolation(bounds: MinMax, value: Value): string | undefined {
  const number = numeric(value)
  if (number === undefined) return 'is not a number'
  const unmet = unmetBounds(bounds, number)
  return unmet && `is out of range: it must be ${unmet}`
}

function lengthViolation(bounds: MinMax, value: Value): string | undefined {
  const items = typeof value === 'string' ? characters(value) : value
  if (!isList(items) && !isDict(items)) return `is ${typeName(value)}, which has no length`
  const unmet = unmetBounds(bounds, isList(items) ? items.length : items.size)
  return unmet && `has the wrong length: it must be ${unmet}`
}

function moduloViolation(step: bigint, offset: bigint, value: Value): string | undefined {
  const number = numeric(value)
  const whole = typeof number === 'number' && Number.isInteger(number) ? BigInt(number) : number
  if (typeof whole === 'bigint' && (whole - offset) % step === 0n) return undefined
  return `is not a multiple of ${step}${offset === 0n ? '' : ` plus ${offset}`}`
}

/** A timed match is costly, and each member of a group checks the same default, and its own value twice. */
const patterns = new WeakMap<object, { readonly regex: PythonRegex; readonly results: Map<string, boolean> }>()
const MAX_CACHED_MATCHES = 16

function matches(constraint: { readonly pattern: string }, text: string, limits: Limits): boolean {
  const known = patterns.get(constraint) ?? {
    regex: compileRegex(constraint.pattern),
    results: new Map<string, boolean>(),
  }
  patterns.set(constraint, known)
  const result = known.results.get(text) ?? matchesWhole(known.regex, text, limits)
  if (known.results.size >= MAX_CACHED_MATCHES) known.results.clear()
  known.results.set(text, result)
  return result
}

function patternViolation(constraint: { readonly pattern: string }, value: Value, limits: Limits): string | undefined {
  const { pattern } = constraint
  if (typeof value !== 'string') return `is ${typeName(value)}, and only text can match a pattern; quote it`
  try {
    return matches(constraint, value, limits) ? undefined : `does not match the pattern ${pattern}`
  } catch (error) {
    if (error instanceof RegexError) return `cannot be checked against the pattern ${pattern}: ${error.message}`
    throw error
  }
}

function customViolation(
  name: string,
  value: Value,
  cloudConstraints: CloudConstraints | undefined,
): string | undefined {
  const local = LOCAL_CONSTRAINTS.get(name)
  if (local) return local.accepts(value) ? undefined : `is not ${local.expected}`
  if (cloudConstraints?.has(name) ?? needsCloud(name)) return undefined
  const known = [...LOCAL_CONSTRAINTS.keys(), ...(cloudConstraints?.keys() ?? [])]
  return `cannot be checked: there is no custom constraint "${name}".${didYouMean(name, known)}`
}
