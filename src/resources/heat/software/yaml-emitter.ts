import { Failure } from '../../../engine/model/failure.ts'
import { compareText, str } from '../../../hot/value/python.ts'
import { type Dict, isDict, isList, type Scalar, type Value } from '../../../hot/value/value.ts'

// Templates hash, search and compare this text, so it is laid out byte for byte as libyaml does it for Heat.
// No JavaScript library quotes and folds the same way.

const WIDTH = 80
const LONGEST_TEXT = 16 * 1024 * 1024
const LONGEST_SIMPLE_KEY = 128

/** Text that YAML 1.1 would read as something other than a string. */
const NOT_A_STRING = new RegExp(
  `^(?:${[
    '|~|null|Null|NULL|<<|=',
    'yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF',
    '[-+]?(?:0b[01_]+|0[0-7_]*|0x[\\da-fA-F_]+|[1-9][\\d_]*(?::[0-5]?\\d)*)',
    '(?:[-+]?\\d[\\d_]*\\.[\\d_]*|\\.\\d[\\d_]*)(?:[eE][-+]\\d+)?',
    '[-+]?\\d[\\d_]*(?::[0-5]?\\d)+\\.[\\d_]*|[-+]?\\.(?:inf|Inf|INF)|\\.(?:nan|NaN|NAN)',
    '\\d{4}-\\d\\d-\\d\\d',
    '\\d{4}-\\d\\d?-\\d\\d?(?:[Tt]| +)\\d\\d?:\\d\\d:\\d\\d(?:\\.\\d*)?(?: *(?:Z|[-+]\\d\\d?(?::\\d\\d)?))?',
  ].join('|')})$`,
)
const NEEDS_ESCAPES = /[^\n -~]| \n|\n /
const NEEDS_QUOTES = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #| $|\n/
const LINE_BREAK = /[\n\r\u0085\u2028\u2029]/
const ESCAPES = new Map(
  Object.entries({
    '\0': '0',
    '\u0007': 'a',
    '\b': 'b',
    '\t': 't',
    '\n': 'n',
    '\v': 'v',
    '\f': 'f',
    '\r': 'r',
    '\u001B': 'e',
    '"': '"',
    '\\': '\\',
    '\u0085': 'N',
    '\u00A0': '_',
    '\u2028': 'L',
    '\u2029': 'P',
  }),
)

function escape(character: string): string {
  const code = character.codePointAt(0) ?? 0
  const [letter, digits] = code <= 0xff ? ['x', 2] : code <= 0xff_ff ? ['u', 4] : ['U', 8]
  return `\\${ESCAPES.get(character) ?? letter + code.toString(16).toUpperCase().padStart(digits, '0')}`
}

function literal(scalar: Exclude<Scalar, string>): string {
  if (typeof scalar !== 'number') return String(scalar)
  return str(scalar)
    .replace(/^(-?\d+)e/, '$1.0e')
    .replace(/inf|nan/, '.$&')
}

class Emitter {
  text = ''
  #column = 0

  /** `inline` is set after `- `, `? ` or `: `, where a collection starts on the same line. */
  node(value: Value, indent: number, inline: boolean): void {
    if (isDict(value) && value.size > 0) return this.#mapping(value, indent, inline)
    if (isList(value) && value.length > 0) return this.#sequence(value, inline ? indent : indent - 2, inline)
    if (!inline) this.#write(' ')
    if (isDict(value)) this.#write('{}')
    else if (isList(value)) this.#write('[]')
    else if (typeof value === 'string') this.#string(value, Math.max(indent, 2), WIDTH)
    else this.#write(literal(value))
  }

  #sequence(list: readonly Value[], indent: number, inline: boolean): void {
    for (const [index, item] of list.entries()) {
      if (index > 0 || !inline) this.#newline(indent)
      this.#write('- ')
      this.node(item, indent + 2, true)
    }
  }

  #mapping(dict: Dict, indent: number, inline: boolean): void {
    const keys = [...dict.keys()].toSorted(compareText)
    for (const [index, key] of keys.entries()) {
      if (index > 0 || !inline) this.#newline(indent)
      const simple = Buffer.byteLength(key) <= LONGEST_SIMPLE_KEY && !LINE_BREAK.test(key)
      if (!simple) this.#write('? ')
      this.#string(key, indent + 2, simple ? Infinity : WIDTH)
      if (!simple) this.#newline(indent)
      this.#write(simple ? ':' : ': ')
      this.node(dict.get(key) ?? null, indent + 2, !simple)
    }
  }

  #string(text: string, indent: number, width: number): void {
    if (NEEDS_ESCAPES.test(text)) return this.#doubleQuoted(text, indent, width)
    const quote = NEEDS_QUOTES.test(text) || NOT_A_STRING.test(text) ? "'" : ''
    this.#write(quote)
    for (const { 0: run, index } of text.matchAll(/\n+| +|[^\n ]+/g)) {
      if (run.startsWith('\n')) {
        this.#write(run)
        this.#newline(indent)
      } else if (run === ' ' && this.#column > width && index > 0 && index < text.length - 1) this.#newline(indent)
      else this.#write(quote ? run.replaceAll("'", "''") : run)
    }
    this.#write(quote)
  }

  #doubleQuoted(text: string, indent: number, width: number): void {
    this.#write('"')
    for (const { 0: run, index } of text.matchAll(/ +|[^ ]+/g)) {
      if (run.startsWith(' ') && this.#column > width && index > 0 && index < text.length - 1) {
        this.#newline(indent)
        if (run.length > 1) this.#write(`\\${run.slice(1)}`)
      } else this.#write(run.replaceAll(/[^ -~]|["\\]/gu, escape))
    }
    this.#write('"')
  }

  #write(text: string): void {
    this.text += text
    this.#column += text.length
  }

  #newline(indent: number): void {
    this.text += `\n${' '.repeat(indent)}`
    this.#column = indent
    // Indentation can make the text hundreds of times as large as the value.
    if (this.text.length > LONGEST_TEXT)
      throw new Failure('Template', `the document is past the limit of ${LONGEST_TEXT} bytes`)
  }
}

/** A block-style YAML document with sorted keys, in ASCII. */
export function emitYaml(document: Value): string {
  const emitter = new Emitter()
  emitter.node(document, 0, true)
  return `${emitter.text}\n`
}
