import { dumps } from '../../hot/value/json.ts'
import { fromPlain } from '../../hot/value/plain.ts'
import { hasSecret, isDict, mask, MASK, type Term, type Value } from '../../hot/value/value.ts'
import type { Instance } from '../machine/instance.ts'
import type { DriftValue } from '../model/stack-status.ts'
import type { Difference } from '../resource/resource-type.ts'
import type { State } from '../state/state.ts'

const LONGEST_VALUE = 512

/** What stands in the place of a secret is taken for a secret too, such as a password that someone has changed. */
function maskedLike(wanted: Term, actual: Value): Value {
  if (!hasSecret(wanted)) return actual
  if (!isDict(wanted) || !isDict(actual)) return MASK
  return new Map([...actual].map(([key, item]) => [key, maskedLike(wanted.get(key) ?? null, item)]))
}

/** It is masked before it is cut, because half of a secret would not be found. */
function shown(state: State, value: Value): string {
  const text = state.secrets.mask(typeof value === 'string' ? value : dumps(value))
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE - 3).toWellFormed()}...` : text
}

/** The wanted and the actual value of each drifted property, as text that may be shown. */
export function driftValues(
  state: State,
  { properties, pins }: Instance,
  differences: ReadonlyMap<string, Difference>,
): DriftValue[] {
  const named = (value: Value): Value => {
    const [pin] = pins.find(([, id]) => id === value) ?? []
    return pin === undefined ? value : pin.slice(pin.indexOf(':') + 1)
  }
  return [...differences].map(([property, difference]) => {
    const stated = properties.get(property) ?? null
    const wanted = difference.wanted === undefined || hasSecret(stated) ? mask(stated) : fromPlain(difference.wanted)
    const actual = maskedLike(stated, fromPlain(difference.actual))
    return { property, wanted: shown(state, named(wanted)), actual: shown(state, actual) }
  })
}
