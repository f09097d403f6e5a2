import {
  type Datum,
  DatumSet,
  isMutable,
  isSequence,
  Lazy,
  limited,
  YaqlDict,
  type Pair,
  Rule,
  same,
  stream,
  typeName,
} from '../types/datum.ts'
import { fail } from '../types/error.ts'
import { nested } from '../types/budget.ts'
import {
  anything,
  dict,
  extension,
  func,
  index,
  instanceOf,
  iterable,
  type Lambda,
  lambda,
  method,
  operator,
  optional,
  rest,
  typeTest,
  withRules,
} from '../calls/signature.ts'
import type { Overload } from '../calls/scope.ts'
import { members } from './lists.ts'
import { distinct } from './queries.ts'

interface Mergers {
  readonly listMerger: Lambda | undefined
  readonly itemMerger: Lambda | undefined
}

function toPair(item: Datum): Pair {
  const [key, value] = members(item)
  return key === undefined || value === undefined ? fail('each item for a dict needs a key and a value') : [key, value]
}

function updated(base: YaqlDict, pairs: readonly Pair[]): YaqlDict {
  return new YaqlDict([...base.pairs(), ...pairs])
}

function without(base: YaqlDict, keys: Iterable<Datum>): YaqlDict {
  const result = new YaqlDict(base.pairs(), true)
  for (const key of keys) result.delete(key)
  return result
}

function mergeValues(a: Datum, b: Datum, mergers: Mergers, levels: number): Datum {
  if (levels === 1 || !(b instanceof YaqlDict || isSequence(b)))
    return mergers.itemMerger ? mergers.itemMerger(a, b) : b
  if (a instanceof YaqlDict && b instanceof YaqlDict) return nested(() => merge(a, b, mergers, levels && levels - 1))
  if (!isSequence(a) || !isSequence(b)) return fail(`cannot merge ${typeName(a)} with ${typeName(b)}`)
  if (mergers.listMerger) return mergers.listMerger(a, b)
  if (isMutable(a) !== isMutable(b)) fail('cannot merge these two kinds of list; add .toList()')
  return [...limited(stream(distinct([...a, ...b])))]
}

function merge(a: YaqlDict, b: YaqlDict, mergers: Mergers, levels: number): YaqlDict {
  const result = new YaqlDict([...a.pairs(), ...b.pairs()], true)
  for (const [key, value] of a.pairs()) {
    const other = b.get(key)
    if (other !== undefined) result.set(key, mergeValues(value, other, mergers, levels))
  }
  return result
}

function lookUp(v: { dict: YaqlDict; key: Datum; default: Datum | undefined }): Datum {
  const value = v.dict.get(v.key)
  if (value !== undefined) return value
  return v.default === undefined ? fail('the dict has no such key') : v.default
}

const rules = rest(instanceOf(Rule))

export const DICTS: Overload[] = [
  ...[
    ...['#map', 'dict'].map((name) => func(name, { rules }, (v) => new YaqlDict(v.rules.map(({ pair }) => pair)))),
    func('dict', { items: iterable }, ({ items }) => new YaqlDict(Array.from(items, toPair))),
    method('set', { dict, rules }, (v) =>
      updated(
        v.dict,
        v.rules.map(({ pair }) => pair),
      ),
    ),
    method('set', { dict, key: anything, value: anything }, (v) => updated(v.dict, [[v.key, v.value]])),
    method('set', { dict, replacements: dict }, (v) => updated(v.dict, v.replacements.pairs())),
  ].map(withRules),
  method('toDict', { collection: iterable, keySelector: lambda, valueSelector: optional(lambda) }, (v) => {
    const pair = (item: Datum): Pair => [v.keySelector(item), v.valueSelector ? v.valueSelector(item) : item]
    return new YaqlDict(Array.from(v.collection, pair), true)
  }),
  func('#indexer', { dict, key: anything, default: optional(anything) }, lookUp),
  method('get', { dict, key: anything, default: optional(anything, null) }, lookUp),
  method('keys', { dict }, (v) => new DatumSet(members(v.dict), true)),
  method('items', { dict }, (v) => new DatumSet(v.dict.pairs(), true)),
  method(
    'values',
    { dict },
    (v) =>
      new Lazy(() =>
        v.dict
          .pairs()
          .values()
          .map(([, value]) => value),
      ),
  ),
  method('containsKey', { dict, key: anything }, (v) => v.dict.get(v.key) !== undefined),
  method('containsValue', { dict, value: anything }, (v) => v.dict.pairs().some(([, value]) => same(value, v.value))),
  method('delete', { dict, keys: rest(anything) }, (v) => without(v.dict, v.keys)),
  method('deleteAll', { dict, keys: iterable }, (v) => without(v.dict, v.keys)),
  method(
    'mergeWith',
    { dict, another: dict, listMerger: optional(lambda), itemMerger: optional(lambda), maxLevels: optional(index, 0) },
    (v) => merge(v.dict, v.another, v, v.maxLevels),
  ),
  operator('+', dict, dict, (a, b) => updated(a, b.pairs())),
  extension('len', { dict }, (v) => BigInt(v.dict.size)),
  typeTest('isDict', (value) => value instanceof YaqlDict, 'arg'),
]
