import { float, str, toInt, truthy, typeName } from '../../hot/value/python.ts'
import { quote } from '../../hot/value/quote.ts'
import { isDict, isList, reveal, Secret, type Term, type TermDict, UNKNOWN, type Value } from '../../hot/value/value.ts'
import type { PropertySpec } from './schema.ts'

type Kind = PropertySpec['type']

const EXPECTED: Record<Kind, string> = {
  string: 'a string',
  integer: 'an integer',
  number: 'a number',
  boolean: 'true or false',
  list: 'a list',
  map: 'a map',
  any: 'a value',
}

/** What an explicit null stands for where there is no default. */
const EMPTY: Readonly<Record<Kind, Value>> = {
  string: '',
  integer: 0n,
  number: 0n,
  boolean: false,
  list: [],
  map: new Map(),
  any: null,
}

/** A map's entries; those of a secret map are each secret. Undefined for anything else. */
export function entries(term: Term): TermDict | undefined {
  if (!(term instanceof Secret)) return isDict(term) ? term : undefined
  return isDict(term.value) ? new Map([...term.value].map(([key, item]) => [key, new Secret(item)])) : undefined
}

/** A list's items; those of a secret list are each secret. Undefined for anything else. */
export function items(term: Term): readonly Term[] | undefined {
  if (!(term instanceof Secret)) return isList(term) ? term : undefined
  return isList(term.value) ? term.value.map((item) => new Secret(item)) : undefined
}

/** The term without the secrecy of its outermost layer. */
export function surface(term: Term): Exclude<Term, Secret> {
  return term instanceof Secret ? term.value : term
}

function toBoolean(value: Term): boolean | undefined {
  const text = typeof value === 'string' || typeof value === 'boolean' ? String(value).toLowerCase() : ''
  return text === 'true' || text === 'false' ? text === 'true' : undefined
}

const CONVERTERS: Record<Kind, (value: Term) => Term | undefined> = {
  string: (value) =>
    typeof value === 'string' || typeof value === 'bigint' || typeof value === 'boolean' ? str(value) : undefined,
  integer: (value) => toInt(reveal(value)),
  number: (value) =>
    typeof value === 'number'
      ? value
      : (toInt(reveal(value)) ?? (typeof value === 'string' ? float(value) : undefined)),
  boolean: toBoolean,
  list: (value) => (isList(value) ? value : undefined),
  map: (value) => (isDict(value) ? value : undefined),
  any: (value) => value,
}

/** Reads a term as Heat reads a property of this kind. Undefined if it cannot be. */
export function convert(kind: Kind, term: Term): Term | undefined {
  if (term === UNKNOWN) return term
  const converted = CONVERTERS[kind](surface(term) ?? EMPTY[kind])
  return converted !== undefined && term instanceof Secret ? new Secret(reveal(converted)) : converted
}

/** Why `convert` refuses the term, if it does. */
export function mismatch(kind: Kind, term: Term): string | undefined {
  if (convert(kind, term) !== undefined) return undefined
  const advice = kind === 'string' && typeof surface(term) === 'number' ? '; put it in quotes' : ''
  const value = reveal(term)
  return `expected ${EXPECTED[kind]}, not ${typeof value === 'object' ? typeName(value) : quote(term)}${advice}`
}

/** Python's falsehood. What is not known yet is not empty. */
export function isEmpty(term: Term | undefined): boolean {
  return term !== UNKNOWN && !truthy(reveal(term ?? null))
}
