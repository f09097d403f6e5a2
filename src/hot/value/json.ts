import { type PathStep, isDict, isList, type Dict, type Value } from './value.ts'
import { compareText, MAX_INT_DIGITS, repr } from './python.ts'

/** How deep lists and maps may nest in one document. */
export const MAX_DEPTH = 200

/** Python's `json.dumps`: ASCII only, with a space after each comma and colon. */
export function dumps(value: Value, options: { readonly sortKeys?: boolean } = {}): string {
  if (isList(value)) return `[${value.map((item) => dumps(item, options)).join(', ')}]`
  if (isDict(value)) {
    const entries = options.sortKeys ? [...value].toSorted(([a], [b]) => compareText(a, b)) : [...value]
    return `{${entries.map(([key, item]) => `${dumps(key)}: ${dumps(item, options)}`).join(', ')}}`
  }
  if (typeof value === 'string') return JSON.stringify(value).replace(/[\u007f-\uffff]/g, unicodeEscape)
  return typeof value === 'number' && Number.isFinite(value) ? repr(value) : String(value)
}

function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
}

/** Its message never quotes the text. */
export class JsonError extends Error {
  constructor(reason: string, offset: number) {
    super(`${reason} at character ${offset + 1}`)
    this.name = 'JsonError'
  }
}

/** Told where in the text each entry of a list or map begins. */
export type OffsetRecorder = (container: readonly Value[] | Dict, step: PathStep, offset: number) => void

/** Python's `json.loads`: `1.0` stays a float, integers are exact and keys keep their order. Throws JsonError. */
export function loads(text: string, mark?: OffsetRecorder): Value {
  return new JsonReader(text, mark).document()
}

const BLANKS = /[ \t\n\r]*/y
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y
const WORD = /null|true|false|NaN|-?Infinity/y

class JsonReader {
  readonly #text: string
  readonly #mark: OffsetRecorder | undefined
  #at = 0

  constructor(text: string, mark: OffsetRecorder | undefined) {
    this.#text = text
    this.#mark = mark
  }

  document(): Value {
    const value = this.#value(0)
    if (this.#peek() !== '') throw new JsonError('unexpected text after the value', this.#at)
    return value
  }

  #value(depth: number): Value {
    if (depth > MAX_DEPTH) throw new JsonError(`more than ${MAX_DEPTH} levels of nesting`, this.#at)
    if (this.#accept('[')) return this.#list(depth)
    if (this.#accept('{')) return this.#dict(depth)
    if (this.#peek() === '"') return this.#string()
    const word = this.#match(WORD)
    if (word === undefined) return this.#number()
    if (word === 'true' || word === 'false') return word === 'true'
    return word === 'null' ? null : Number(word)
  }

  #number(): bigint | number {
    const digits = this.#match(NUMBER)
    if (digits === undefined) throw new JsonError('expected a value', this.#at)
    if (/[.eE]/.test(digits)) return Number(digits)
    if (digits.length > MAX_INT_DIGITS) throw new JsonError(`an integer of over ${MAX_INT_DIGITS} digits`, this.#at)
    return BigInt(digits)
  }

  #string(): string {
    const start = this.#at
    let end = start + 1
    while (end < this.#text.length && this.#text[end] !== '"') end += this.#text[end] === '\\' ? 2 : 1
    this.#at = end + 1
    try {
      return String(JSON.parse(this.#text.slice(start, this.#at)))
    } catch {
      throw new JsonError('a malformed string', start)
    }
  }

  #list(depth: number): Value {
    const list: Value[] = []
    if (this.#accept(']')) return list
    do {
      this.#peek()
      this.#mark?.(list, list.length, this.#at)
      list.push(this.#value(depth + 1))
    } while (this.#accept(','))
    this.#expect(']')
    return list
  }

  #dict(depth: number): Value {
    const dict = new Map<string, Value>()
    if (this.#accept('}')) return dict
    do {
      if (this.#peek() !== '"') throw new JsonError('expected a key in double quotes', this.#at)
      const start = this.#at
      const key = this.#string()
      this.#mark?.(dict, key, start)
      this.#expect(':')
      dict.set(key, this.#value(depth + 1))
    } while (this.#accept(','))
    this.#expect('}')
    return dict
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at
    const found = pattern.exec(this.#text)?.[0]
    this.#at += found?.length ?? 0
    return found
  }

  #peek(): string {
    this.#match(BLANKS)
    return this.#text.charAt(this.#at)
  }

  #accept(char: string): boolean {
    const found = this.#peek() === char
    if (found) this.#at++
    return found
  }

  #expect(char: string): void {
    if (!this.#accept(char)) throw new JsonError(`expected "${char}"`, this.#at)
  }
}
