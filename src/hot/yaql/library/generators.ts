import { charge } from '../../core/budget.ts'
import { type Collection, type Datum, DatumSet, isTrue, Stream, stream } from '../types/datum.ts'
import { fail } from '../types/error.ts'
import { checkBytes } from '../types/budget.ts'
import {
  anything,
  boolean,
  func,
  index,
  integer,
  iterable,
  type Lambda,
  lambda,
  method,
  optional,
} from '../calls/signature.ts'
import type { Overload } from '../calls/scope.ts'
import { checkSize } from '../types/size.ts'
import { members } from './lists.ts'

/** Makes an iterator readable any number of times. */
export function memorize(collection: Collection): Collection {
  if (!(collection instanceof Stream)) return collection
  const source = collection[Symbol.iterator]()
  const seen: Datum[] = []
  function* replay(): Generator<Datum> {
    for (let i = 0; ; i++) {
      if (i === seen.length) {
        const next = source.next()
        if (next.done) return
        checkBytes(8 * seen.push(next.value))
      }
      yield seen[i] ?? null
    }
  }
  return new Stream(replay)
}

function* sequence(start: bigint, step: bigint, stop?: bigint): Generator<Datum> {
  const within = (value: bigint): boolean => stop === undefined || (step > 0n ? value < stop : value > stop)
  for (let value = start; within(value); value += step) yield checkSize(value)
}

function* repeat(value: Datum, times: number): Generator<Datum> {
  for (let left = times < 0 ? Infinity : times; left > 0; left--) yield value
}

function* cycle(collection: Collection): Generator<Datum> {
  const items = memorize(collection)
  while (!items[Symbol.iterator]().next().done) yield* items
}

interface GenerateOptions {
  readonly initial: Datum
  readonly producer: Lambda
  readonly selector: Lambda | undefined
  readonly decycle: boolean
}

function* generate({ initial, producer, selector, decycle }: GenerateOptions, predicate: Lambda): Generator<Datum> {
  const seen = new DatumSet()
  for (let item = initial; isTrue(predicate(item)); item = producer(item)) {
    if (decycle && !checkSize(seen).add(item)) return
    yield selector ? selector(item) : item
  }
}

function* traverse({ initial, producer, selector, decycle }: GenerateOptions, depthFirst: boolean): Generator<Datum> {
  const seen = new DatumSet()
  let queue = [initial]
  for (let item = queue.shift(); item !== undefined; item = queue.shift()) {
    charge()
    if (decycle && !checkSize(seen).add(item)) continue
    yield selector ? selector(item) : item
    const produced = [...members(producer(item))]
    queue = checkSize(depthFirst ? [...produced, ...queue] : [...queue, ...produced])
  }
}

const generateParameters = { producer: lambda, selector: optional(lambda), decycle: optional(boolean, false) }

export const GENERATORS: Overload[] = [
  func('range', { stop: integer }, ({ stop }) => stream(sequence(0n, 1n, stop))),
  func('range', { start: integer, stop: integer, step: optional(integer, 1n) }, ({ start, stop, step }) =>
    step === 0n ? fail('the step of a range is zero') : stream(sequence(start, step, stop)),
  ),
  func('sequence', { start: optional(integer, 0n), step: optional(integer, 1n) }, (v) =>
    stream(sequence(v.start, v.step)),
  ),
  method('repeat', { value: anything, times: optional(index, -1) }, (v) => stream(repeat(v.value, v.times))),
  method('cycle', { collection: iterable }, (v) => stream(cycle(v.collection))),
  method('memorize', { collection: iterable }, (v) => memorize(v.collection)),
  func('generate', { initial: anything, predicate: lambda, ...generateParameters }, (v) =>
    stream(generate(v, v.predicate)),
  ),
  func('generateMany', { initial: anything, ...generateParameters, depthFirst: optional(boolean, false) }, (v) =>
    stream(traverse(v, v.depthFirst)),
  ),
]
