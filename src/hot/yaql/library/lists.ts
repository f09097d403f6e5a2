import { charge } from '../../core/budget.ts'
import {
  type Datum,
  isCollection,
  isMutable,
  isSequence,
  Lazy,
  limited,
  type List,
  YaqlDict,
  mutableList,
  same,
  Stream,
  stream,
  typeName,
} from '../types/datum.ts'
import { fail } from '../types/error.ts'
import { checkBytes } from '../types/budget.ts'
import {
  anything,
  extension,
  func,
  index,
  iterable,
  list,
  method,
  ofType,
  operator,
  optional,
  rest,
  typeTest,
} from '../calls/signature.ts'
import type { Overload } from '../calls/scope.ts'
import { pythonSizeOf } from '../types/size.ts'
import { codePoints } from '../types/text.ts'

/** What a Python `for` loop would see: also the characters of a string and the keys of a dict. */
export function members(datum: Datum): Iterable<Datum> {
  if (typeof datum === 'string') return codePoints(datum)
  if (datum instanceof YaqlDict) return datum.pairs().map(([key]) => key)
  return isCollection(datum) ? datum : fail(`expected a collection, not ${typeName(datum)}`)
}

function chain(collections: readonly Iterable<Datum>[]): Stream {
  return stream(collections.values().flatMap((collection) => collection))
}

function* flatten(items: Iterable<Datum>, opens: (item: Datum) => boolean): Generator<Datum> {
  for (const item of items) {
    charge()
    if (isCollection(item) && opens(item)) yield* stream(flatten(item, opens))
    else yield item
  }
}

/** The arguments of `list` and `set`: iterators are opened, other collections are not. */
export function spread(args: List): List {
  return [...limited(stream(flatten(args, (item) => item instanceof Stream)))]
}

function repeat(items: List, times: number): List {
  const length = items.length === 0 ? 0 : items.length * Math.max(0, times)
  checkBytes(8 * length)
  const result = Array.from({ length }, (_, i) => items[i % items.length] ?? null)
  return isMutable(items) ? mutableList(result) : result
}

function contains(items: Iterable<Datum>, wanted: Datum): boolean {
  return Iterator.from(items).some((item) => same(item, wanted))
}

/** A negative count reaches to the end. */
function replace(items: Iterable<Datum>, position: number, count: number, values: Iterable<Datum>): Stream {
  return stream(
    Iterator.from(items).flatMap((item, i) => {
      if (i < position || (count >= 0 && i >= position + count)) return [item]
      return i === Math.max(0, position) ? values : []
    }),
  )
}

function* insert(items: Iterable<Datum>, position: number, values: Iterable<Datum>): Generator<Datum> {
  let count = 0
  for (const item of items) {
    if (count++ === position) yield* values
    yield item
  }
  if (position >= count) yield* values
}

const count = optional(index, 1)

export const LISTS: Overload[] = [
  func('#list', { args: rest(anything) }, ({ args }) => {
    checkBytes(args.reduce((sum: number, item) => sum + pythonSizeOf(item), 0))
    return args
  }),
  func('list', { args: rest(anything) }, ({ args }) => spread(args)),
  method('toList', { collection: iterable }, ({ collection }) => [...collection]),
  method('flatten', { collection: iterable }, ({ collection }) => stream(flatten(collection, isCollection))),
  func('#indexer', { list, index }, (v) => {
    const item = v.list.at(v.index)
    return item === undefined ? fail('the list has no item at this index', 'index') : item
  }),
  extension('len', { sequence: list }, ({ sequence }) => BigInt(sequence.length)),
  typeTest('isList', isSequence, 'arg'),
  typeTest('isIterable', isCollection),
  operator('in', anything, iterable, (value, collection) => contains(collection, value)),
  method('contains', { collection: iterable, value: anything }, (v) => contains(v.collection, v.value)),
  operator('+', iterable, iterable, (a, b) =>
    isSequence(a) && isSequence(b) && !isMutable(a) && !isMutable(b) ? [...a, ...b] : chain([a, b]),
  ),
  operator('*', list, index, repeat),
  operator('*', index, list, (times, items) => repeat(items, times)),
  extension('concat', { collections: rest(iterable) }, ({ collections }) => chain(collections)),
  extension('append', { collection: iterable, args: rest(anything) }, (v) => chain([v.collection, v.args])),
  method('delete', { collection: iterable, position: index, count }, (v) =>
    replace(v.collection, v.position, v.count, []),
  ),
  method('replace', { collection: iterable, position: index, value: anything, count }, (v) =>
    replace(v.collection, v.position, v.count, [v.value]),
  ),
  method('replaceMany', { collection: iterable, position: index, values: iterable, count }, (v) =>
    replace(v.collection, v.position, v.count, v.values),
  ),
  method('insert', { collection: list, position: index, value: anything }, (v) =>
    mutableList(v.collection.toSpliced(v.position, 0, v.value)),
  ),
  method(
    'insert',
    { collection: ofType((datum) => datum instanceof Lazy, limited), position: index, value: anything },
    (v) => stream(insert(v.collection, v.position, [v.value])),
  ),
  method('insertMany', { collection: iterable, position: index, values: iterable }, (v) =>
    stream(insert(v.collection, Math.max(0, v.position), v.values)),
  ),
  method('reverse', { collection: iterable }, ({ collection }) => stream([...collection].toReversed())),
]
