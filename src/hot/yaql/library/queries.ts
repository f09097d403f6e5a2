import { type Datum, DatumSet, isCollection, isTrue, type List, mutableList, same, stream } from '../types/datum.ts'
import { fail } from '../types/error.ts'
import {
  extension,
  index,
  integer,
  iterable,
  keywords,
  type Lambda,
  lambda,
  method,
  optional,
  rest,
} from '../calls/signature.ts'
import type { Overload } from '../calls/scope.ts'
import { memorize } from './generators.ts'

export function* distinct(items: Iterable<Datum>, keyOf?: Lambda): Generator<Datum> {
  const seen = new DatumSet()
  for (const item of items) if (seen.add(keyOf ? keyOf(item) : item)) yield item
}

function amount(count: number): number {
  return count < 0 ? fail('the count is negative') : Math.min(count, Number.MAX_SAFE_INTEGER)
}

function* takeWhile(items: Iterable<Datum>, predicate: Lambda): Generator<Datum> {
  for (const item of items) {
    if (!isTrue(predicate(item))) return
    yield item
  }
}

function* skipWhile(items: Iterable<Datum>, predicate: Lambda): Generator<Datum> {
  let started = false
  for (const item of items) if ((started ||= !isTrue(predicate(item)))) yield item
}

/** Ends with the shortest collection, or with the longest if there is a filler. */
function* zip(collections: readonly Iterable<Datum>[], filler?: Datum): Generator<List> {
  const sources = collections.map((collection) => collection[Symbol.iterator]())
  for (;;) {
    const row: Datum[] = []
    let ended = 0
    for (const source of sources) {
      const next = source.next()
      if (!next.done) row.push(next.value)
      else if (filler === undefined || ++ended === sources.length) return
      else row.push(filler)
    }
    yield row
  }
}

function* join(left: Iterable<Datum>, right: Iterable<Datum>, predicate: Lambda, selector: Lambda): Generator<Datum> {
  for (const a of left) for (const b of right) if (isTrue(predicate(a, b))) yield selector(a, b)
}

function* chunks(items: Iterable<Datum>, length: number): Generator<List> {
  if (length === 0) return
  let chunk: Datum[] = []
  for (const item of items) {
    if (chunk.push(item) < length) continue
    yield chunk
    chunk = []
  }
  if (chunk.length > 0) yield chunk
}

function* splitWhere(items: Iterable<Datum>, predicate: Lambda): Generator<List> {
  let run: Datum[] = []
  for (const item of items) {
    if (isTrue(predicate(item))) {
      yield run
      run = []
    } else run.push(item)
  }
  if (run.length > 0) yield run
}

function* sliceWhere(items: Iterable<Datum>, predicate: Lambda): Generator<List> {
  let run: Datum[] = []
  let previous: Datum = null
  for (const item of items) {
    const key = predicate(item)
    if (run.length > 0 && !same(key, previous)) {
      yield run
      run = []
    }
    run.push(item)
    previous = key
  }
  if (run.length > 0) yield run
}

const filtering = { collection: iterable, predicate: lambda }
const mapping = { collection: iterable, selector: lambda }
const counting = { collection: iterable, count: index }

export const QUERIES: Overload[] = [
  ...['where', 'filter'].map((name) =>
    method(name, filtering, (v) => stream(Iterator.from(v.collection).filter((item) => isTrue(v.predicate(item))))),
  ),
  ...['select', 'map'].map((name) =>
    method(name, mapping, (v) => stream(Iterator.from(v.collection).map((item) => v.selector(item)))),
  ),
  ...['limit', 'take'].map((name) =>
    method(name, counting, (v) => stream(Iterator.from(v.collection).take(amount(v.count)))),
  ),
  method('skip', counting, (v) => stream(Iterator.from(v.collection).drop(amount(v.count)))),
  method('selectMany', mapping, (v) =>
    stream(
      Iterator.from(v.collection).flatMap((item) => {
        const inner = v.selector(item)
        return isCollection(inner) ? inner : [inner]
      }),
    ),
  ),
  method('takeWhile', filtering, (v) => stream(takeWhile(v.collection, v.predicate))),
  method('skipWhile', filtering, (v) => stream(skipWhile(v.collection, v.predicate))),
  extension('distinct', { collection: iterable, keySelector: optional(lambda) }, (v) =>
    stream(distinct(v.collection, v.keySelector)),
  ),
  extension('enumerate', { collection: iterable, start: optional(integer, 0n) }, (v) =>
    stream(Iterator.from(v.collection).map((item, i) => mutableList([v.start + BigInt(i), item]))),
  ),
  method('zip', { collections: rest(iterable) }, (v) => stream(zip(v.collections))),
  method('zipLongest', { collections: rest(iterable), named: keywords }, (v) =>
    stream(zip(v.collections, v.named.get('default') ?? null)),
  ),
  method('join', { collection1: iterable, collection2: iterable, predicate: lambda, selector: lambda }, (v) =>
    stream(join(v.collection1, memorize(v.collection2), v.predicate, v.selector)),
  ),
  method('slice', { collection: iterable, length: index }, (v) => stream(chunks(v.collection, amount(v.length)))),
  method('splitWhere', filtering, (v) => stream(splitWhere(v.collection, v.predicate))),
  method('sliceWhere', filtering, (v) => stream(sliceWhere(v.collection, v.predicate))),
  method('splitAt', { collection: iterable, index }, (v) => {
    const items = [...v.collection]
    return mutableList([items.slice(0, v.index), items.slice(v.index)])
  }),
  method('defaultIfEmpty', { collection: iterable, default: iterable }, (v) => {
    const items = memorize(v.collection)
    return items[Symbol.iterator]().next().done ? v.default : items
  }),
]
