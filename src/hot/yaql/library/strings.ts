import { compareText } from '../../value/python.ts'
import { SPACE } from '../../regex/characters.ts'
import { type Datum, type List, mutableList } from '../types/datum.ts'
import { fail } from '../types/error.ts'
import { format } from '../types/format.ts'
import { checkBytes, chargeForText } from '../types/budget.ts'
import {
  anything,
  boolean,
  dict,
  extension,
  func,
  index,
  iterable,
  keywords,
  method,
  nullable,
  operator,
  optional,
  ordering,
  rest,
  string,
  stringOrNull,
  typeTest,
} from '../calls/signature.ts'
import type { Overload } from '../calls/scope.ts'
import { joinText } from '../types/size.ts'
import { codePoints, toText } from '../types/text.ts'

const IS_SPACE = new RegExp(`[${SPACE}]`)
const WORDS = new RegExp(`[^${SPACE}]+`, 'g')
const LOWER = 'abcdefghijklmnopqrstuvwxyz'
const LETTERS = LOWER + LOWER.toUpperCase()
const PUNCTUATION = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~'
const WHITESPACE = ' \t\n\r\v\f'
const ALPHABETS = Object.entries({
  digits: '0123456789',
  hexdigits: '0123456789abcdefABCDEF',
  asciiLowercase: LOWER,
  asciiUppercase: LOWER.toUpperCase(),
  asciiLetters: LETTERS,
  letters: LETTERS,
  octdigits: '01234567',
  punctuation: PUNCTUATION,
  printable: `0123456789${LETTERS}${PUNCTUATION}${WHITESPACE}`,
  lowercase: LOWER,
  uppercase: LOWER.toUpperCase(),
  whitespace: WHITESPACE,
})

function strip(text: string, chars?: string, side: 'left' | 'right' | 'both' = 'both'): string {
  const unwanted = new Set(codePoints(chars ?? ''))
  const keeps = (character: string): boolean =>
    chars === undefined ? !IS_SPACE.test(character) : !unwanted.has(character)
  const points = codePoints(text)
  const end = side === 'left' ? points.length : points.findLastIndex(keeps) + 1
  const start = side === 'right' ? 0 : points.findIndex(keeps)
  return start < 0 ? '' : points.slice(start, end).join('')
}

function splitWords(text: string, most: number): string[] {
  const words = [...text.matchAll(WORDS)]
  const remainder = words[most]
  const whole = words.map(([word]) => word)
  return remainder ? [...whole.slice(0, most), text.slice(remainder.index)] : whole
}

function split(text: string, separator: string | undefined, most: number): string[] {
  if (separator === undefined) return splitWords(chargeForText(text), most)
  if (separator === '') fail('the separator is empty')
  const parts = chargeForText(text).split(separator)
  return most < 0 || most >= parts.length ? parts : [...parts.slice(0, most), parts.slice(most).join(separator)]
}

function backwards(text: string): string {
  return codePoints(text).toReversed().join('')
}

function replace(text: string, old: string, replacement: string, most: number): string {
  if (old !== '') return joinText(split(text, old, most), replacement)
  const points = [...codePoints(text), '']
  return joinText(points.map((character, i) => (most < 0 || i < most ? replacement + character : character)))
}

/** Python's `find` and `rfind`, with slice bounds. */
function find(text: string, sub: string, last: boolean, start: number, end: number = Infinity): bigint {
  const points = codePoints(text)
  const bound = (at: number): number => (at < 0 ? Math.max(0, at + points.length) : at)
  if (bound(start) > Math.min(bound(end), points.length)) return -1n
  const window = points.slice(start, end).join('')
  const at = last ? window.lastIndexOf(sub) : window.indexOf(sub)
  return BigInt(at < 0 ? -1 : bound(start) + codePoints(window.slice(0, at)).length)
}

function finders(name: string, last: boolean): Overload[] {
  return [
    method(name, { string, sub: string, start: optional(index, 0) }, (v) => find(v.string, v.sub, last, v.start)),
    method(name, { string, sub: string, start: index, length: index }, (v) => {
      const start = v.start < 0 ? v.start + codePoints(v.string).length : v.start
      return find(v.string, v.sub, last, start, v.length < 0 ? Infinity : start + v.length)
    }),
  ]
}

