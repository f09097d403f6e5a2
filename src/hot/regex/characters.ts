import type { Cursor } from './cursor.ts'

/** What Python's `str.isspace` accepts, as the inside of a character class. */
export const SPACE = String.raw`\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000`

const UNICODE = new Map(Object.entries({ d: String.raw`\p{Nd}`, s: SPACE, w: String.raw`\p{L}\p{N}_` }))
const ASCII = new Map(Object.entries({ d: '0-9', s: String.raw`\t-\r\x20`, w: 'A-Za-z0-9_' }))

export const CONTROL_ESCAPES = new Map(Object.entries({ a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 }))

export function literal(code: number): string {
  const character = String.fromCodePoint(code)
  return /[A-Za-z0-9]/.test(character) ? character : `\\u{${code.toString(16)}}`
}

/** The class for `\d`, `\s`, `\w` or a capital of these, given the letter. */
export function category(letter: string, ascii: boolean): string {
  const lower = letter.toLowerCase()
  return `[${letter === lower ? '' : '^'}${(ascii ? ASCII : UNICODE).get(lower) ?? ''}]`
}

export function octal(cursor: Cursor, digits: string): number {
  const code = Number.parseInt(digits, 8)
  return code > 0o377 ? cursor.fail('octal escape above \\377') : code
}

/** The character that an escape stands for; the backslash has been read. */
export function escapedCode(cursor: Cursor): number {
  const hex = cursor.take(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}/y)
  if (hex) return Number.parseInt(hex[0].slice(1), 16)
  const digits = cursor.take(/[0-7]{1,3}/y)
  if (digits) return octal(cursor, digits[0])
  const character = cursor.next()
  const control = CONTROL_ESCAPES.get(character)
  if (control !== undefined) return control
  if (character === 'N') cursor.fail('\\N{name} is not supported; write \\uXXXX')
  if (/[A-Za-z0-9]/.test(character)) cursor.fail('unknown or incomplete escape')
  return character.codePointAt(0) ?? 0
}

function member(cursor: Cursor, ascii: boolean): number | string {
  if (cursor.done) cursor.fail('"[" is never closed')
  if (!cursor.accept('\\')) return cursor.next().codePointAt(0) ?? 0
  const letter = cursor.take(/[dswDSW]/y)
  return letter ? category(letter[0], ascii) : escapedCode(cursor)
}

/** Translates a character class; the "[" has been read. A "]" that comes first is an ordinary member. */
export function characterClass(cursor: Cursor, ascii: boolean): string {
  let source = cursor.accept('^') ? '[^' : '['
  do {
    const low = member(cursor, ascii)
    if (cursor.take(/-(?!\])/y)) {
      const high = member(cursor, ascii)
      if (typeof low === 'string' || typeof high === 'string' || high < low) cursor.fail('invalid character range')
      source += `${literal(low)}-${literal(high)}`
    } else source += typeof low === 'string' ? low : literal(low)
  } while (!cursor.accept(']'))
  return `${source}]`
}
