import { isDict, isList, type Value } from './value.ts'

/** Python refuses to read longer integers, which would take quadratic time. */
export const MAX_INT_DIGITS = 4300

// oxlint-disable-next-line no-control-regex -- Python counts the separators U+001C to U+001F as white space.
const SPACE = /[\p{White_Space}\x1c-\x1f]/u

export function str(value: Value): string {
  return typeof value === 'string' ? value : repr(value)
}

export function repr(value: Value): string {
  if (isList(value)) return `[${value.map(repr).join(', ')}]`
  if (isDict(value)) return `{${[...value].map(([key, item]) => `${repr(key)}: ${repr(item)}`).join(', ')}}`
  if (typeof value === 'string') return stringRepr(value)
  if (typeof value === 'number') return floatRepr(value)
  if (typeof value === 'boolean') return value ? 'True' : 'False'
  return value === null ? 'None' : value.toString()
}

function floatRepr(value: number): string {
  if (Number.isNaN(value)) return 'nan'
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf'
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0'
  const magnitude = Math.abs(value)
  if (magnitude >= 1e16 || magnitude < 1e-4) return value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2')
  return Number.isInteger(value) ? `${value}.0` : String(value)
}

const ESCAPES = new Map(Object.entries({ '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\', ' ': ' ' }))

function stringRepr(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'"
  const body = text.replace(/[\\'\p{C}\p{Z}]/gu, (char) => {
    if (char === "'") return quote === "'" ? "\\'" : char
    return ESCAPES.get(char) ?? hexEscape(char.codePointAt(0) ?? 0)
  })
  return quote + body + quote
}

function hexEscape(code: number): string {
  const [letter, width] = code <= 0xff ? ['x', 2] : code <= 0xffff ? ['u', 4] : ['U', 8]
  return `\\${letter}${code.toString(16).padStart(width, '0')}`
}

export function truthy(value: Value): boolean {
  if (isList(value)) return value.length > 0
  if (isDict(value)) return value.size > 0
  return typeof value === 'number' ? value !== 0 : Boolean(value)
}

/** The kind of a value as a message names it: "a string", "a map", "null". */
export function typeName(value: Value): string {
  if (isList(value)) return 'a list'
  if (isDict(value)) return 'a map'
  if (typeof value === 'bigint') return 'an integer'
  return value === null ? 'null' : `a ${typeof value}`
}

/** Python measures and indexes a string by code point. */
export function characters(text: string): string[] {
  return Array.from(text)
}

/** Python's order of strings, which is by code point. */
export function compareText(a: string, b: string): number {
  let at = 0
  while (at < a.length && a[at] === b[at]) at++
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1)
}

/** `text.strip()`. */
export function strip(text: string): string {
  let [start, end] = [0, text.length]
  while (start < end && SPACE.test(text.charAt(start))) start++
  while (end > start && SPACE.test(text.charAt(end - 1))) end--
  return text.slice(start, end)
}

/** `text.split()`. */
export function words(text: string): string[] {
  return text.split(SPACE).filter((word) => word !== '')
}

/** A number's text with ASCII digits and no grouping underscores. Unicode lays out each script's digits in order. */
function numeral(text: string): string {
  const ascii = strip(text).replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    const code = digit.codePointAt(0) ?? 0
    let zero = code
    while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--
    return String((code - zero) % 10)
  })
  return ascii.replace(/(?<=\d)_(?=\d)/g, '')
}

/** `int(text)`, or undefined where Python raises. */
export function int(text: string): bigint | undefined {
  const digits = numeral(text)
  return digits.length <= MAX_INT_DIGITS && /^[+-]?\d+$/.test(digits) ? BigInt(digits) : undefined
}

/** `float(text)`, or undefined where Python raises. */
export function float(text: string): number | undefined {
  const digits = numeral(text)
  if (/^[+-]?inf(inity)?$/i.test(digits)) return digits.startsWith('-') ? -Infinity : Infinity
  if (/^[+-]?nan$/i.test(digits)) return NaN
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(digits) ? Number(digits) : undefined
}

/** `int(value)`, or undefined where Python raises. */
export function toInt(value: Value): bigint | undefined {
  if (typeof value === 'string') return int(value)
  if (typeof value === 'number') return Number.isFinite(value) ? BigInt(Math.trunc(value)) : undefined
  return typeof value === 'bigint' || typeof value === 'boolean' ? BigInt(value) : undefined
}

/** Heat's reading of a number: text is an int if it can be, or else a float. To Python a boolean is a number. */
export function toNumber(value: Value): bigint | number | boolean | undefined {
  if (typeof value === 'string') return int(value) ?? float(value)
  return typeof value === 'object' ? undefined : value
}
