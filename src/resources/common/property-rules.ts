import type { PropertyProblem, ChangeMethod } from '../../engine/resource/resource-type.ts'
import { isList, type TermDict, type Term } from '../../hot/value/value.ts'

/** Templates pass an empty string or list for "none". A value that is not known yet counts as given. */
export function isGiven(term: Term | undefined): boolean {
  return isList(term) ? term.length > 0 : term !== undefined && term !== null && term !== ''
}

export function givenKeys(terms: TermDict, keys: readonly string[]): string[] {
  return keys.filter((key) => isGiven(terms.get(key)))
}

export function problemIf(condition: unknown, property: string, message: string): PropertyProblem[] {
  return condition ? [{ property, message }] : []
}

/** Takes the typed properties, where a value that is not known yet is undefined, since it may turn out to be empty. */
export function notBoth(
  properties: Readonly<Record<string, unknown>>,
  first: string,
  second: string,
): PropertyProblem[] {
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value))
  const both = isSet(properties[first]) && isSet(properties[second])
  return problemIf(both, second, `"${first}" and "${second}" cannot be given together.`)
}

export function atLeastOne(terms: TermDict, first: string, second: string): PropertyProblem[] {
  return isGiven(terms.get(first)) || isGiven(terms.get(second))
    ? []
    : [{ message: `Give either "${first}" or "${second}".` }]
}

/** For a property that the service can set and change, but not clear. */
export function neverCleared(property: string, before: unknown, after: unknown): ChangeMethod | undefined {
  if (Boolean(before) === Boolean(after)) return undefined
  return after ? { action: 'update', irreversible: [property] } : { action: 'replace', because: [property] }
}
