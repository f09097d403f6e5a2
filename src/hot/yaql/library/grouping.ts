import {
  type Datum,
  isSequence,
  isTrue,
  Lazy,
  type List,
  YaqlDict,
  mutableList,
  type Pair,
  same,
  stream,
} from '../types/datum.ts'
import { applyOperator } from '../calls/dispatch.ts'
import { YaqlError } from '../types/error.ts'
import type { YaqlScope, Overload } from '../calls/scope.ts'
import { instanceOf, iterable, type Lambda, lambda, method, optional } from '../calls/signature.ts'

type Comparison = (a: Datum, b: Datum) => number

class Ordered extends Lazy {
  readonly #items: Iterable<Datum>
  readonly #compare: Comparison

  constructor(items: Iterable<Datum>, compare: Comparison) {
    let sorted: Datum[] | undefined
    super(() => (sorted ??= [...items].toSorted(compare)).values())
    this.#items = items
    this.#compare = compare
  }

  thenBy(next: Comparison): Ordered {
    return new Ordered(this.#items, (a, b) => this.#compare(a, b) || next(a, b))
  }
}

function sorting(suffix: string, direction: 1 | -1): Overload[] {
  function by(selector: Lambda, scope: YaqlScope): Comparison {
    return (left, right) => {
      const [a, b] = [selector(left), selector(right)]
      if (isTrue(applyOperator('<', a, b, scope))) return -direction
      return isTrue(applyOperator('>', a, b, scope)) ? direction : 0
    }
  }
  return [
    method(
      `orderBy${suffix}`,
      { collection: iterable, selector: lambda },
      (v, scope) => new Ordered(v.collection, by(v.selector, scope)),
    ),
    method(`thenBy${suffix}`, { collection: instanceOf(Ordered), selector: lambda }, (v, scope) =>
      v.collection.thenBy(by(v.selector, scope)),
    ),
  ]
}

type Group = readonly [Datum, List]

function group(items: Iterable<Datum>, keyOf: Lambda, valueOf: Lambda | undefined): Group[] {
  const groups = new YaqlDict()
  for (const item of items) {
    const value = valueOf ? valueOf(item) : item
    const key = keyOf(item)
    const earlier = groups.get(key)
    groups.set(key, mutableList([...(isSequence(earlier) ? earlier : []), value]))
  }
  return groups.pairs().map(([key, values]: Pair) => [key, isSequence(values) ? values : []])
}

function attempt(aggregator: Lambda, argument: Datum): Datum | YaqlError {
  try {
    return aggregator(argument)
  } catch (error) {
    if (error instanceof YaqlError && error.kind !== 'limit') return error
    throw error
  }
}

function isPair(result: Datum | YaqlError): result is List {
  return !(result instanceof YaqlError) && isSequence(result) && result.length === 2
}

/**
 * An aggregator gets a group's values. Before yaql 1.1.2 it got `[key, values]` and returned such a pair,
 * so that is tried when it fails, unless an earlier group has shown it to be of the newer kind.
 */
function* aggregate(groups: readonly Group[], aggregator: Lambda): Generator<Datum> {
  let failure: YaqlError | undefined
  let mayBeOld = true
  for (const [key, values] of groups) {
    const result = failure ?? attempt(aggregator, values)
    if (result instanceof YaqlError) {
      failure = result
      const old = mayBeOld && failure.kind !== 'other' ? attempt(aggregator, [key, values]) : failure
      if (!isPair(old)) throw failure
      yield old
    } else {
      mayBeOld &&= values.length === 2 && isPair(result) && same(result[0] ?? null, values[0] ?? null)
      yield [key, result]
    }
  }
}

export const GROUPING: Overload[] = [
  ...sorting('', 1),
  ...sorting('Descending', -1),
  method(
    'groupBy',
    { collection: iterable, keySelector: lambda, valueSelector: optional(lambda), aggregator: optional(lambda) },
    (v) => {
      const groups = group(v.collection, v.keySelector, v.valueSelector)
      return stream(v.aggregator ? aggregate(groups, v.aggregator) : groups)
    },
  ),
]
