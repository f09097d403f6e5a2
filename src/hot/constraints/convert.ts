import type { ParameterType } from '../core/definition.ts'
import { JsonError, loads } from '../value/json.ts'
import { str, strip, toNumber, typeName } from '../value/python.ts'
import { isList, type Value } from '../value/value.ts'

export const PARAMETER_TYPES: readonly ParameterType[] = ['string', 'number', 'comma_delimited_list', 'json', 'boolean']

/** Its message never holds the value. */
export class ConversionError extends Error {
  override readonly name = 'ConversionError'
}

/** What a parameter of this type makes of a value. Throws ConversionError. */
export function toParameterType(type: ParameterType, value: Value): Value {
  switch (type) {
    case 'string':
      return str(value)
    case 'number':
      return toNumber(value) ?? refuse('a number', value)
    case 'boolean':
      return toBoolean(value) ?? refuse('a boolean (true, false, yes, no, on, off, t, f, y, n, 1 or 0)', value)
    case 'comma_delimited_list':
      if (isList(value)) return value.map(str)
      return typeof value === 'string' ? splitList(value) : refuse('a list or comma-separated text', value)
    case 'json':
      return typeof value === 'string' && value !== '' ? readJson(value) : value
  }
}

export function refuse(expected: string, value: Value): never {
  throw new ConversionError(
    `expected ${expected}, but got ${typeof value === 'string' ? 'other text' : typeName(value)}`,
  )
}

export function toBoolean(value: Value): boolean | undefined {
  const word = strip(str(value)).toLowerCase()
  if (/^(1|t|true|on|y|yes)$/.test(word)) return true
  return /^(0|f|false|off|n|no)$/.test(word) ? false : undefined
}

export function splitList(text: string): string[] {
  return text === '' ? [] : text.split(',')
}

function readJson(text: string): Value {
  try {
    return loads(text)
  } catch (error) {
    if (error instanceof JsonError) throw new ConversionError(`the text is not valid JSON: ${error.message}`)
    throw error
  }
}
