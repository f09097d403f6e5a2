import { MAX_INT_DIGITS } from '../../value/python.ts'
import { CONTROL_ESCAPES } from '../../regex/characters.ts'
import type { Scalar } from '../../value/value.ts'
import { YaqlError } from '../types/error.ts'

export interface Token {
  readonly kind: 'constant' | 'word' | 'function' | 'variable' | 'symbol' | 'end'
  readonly text: string
  readonly value: Scalar
  readonly position: number
}

const WORD = String.raw`[\p{L}\p{N}_]`
const NAME = String.raw`[\p{L}_]${WORD}*`
const TOKEN = new RegExp(
  [
    String.raw`(?<variable>\$${WORD}*)`,
    String.raw`(?<number>\d+(?:\.\d+)?(?!${WORD}))`,
    String.raw`(?<call>${NAME})\(`,
    `(?<word>(?!__)${NAME})`,
    String.raw`(?<quote>['"\x60])(?<quoted>(?:(?!\k<quote>)[^\\]|\\[^\n])*)\k<quote>`,
    String.raw`\?\.|=>|=~|!~|>=|<=|!=|->|[-+*/<>=.,()[\]{}]`,
  ].join('|'),
  'uy',
)
const ESCAPE = /\\(?:U.{8}|u.{4}|x..|[0-7]{1,3}|N\{[^}]{1,100}\}|[\\'"abfnrtv])/gu
const CONSTANTS = new Map<string, Scalar>(Object.entries({ true: true, false: false, null: null }))
const WORD_OPERATORS = new Set(['and', 'or', 'not', 'in', 'mod'])

function unescape(escape: string, position: number): string {
  const body = escape.slice(1)
  if (/^[0-7]/.test(body)) return String.fromCodePoint(Number.parseInt(body, 8))
  if (body.length === 1) return String.fromCodePoint(CONTROL_ESCAPES.get(body) ?? body.charCodeAt(0))
  const code = /^[xuU][\da-fA-F]+$/.test(body) ? Number.parseInt(body.slice(1), 16) : Infinity
  if (code <= 0x10ffff) return String.fromCodePoint(code)
  throw new YaqlError('invalid or unsupported escape in a string; backquotes keep backslashes', 'other', position)
}

function toToken(match: RegExpExecArray): Token {
  const { variable, number, call, word, quote, quoted = '' } = match.groups ?? {}
  const position = match.index
  const token = (kind: Token['kind'], value: Scalar = null): Token => ({
    kind,
    text: call ?? match[0],
    value,
    position,
  })
  if (variable) return token('variable')
  if (call) return token('function')
  if (number?.includes('.')) return token('constant', Number(number))
  if (number && number.length > MAX_INT_DIGITS) throw new YaqlError('the number is too long', 'limit', position)
  if (number) return token('constant', BigInt(number))
  if (quote === '`') return token('constant', quoted.replaceAll('\\`', '`'))
  if (quote)
    return token(
      'constant',
      quoted.replaceAll(ESCAPE, (escape) => unescape(escape, position)),
    )
  if (!word || WORD_OPERATORS.has(word)) return token('symbol')
  return CONSTANTS.has(word) ? token('constant', CONSTANTS.get(word)) : token('word')
}

function describeMistake(rest: string): string {
  if (/^['"`]/.test(rest)) return 'the string is never closed'
  if (rest.startsWith('__')) return 'a name cannot start with "__"'
  return /^\d/.test(rest) ? 'a name cannot start with a digit' : `unexpected character ${JSON.stringify(rest[0])}`
}

export function tokenize(source: string): Token[] {
  const tokens: Token[] = []
  for (let at = 0; at < source.length;) {
    if (' \t\r\n'.includes(source.charAt(at))) {
      at++
      continue
    }
    TOKEN.lastIndex = at
    const match = TOKEN.exec(source)
    if (!match) throw new YaqlError(describeMistake(source.slice(at)), 'other', at)
    tokens.push(toToken(match))
    at += match[0].length
  }
  return tokens
}