function repeat(text: string, times: number): string {
  if (text === '' || times <= 0) return ''
  checkBytes(text.length * times)
  return text.repeat(times)
}

function join(items: Iterable<Datum>, separator: string): string {
  return joinText(Iterator.from(items).map(toText), separator)
}

function characters(chosen: Readonly<Record<string, boolean>>): List {
  return [...new Set(ALPHABETS.flatMap(([name, members]) => (chosen[name] ? codePoints(members) : [])))]
}

const splitting = { string, separator: nullable(string), maxSplits: optional(index, -1) }
const trimming = { string, chars: nullable(string) }

export const STRINGS: Overload[] = [
  ...ordering(string, string, (a, b) => compareText(chargeForText(a), b)),
  operator('+', string, string, (a, b) => a + b),
  operator('*', string, index, repeat),
  operator('*', index, string, (times, text) => repeat(text, times)),
  operator('in', string, string, (part, text) => text.includes(part)),
  func('concat', { args: rest(string) }, ({ args }) => joinText(args)),
  func('str', { value: anything }, ({ value }) => toText(value)),
  typeTest('isString', (value) => typeof value === 'string', 'arg'),
  extension('len', { string }, (v) => BigInt(codePoints(v.string).length)),
  method('toUpper', { string }, (v) => v.string.toUpperCase()),
  method('toLower', { string }, (v) => v.string.toLowerCase()),
  method('toCharArray', { string }, (v) => codePoints(v.string)),
  method('split', splitting, (v) => mutableList(split(v.string, v.separator, v.maxSplits))),
  method('rightSplit', splitting, (v) => {
    const parts = split(backwards(v.string), v.separator && backwards(v.separator), v.maxSplits)
    return mutableList(parts.map(backwards).toReversed())
  }),
  method('join', { sequence: iterable, separator: string }, (v) => join(v.sequence, v.separator)),
  method('join', { separator: string, sequence: iterable }, (v) => join(v.sequence, v.separator)),
  method('trim', trimming, (v) => strip(v.string, v.chars)),
  method('trimLeft', trimming, (v) => strip(v.string, v.chars, 'left')),
  method('trimRight', trimming, (v) => strip(v.string, v.chars, 'right')),
  extension('norm', { ...trimming, string: stringOrNull }, (v) => strip(v.string ?? '', v.chars) || null),
  extension('isEmpty', { string: stringOrNull, trim: optional(boolean, true), chars: nullable(string) }, (v) =>
    v.trim ? !strip(v.string ?? '', v.chars) : !v.string,
  ),
  method('replace', { string, old: string, new: string, count: optional(index, -1) }, (v) =>
    replace(v.string, v.old, v.new, v.count),
  ),
  method('replace', { string, replacements: dict, count: optional(index, -1) }, (v) =>
    v.replacements.pairs().reduce((text, [old, next]) => replace(text, toText(old), toText(next), v.count), v.string),
  ),
  extension(
    'format',
    { __format: string, args: rest(anything), named: keywords },
    ({ __format: template, args, named }) => format(template, args, named),
  ),
  method('substring', { string, start: index, length: optional(index, -1) }, (v) => {
    const points = codePoints(v.string)
    const start = v.start < 0 ? v.start + points.length : v.start
    return points.slice(start, start + (v.length < 0 ? points.length : v.length)).join('')
  }),
  ...finders('indexOf', false),
  ...finders('lastIndexOf', true),
  method('startsWith', { string, prefixes: rest(string) }, (v) => v.prefixes.some((part) => v.string.startsWith(part))),
  method('endsWith', { string, suffixes: rest(string) }, (v) => v.suffixes.some((part) => v.string.endsWith(part))),
  func<Record<string, boolean>>(
    'characters',
    Object.fromEntries(ALPHABETS.map(([name]) => [name, optional(boolean, false)])),
    characters,
  ),
]
