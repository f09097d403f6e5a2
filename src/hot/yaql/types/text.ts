/// <reference lib="esnext.iterator" />
import { characters, MAX_INT_DIGITS, repr } from '../../value/python.ts'
import { type Datum, isMutable, isSequence, YaqlDict, Opaque, typeName } from './datum.ts'
import { fail } from './error.ts'
import { nested, chargeForText } from './budget.ts'
import { joinText } from './size.ts'

function listed<T>(items: Iterable<T>, show: (item: T) => string): string {
  return nested(() => joinText(Iterator.from(items).map(show), ', '))
}

/** Python's `repr`. */
export function represent(datum: Datum): string {
  if (datum === null || typeof datum !== 'object') {
    const text = chargeForText(repr(datum))
    return typeof datum === 'bigint' && text.length > MAX_INT_DIGITS ? fail('the integer has too many digits') : text
  }
  if (datum instanceof YaqlDict) return `{${listed(datum.pairs(), ([k, v]) => `${represent(k)}: ${represent(v)}`)}}`
  if (isSequence(datum)) {
    const items = listed(datum, represent)
    return isMutable(datum) ? `[${items}]` : `(${items}${datum.length === 1 ? ',' : ''})`
  }
  if (datum instanceof Opaque || datum.view) return fail(`this ${typeName(datum)} has no text form`)
  return datum.size === 0 ? 'frozenset()' : `frozenset({${listed(datum, represent)}})`
}

/** Python's `str`. */
export function pythonText(datum: Datum): string {
  if (typeof datum === 'string') return datum
  return datum instanceof Opaque ? datum.text() : represent(datum)
}

/** yaql's `str`, which is also how JSON spells a key. */
export function toText(datum: Datum): string {
  return datum === null || typeof datum === 'boolean' ? String(datum) : pythonText(datum)
}

/** Python counts and indexes text by code point. */
export function codePoints(text: string): string[] {
  return characters(chargeForText(text))
}
