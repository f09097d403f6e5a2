import { category, characterClass, escapedCode, literal } from './characters.ts'
import { Cursor } from './cursor.ts'
import { RegexError } from './error.ts'

/** A JavaScript pattern for the `v` flag, in which Python's group N is named `gN`. */
export interface Translation {
  readonly source: string
  readonly ignoreCase: boolean
  readonly groups: number
  readonly names: ReadonlyMap<string, number>
}

interface Piece {
  readonly source: string
  /** How many characters it matches, when that is always the same; a look-behind needs it. */
  readonly width: number | undefined
  readonly kind?: 'anchor' | 'repeat'
}

export const ANY = String.raw`[\s\S]`
const MAX_DEPTH = 100
const MAX_REPEAT = 2 ** 32 - 2
// V8 cannot be interrupted while it compiles, and Unicode classes are what makes that slow.
const MAX_LENGTH = 20_000
const MAX_WORD_CLASSES = 200
const MAX_DIGIT_CLASSES = 1000

const anchor = (source: string): Piece => ({ source, width: 0, kind: 'anchor' })
const single = (source: string): Piece => ({ source, width: 1 })

class Translator {
  readonly #cursor: Cursor
  readonly #names = new Map<string, number>()
  readonly #closed = new Map<number, number | undefined>()
  #flags: string
  #groups = 0
  #atomics = 0
  #depth = 0

  constructor(pattern: string, flags: string) {
    this.#cursor = new Cursor(pattern)
    this.#flags = flags
  }

