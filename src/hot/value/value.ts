/**
 * Templates see Python's data model: `bigint` is its int, `number` its float, and a `Map` its ordered dict.
 * Keys are strings because Heat passes every template through JSON.
 */
export type Scalar = null | boolean | bigint | number | string
export type Value = Scalar | readonly Value[] | Dict
export type Dict = ReadonlyMap<string, Value>

/** A value that must not be shown: from a Secret, a hidden parameter or a generator, or derived from one. */
export class Secret {
  readonly value: Value
  constructor(value: Value) {
    this.value = value
  }
}

/** Not known until applied. */
export const UNKNOWN: unique symbol = Symbol('not known until applied')

/** A value any part of which may be secret or not known yet. */
export type Term = Scalar | Secret | typeof UNKNOWN | readonly Term[] | TermDict
export type TermDict = ReadonlyMap<string, Term>

export const MASK = '******'

export function isList<T extends Term | undefined>(term: T): term is Extract<T, readonly unknown[]> {
  return Array.isArray(term)
}

export function isDict<T extends Term | undefined>(term: T): term is Extract<T, ReadonlyMap<string, unknown>> {
  return term instanceof Map
}

type Leaf = Scalar | Secret | typeof UNKNOWN

function someLeaf(term: Term, test: (leaf: Leaf) => boolean): boolean {
  if (isList(term)) return term.some((item) => someLeaf(item, test))
  if (!isDict(term)) return test(term)
  for (const item of term.values()) if (someLeaf(item, test)) return true
  return false
}

export function mapLeaves(term: Term, change: (leaf: Leaf) => Value): Value
export function mapLeaves(term: Term, change: (leaf: Leaf) => Term): Term
export function mapLeaves(term: Term, change: (leaf: Leaf) => Term): Term {
  if (isList(term)) return term.map((item) => mapLeaves(item, change))
  if (isDict(term)) return new Map([...term].map(([key, item]) => [key, mapLeaves(item, change)]))
  return change(term)
}

export function isKnown(term: Term): boolean {
  return !someLeaf(term, (leaf) => leaf === UNKNOWN)
}

export function hasSecret(term: Term): boolean {
  return someLeaf(term, (leaf) => leaf instanceof Secret)
}

function isPlain(term: Term): term is Value {
  return !someLeaf(term, (leaf) => leaf === UNKNOWN || leaf instanceof Secret)
}

/** The real value. What is not known yet reads as null. */
export function reveal(term: Term): Value {
  if (isPlain(term)) return term
  return mapLeaves(term, (leaf): Value => (leaf instanceof Secret ? leaf.value : leaf === UNKNOWN ? null : leaf))
}

/** The value as it may be shown. */
export function mask(term: Term): Value {
  return mapLeaves(term, (leaf): Value => (leaf instanceof Secret ? MASK : leaf === UNKNOWN ? null : leaf))
}

/** Makes a whole term secret. */
export function conceal(term: Term): Term {
  return isKnown(term) ? new Secret(reveal(term)) : UNKNOWN
}

/** Applies a function of plain values; the result is unknown or secret if any part of the argument is. */
export function derive(argument: Term, compute: (value: Value) => Value): Term {
  if (!isKnown(argument)) return UNKNOWN
  const result = compute(reveal(argument))
  return hasSecret(argument) ? new Secret(result) : result
}

/** Python's `==`: `1 == 1.0 == True`, and the order of a dict's keys does not matter. */
export function equal(a: Value, b: Value): boolean {
  if (a === b) return true
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, i) => equal(item, b[i] ?? null))
  if (isDict(a)) {
    if (!isDict(b) || a.size !== b.size) return false
    for (const [key, item] of a) if (!b.has(key) || !equal(item, b.get(key) ?? null)) return false
    return true
  }
  const [x, y] = [asNumber(a), asNumber(b)]
  // oxlint-disable-next-line oxc/double-comparisons -- `===` never holds between a bigint and a number
  return x !== undefined && y !== undefined && x <= y && x >= y
}

function asNumber(value: Value): bigint | number | undefined {
  if (typeof value === 'boolean') return Number(value)
  return typeof value === 'bigint' || typeof value === 'number' ? value : undefined
}

/** The string that a dict has under `key`, or undefined if there is no dict or no string. */
export function stringAt(value: Value, key: string): string | undefined {
  const item = isDict(value) ? value.get(key) : undefined
  return typeof item === 'string' ? item : undefined
}

/** A key of a dict or an index of a list. */
export type PathStep = string | number
