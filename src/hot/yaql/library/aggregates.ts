import { type Datum, isTrue, same, Stream, stream } from '../types/datum.ts'
import { applyOperator } from '../calls/dispatch.ts'
import { fail } from '../types/error.ts'
import type { YaqlScope, Overload } from '../calls/scope.ts'
import { anything, extension, instanceOf, iterable, type Lambda, lambda, method, optional } from '../calls/signature.ts'
import { larger, smaller } from './math.ts'

function orElse(item: Datum | undefined, fallback?: Datum): Datum {
  if (item !== undefined) return item
  return fallback === undefined ? fail('the collection is empty and there is no default') : fallback
}

function last(items: Iterable<Datum>): Datum | undefined {
  let latest: Datum | undefined
  for (const item of items) latest = item
  return latest
}

function* accumulate(items: Iterable<Datum>, combine: Lambda, seed: Datum | undefined): Generator<Datum> {
  let total = seed
  if (total !== undefined) yield total
  for (const item of items) yield (total = total === undefined ? item : combine(total, item))
  orElse(total)
}

function fold(name: string, combine: (a: Datum, b: Datum, scope: YaqlScope) => Datum): Overload {
  return method(name, { collection: iterable, initial: optional(anything) }, (v, scope) =>
    orElse(last(accumulate(v.collection, (a, b) => combine(a, b, scope), v.initial))),
  )
}

function count(items: Iterable<Datum>): bigint {
  return BigInt(Iterator.from(items).reduce((total: number) => total + 1, 0))
}

function positions(items: Iterable<Datum>, test: (item: Datum) => Datum): Iterable<bigint> {
  return Iterator.from(items).flatMap((item, i) => (isTrue(test(item)) ? [BigInt(i)] : []))
}

function first(items: Iterable<Datum>): Datum | undefined {
  const [item] = items
  return item
}

function searches(ofName: string, whereName: string, pick: typeof first): Overload[] {
  return [
    method(
      ofName,
      { collection: iterable, item: anything },
      (v) => pick(positions(v.collection, (item) => same(item, v.item))) ?? -1n,
    ),
    method(
      whereName,
      { collection: iterable, predicate: lambda },
      (v) => pick(positions(v.collection, v.predicate)) ?? -1n,
    ),
  ]
}

const testing = { collection: iterable, predicate: optional(lambda) }
const picking = { collection: iterable, default: optional(anything) }
const folding = { collection: iterable, selector: lambda, seed: optional(anything) }

export const AGGREGATES: Overload[] = [
  extension('any', testing, ({ collection, predicate }) =>
    Iterator.from(collection).some((item) => !predicate || isTrue(predicate(item))),
  ),
  extension('all', testing, ({ collection, predicate }) =>
    Iterator.from(collection).every((item) => isTrue(predicate ? predicate(item) : item)),
  ),
  extension('len', { collection: instanceOf(Stream) }, ({ collection }) => count(collection)),
  method('count', { collection: iterable }, ({ collection }) => count(collection)),
  fold('sum', (a, b, scope) => applyOperator('+', a, b, scope)),
  fold('max', larger),
  fold('min', smaller),
  ...['aggregate', 'reduce'].map((name) =>
    method(name, folding, (v) => orElse(last(accumulate(v.collection, v.selector, v.seed)))),
  ),
  method('accumulate', folding, (v) => stream(accumulate(v.collection, v.selector, v.seed))),
  method('first', picking, (v) => orElse(first(v.collection), v.default)),
  method('last', picking, (v) => orElse(last(v.collection), v.default)),
  method('single', { collection: iterable }, ({ collection }) => {
    const [item, another] = collection
    return item !== undefined && another === undefined ? item : fail('the collection does not have exactly one item')
  }),
  ...searches('indexOf', 'indexWhere', first),
  ...searches('lastIndexOf', 'lastIndexWhere', last),
]
