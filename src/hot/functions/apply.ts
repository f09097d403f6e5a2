import { type PathStep, derive, isList, type Term, type Value } from '../value/value.ts'
import type { FunctionCall } from './call.ts'

/** Computes from the plain values of some arguments. The result is unknown or secret if any of them is. */
export function apply(call: FunctionCall, steps: readonly PathStep[], compute: (...values: Value[]) => Value): Term {
  const terms = steps.map((step) => call.evaluate(step))
  return combine(terms, compute)
}

export function combine(terms: readonly Term[], compute: (...values: Value[]) => Value): Term {
  return derive(terms, (values) => compute(...(isList(values) ? values : [])))
}
