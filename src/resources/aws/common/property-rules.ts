import type { PropertyProblem } from '../../../engine/resource/resource-type.ts'
import { type TermDict, UNKNOWN } from '../../../hot/value/value.ts'
import { givenKeys } from '../../common/property-rules.ts'

/** A value that is not known yet may turn out to be empty, so it does not count towards "both". */
export function exactlyOne(terms: TermDict, first: string, second: string): PropertyProblem[] {
  const given = givenKeys(terms, [first, second])
  if (given.length === 0) return [{ message: `give either ${first} or ${second}` }]
  const both = given.filter((name) => terms.get(name) !== UNKNOWN).length > 1
  return both ? [{ property: second, message: `give either ${first} or ${second}, not both` }] : []
}
