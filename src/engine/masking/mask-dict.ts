import { type Dict, mask, reveal, type TermDict } from '../../hot/value/value.ts'

/** Replaces each `Secret` by the mask, and each unknown value by null. */
export function maskDict(terms: TermDict): Dict {
  return new Map([...terms].map(([key, term]) => [key, mask(term)]))
}

export function revealDict(terms: TermDict): Dict {
  return new Map([...terms].map(([key, term]) => [key, reveal(term)]))
}
