import { isDict, isList, type Value } from '../../value/value.ts'
import { DateTime } from './calendar.ts'
import { type Datum, DatumSet, isCollection, limited, YaqlDict, type Pair, typeName } from './datum.ts'
import { fail } from './error.ts'
import { checkCount, nested, chargeForText } from './budget.ts'
import { strftime } from './time-format.ts'
import { toText } from './text.ts'

export function fromValue(value: Value): Datum {
  if (isList(value)) return value.map(fromValue)
  return isDict(value) ? new YaqlDict(Array.from(value, ([key, item]): Pair => [key, fromValue(item)])) : value
}

function toKey(key: Datum): string {
  if (typeof key === 'object' && key !== null) fail(`a key in the result cannot be of type ${typeName(key)}`)
  return chargeForText(toText(key))
}

export function toValue(datum: Datum): Value {
  if (typeof datum === 'string') return chargeForText(datum)
  if (typeof datum === 'bigint') chargeForText(datum.toString(16))
  if (datum === null || typeof datum !== 'object') return datum
  if (datum instanceof DateTime) return strftime(datum, '%Y-%m-%dT%H:%M:%S.%f')
  if (datum instanceof YaqlDict) {
    checkCount(datum.size)
    return nested(() => new Map(datum.pairs().map(([key, item]) => [toKey(key), toValue(item)])))
  }
  if (!isCollection(datum)) return fail(`the result cannot hold a value of type ${typeName(datum)}`)
  const items = nested(() => Array.from(limited(datum), toValue))
  if (datum instanceof DatumSet && items.some((item) => isList(item) || isDict(item))) {
    fail('the result cannot hold a set of lists or dicts; add .toList()')
  }
  return items
}
