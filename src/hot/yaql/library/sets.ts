import { type Datum, DatumSet } from '../types/datum.ts'
import { fail } from '../types/error.ts'
import {
  anything,
  extension,
  func,
  iterable,
  method,
  ofType,
  operator,
  ordering,
  rest,
  set,
  typeTest,
} from '../calls/signature.ts'
import type { Overload } from '../calls/scope.ts'
import { spread } from './lists.ts'

function real(members: DatumSet): DatumSet {
  return members.view ? fail('the keys or items of a dict need .toSet() first') : members
}

function outside(a: DatumSet, b: DatumSet): Datum[] {
  return [...a].filter((item) => !b.has(item))
}

function union(a: DatumSet, b: Iterable<Datum>): DatumSet {
  return new DatumSet([...real(a), ...b])
}

function difference(a: DatumSet, b: DatumSet): DatumSet {
  return new DatumSet(outside(real(a), b))
}

function inclusion(a: DatumSet, b: DatumSet): number {
  return outside(a, b).length === 0 || outside(b, a).length === 0 ? a.size - b.size : Number.NaN
}

const two = { left: set, right: set }
const realSet = ofType((datum): datum is DatumSet => datum instanceof DatumSet && !datum.view, real)

export const SETS: Overload[] = [
  func('set', { args: rest(anything) }, ({ args }) => new DatumSet(spread(args))),
  method('toSet', { collection: iterable }, ({ collection }) => new DatumSet(collection)),
  extension('len', { set }, (v) => BigInt(v.set.size)),
  typeTest('isSet', (value) => value instanceof DatumSet, 'arg'),
  ...ordering(set, set, inclusion),
  operator('+', realSet, realSet, union),
  operator('-', set, set, difference),
  method('union', two, ({ left, right }) => union(left, right)),
  method('difference', two, ({ left, right }) => difference(left, right)),
  method('intersect', two, ({ left, right }) => new DatumSet([...real(left)].filter((item) => right.has(item)))),
  method('symmetricDifference', two, ({ left, right }) => union(difference(left, right), outside(right, left))),
  method('add', { set, values: rest(anything) }, (v) => union(v.set, v.values)),
  method('remove', { set, values: rest(anything) }, (v) => difference(v.set, new DatumSet(v.values))),
]
