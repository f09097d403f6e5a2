import type { PropertyProblem, ChangeMethod } from '../../engine/resource/resource-type.ts'
import { isList, type TermDict } from '../../hot/value/value.ts'

/** Has a value other than an empty one, or will have once it is known. */
export function isGiven(terms: TermDict, property: string): boolean {
  const term = terms.get(property)
  return isList(term) ? term.length > 0 : Boolean(term)
}

export function problemIf(condition: unknown, property: string, message: string): PropertyProblem[] {
  return condition ? [{ property, message }] : []
}

/** Takes the checked properties, in which one that is not known yet, and may turn out empty, is undefined. */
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
  return isGiven(terms, first) || isGiven(terms, second) ? [] : [{ message: `Give either "${first}" or "${second}".` }]
}

/** For a property that the service can set and change, but not clear. */
export function neverCleared(property: string, before: unknown, after: unknown): ChangeMethod | undefined {
  if (Boolean(before) === Boolean(after)) return undefined
  return after ? { action: 'update', irreversible: [property] } : { action: 'replace', because: [property] }
}
