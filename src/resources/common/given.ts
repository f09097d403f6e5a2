import type { Term, TermDict } from '../../hot/value/value.ts'

/** Templates pass an empty string for "none". What is not known yet counts as given. */
export function isGiven(term: Term | undefined): boolean {
  return term !== undefined && term !== null && term !== ''
}

export function givenKeys(terms: TermDict, keys: readonly string[]): string[] {
  return keys.filter((key) => isGiven(terms.get(key)))
}
