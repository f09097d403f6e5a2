import { isDict, isList, mask, type Term, type TermDict, type Value } from '../../hot/value/value.ts'

/** Plain data with secrets masked, as status shows it. An integer that a float would round stays a bigint. */
export function masked(term: Term): unknown {
  const plain = (value: Value): unknown => {
    if (isList(value)) return value.map(plain)
    if (isDict(value)) return Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]))
    return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value
  }
  return plain(mask(term))
}

export function maskedRecord(terms: TermDict): Record<string, unknown> {
  return Object.fromEntries([...terms].map(([key, term]) => [key, masked(term)]))
}
