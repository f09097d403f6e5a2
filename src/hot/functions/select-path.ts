import { characters, int } from '../value/python.ts'
import {
  conceal,
  hasSecret,
  isDict,
  isKnown,
  isList,
  reveal,
  Secret,
  UNKNOWN,
  type Term,
  type Value,
} from '../value/value.ts'

/** `get_attr`'s path: a step that leads nowhere gives null, and only an integer indexes a list. */
export function followPath(term: Term, path: readonly Term[]): Term {
  return follow(term, path, select, null)
}

/** `get_param`'s path: a step that leads nowhere gives an empty string, and `"1"` also indexes a list. */
export function followParameterPath(term: Term, path: readonly Term[]): Term {
  const selectLoosely = (from: Term, step: Value): Term | undefined =>
    select(from, typeof step === 'string' && !isDict(from) ? (int(step) ?? null) : step)
  return follow(term, path, selectLoosely, '')
}

type Selector = (from: Term, step: Value) => Term | undefined

function follow(term: Term, path: readonly Term[], pick: Selector, missing: Value): Term {
  if (!isKnown(path)) return UNKNOWN
  let secret = hasSecret(path)
  let current = term
  for (const step of path) {
    if (current === UNKNOWN) return UNKNOWN
    secret ||= current instanceof Secret
    const next = pick(current instanceof Secret ? current.value : current, reveal(step))
    if (next === undefined) return missing
    current = next
  }
  return secret ? conceal(current) : current
}

/** Python's `from[step]`, or undefined where it raises. */
export function select(from: Value, step: Value): Value | undefined
export function select(from: Term, step: Value): Term | undefined
export function select(from: Term, step: Value): Term | undefined {
  if (isDict(from)) return typeof step === 'string' ? from.get(step) : undefined
  if (typeof step !== 'bigint' && typeof step !== 'boolean') return undefined
  if (typeof from === 'string') return characters(from).at(Number(step))
  return isList(from) ? from.at(Number(step)) : undefined
}