  translate(): Translation {
    for (;;) {
      this.#skipComments()
      const global = this.#cursor.take(/\(\?([aimsux]+)\)/y)
      if (!global) break
      this.#flags += global[1] ?? ''
    }
    if (this.#has('a') && this.#has('u')) this.#cursor.fail('the flags a and u exclude each other')
    const { source } = this.#alternatives()
    if (!this.#cursor.done) this.#cursor.fail('")" closes nothing')
    return { source, ignoreCase: this.#has('i'), groups: this.#groups, names: this.#names }
  }

  #has(flag: string): boolean {
    return this.#flags.includes(flag)
  }

  #skipComments(): void {
    const comment = this.#has('x') ? /[ \t-\r]+|#[^\n]*|\(\?#(?:[^\\)]|\\.)*\)/sy : /\(\?#(?:[^\\)]|\\.)*\)/sy
    while (this.#cursor.take(comment));
  }

  #alternatives(): Piece {
    const branches = [this.#sequence()]
    while (this.#cursor.accept('|')) branches.push(this.#sequence())
    const width = branches[0]?.width
    return {
      source: branches.map((branch) => branch.source).join('|'),
      width: branches.every((branch) => branch.width === width) ? width : undefined,
    }
  }

  #sequence(): Piece {
    const pieces: Piece[] = []
    for (this.#skipComments(); !['', '|', ')'].includes(this.#cursor.peek()); this.#skipComments()) {
      const bounds = this.#bounds()
      pieces.push(bounds ? this.#repeat(pieces.pop(), ...bounds) : this.#atom())
    }
    const width = pieces.reduce((sum, piece) => sum + (piece.width ?? Number.NaN), 0)
    return { source: pieces.map((piece) => piece.source).join(''), width: Number.isNaN(width) ? undefined : width }
  }

  /** Braces that do not spell a count are ordinary characters. */
  #bounds(): [number, number] | undefined {
    if (this.#cursor.accept('*')) return [0, Infinity]
    if (this.#cursor.accept('+')) return [1, Infinity]
    if (this.#cursor.accept('?')) return [0, 1]
    const braces = this.#cursor.take(/\{(?!\})(\d*)(?:,(\d*))?\}/y)
    if (!braces) return undefined
    const [, low = '', high = low] = braces
    if (Math.max(Number(low), Number(high)) > MAX_REPEAT) this.#cursor.fail('repeat count too large')
    return [Number(low), high === '' ? Infinity : Number(high)]
  }

  #repeat(piece: Piece | undefined, min: number, max: number): Piece {
    if (!piece || piece.kind === 'anchor') return this.#cursor.fail('a quantifier follows nothing that can repeat')
    if (piece.kind === 'repeat') this.#cursor.fail('two quantifiers in a row')
    if (max < min) this.#cursor.fail('the repeat count has its minimum above its maximum')
    let source = `(?:${piece.source}){${min},${max === Infinity ? '' : max}}`
    if (this.#cursor.accept('?')) source += '?'
    else if (this.#cursor.accept('+')) source = this.#atomic(source)
    const fixed = min === max || piece.width === 0
    return { source, width: fixed && piece.width !== undefined ? piece.width * min : undefined, kind: 'repeat' }
  }

  /** JavaScript never backtracks into a look-ahead. */
  #atomic(source: string): string {
    const name = `a${this.#atomics++}`
    return `(?=(?<${name}>${source}))\\k<${name}>`
  }

  #atom(): Piece {
    const character = this.#cursor.next()
    switch (character) {
      case '.':
        return single(this.#has('s') ? ANY : '[^\\n]')
      case '^':
        return anchor(this.#has('m') ? '(?<=^|\\n)' : '^')
      case '$':
        return anchor(this.#has('m') ? '(?=\\n|$)' : '(?=\\n?$)')
      case '[':
        return single(characterClass(this.#cursor, this.#has('a')))
      case '(':
        return this.#group()
      case '\\':
        return this.#escape()
      default:
        return single(literal(character.codePointAt(0) ?? 0))
    }
  }

  #escape(): Piece {
    const letter = this.#cursor.take(/[dswDSW]/y)
    if (letter) return single(category(letter[0], this.#has('a')))
    if (this.#cursor.accept('A')) return anchor('^')
    if (this.#cursor.accept('Z')) return anchor('$')
    const word = category('w', this.#has('a'))
    if (this.#cursor.accept('b')) return anchor(`(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`)
    // Python's \B does not match an empty text.
    if (this.#cursor.accept('B')) return anchor(`(?:(?<=${word})(?=${word})|(?<!${word})(?!${word})(?!^$))`)
    const number = this.#cursor.take(/(?![0-7]{3})[1-9]\d?/y)
    return number ? this.#reference(Number(number[0])) : single(literal(escapedCode(this.#cursor)))
  }

  #reference(group: number | undefined): Piece {
    if (group === undefined || !this.#closed.has(group)) return this.#cursor.fail('reference to no finished group')
    return { source: `\\k<g${group}>`, width: this.#closed.get(group) }
  }

  #body(): Piece {
    if (++this.#depth > MAX_DEPTH) this.#cursor.fail(`groups nest more than ${MAX_DEPTH} deep`)
    const body = this.#alternatives()
    if (!this.#cursor.accept(')')) this.#cursor.fail('"(" is never closed')
    this.#depth--
    return body
  }

  #group(): Piece {
    if (!this.#cursor.accept('?')) return this.#capture()
    const named = this.#cursor.take(/P<([\p{XIDS}_]\p{XIDC}*)>/uy)
    if (named) return this.#capture(named[1])
    const reference = this.#cursor.take(/P=([^)]*)\)/y)
    if (reference) return this.#reference(this.#names.get(reference[1] ?? ''))
    const look = this.#cursor.take(/<?[=!]/y)
    if (look) return this.#lookAround(look[0])
    if (this.#cursor.accept('>')) {
      const { source, width } = this.#body()
      return { source: this.#atomic(source), width }
    }
    const scoped = this.#cursor.take(/([aimsux]*)(?:-([imsx]+))?:/y)
    if (scoped) return this.#withFlags(scoped[1] ?? '', scoped[2] ?? '')
    if (this.#cursor.peek() === '(') this.#cursor.fail('conditional groups are not supported')
    if (this.#cursor.take(/[aimsux]+\)/y)) this.#cursor.fail('flags for the whole pattern must come first')
    return this.#cursor.fail('unknown kind of group')
  }

  #capture(name?: string): Piece {
    const group = ++this.#groups
    if (name !== undefined) {
      if (this.#names.has(name)) this.#cursor.fail('two groups have the same name')
      this.#names.set(name, group)
    }
    const { source, width } = this.#body()
    this.#closed.set(group, width)
    return { source: `(?<g${group}>${source})`, width }
  }

  #lookAround(kind: string): Piece {
    const { source, width } = this.#body()
    if (kind.startsWith('<') && width === undefined) this.#cursor.fail('a look-behind must have a fixed length')
    return { source: `(?${kind}${source})`, width: 0 }
  }

  #withFlags(on: string, off: string): Piece {
    if (on.split('').some((flag) => off.includes(flag))) this.#cursor.fail('a flag is turned both on and off')
    const outer = this.#flags
    const dropped = on.includes('u') ? `${off}a` : off
    this.#flags = outer.replaceAll(/./g, (flag) => (dropped.includes(flag) ? '' : flag)) + on
    const modifier = this.#has('i') === outer.includes('i') ? '' : this.#has('i') ? 'i' : '-i'
    const { source, width } = this.#body()
    this.#flags = outer
    return { source: `(?${modifier}:${source})`, width }
  }
}

/** `flags` holds Python's inline flag letters. */
export function translate(pattern: string, flags: string): Translation {
  if (pattern.length > MAX_LENGTH) throw new RegexError(`the pattern is longer than ${MAX_LENGTH} characters`)
  const translation = new Translator(pattern, flags).translate()
  const uses = (property: string): number => translation.source.split(`\\p{${property}}`).length - 1
  if (uses('L') > MAX_WORD_CLASSES || uses('Nd') > MAX_DIGIT_CLASSES) {
    throw new RegexError('the pattern uses \\d, \\w and \\b too many times')
  }
  return translation
}
