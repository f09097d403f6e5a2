import { float, int, MAX_INT_DIGITS } from '../value/python.ts'
import type { Scalar } from '../value/value.ts'

const NULL = /^(?:~|null|Null|NULL|)$/
const TRUE = /^(?:yes|Yes|YES|true|True|TRUE|on|On|ON)$/
const FALSE = /^(?:no|No|NO|false|False|FALSE|off|Off|OFF)$/
const INTEGER = /^[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)$/
const FRACTION = /^(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$/
const OTHER_FLOAT = /^(?:[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/

/** The tag that YAML 1.1, as PyYAML reads it, gives to unquoted text. Heat leaves dates as text. */
export function implicitTag(text: string): string {
  if (NULL.test(text)) return 'null'
  if (TRUE.test(text) || FALSE.test(text)) return 'bool'
  if (text === '<<') return 'merge'
  if (text === '=') return 'value'
  if (text.length > MAX_INT_DIGITS) return /^[-+]?\d+$/.test(text) ? 'int' : 'str'
  if (INTEGER.test(text)) return 'int'
  return FRACTION.test(text) || OTHER_FLOAT.test(text) ? 'float' : 'str'
}

/** The value of a scalar with one of the standard tags, or undefined if the text does not fit the tag. */
export function construct(tag: string, text: string): Scalar | undefined {
  switch (tag) {
    case 'str':
    case 'timestamp':
      return text
    case 'binary':
      return Buffer.from(text, 'base64').toString()
    case 'null':
      return null
    case 'bool':
      return TRUE.test(text.toLowerCase()) ? true : FALSE.test(text.toLowerCase()) ? false : undefined
    case 'int':
      return text.length > MAX_INT_DIGITS ? undefined : integer(text.replaceAll('_', ''))
    case 'float':
      return fraction(text.replaceAll('_', '').toLowerCase())
    default:
      return undefined
  }
}

function integer(text: string): bigint | undefined {
  const magnitude = unsignedInteger(text.replace(/^[-+]/, ''))
  return magnitude !== undefined && text.startsWith('-') ? -magnitude : magnitude
}

function unsignedInteger(digits: string): bigint | undefined {
  if (/^0(?:b[01]+|x[\da-fA-F]+|o[0-7]+)$/.test(digits)) return BigInt(digits)
  if (digits.startsWith('0')) return /^[0-7]+$/.test(digits) ? BigInt(`0o${digits}`) : undefined
  const places = digits.split(':').map(int)
  return places.every((place) => place !== undefined) ? places.reduce((sum, place) => sum * 60n + place) : undefined
}

function fraction(text: string): number | undefined {
  const places = text
    .replace(/^[-+]?(\.(?=inf$|nan$))?/, '')
    .split(':')
    .map(float)
  if (!places.every((place) => place !== undefined)) return undefined
  const magnitude = places.reduce((sum, place) => sum * 60 + place)
  return text.startsWith('-') ? -magnitude : magnitude
}
