import type { Scalar } from '../../value/value.ts'
import { YaqlError } from '../types/error.ts'
import { type Token, tokenize } from './lexer.ts'

/** An argument that was left out, as in `f(1,,3)`, is undefined. */
export type Arguments = readonly (Node | undefined)[]

export type Node = { readonly position: number } & (
  | { readonly kind: 'constant'; readonly value: Scalar }
  | { readonly kind: 'word'; readonly value: string }
  | { readonly kind: 'variable'; readonly name: string }
  | { readonly kind: 'group'; readonly inner: Node }
  | { readonly kind: 'rule'; readonly source: Node; readonly destination: Node }
  | { readonly kind: 'member'; readonly owner: Node; readonly member: Node; readonly nullSafe: boolean }
  | { readonly kind: 'call' | 'operator'; readonly name: string; readonly args: Arguments }
)

/** From the loosest to the tightest. */
const LEVELS = ['->', 'or', 'and', 'not', '> < >= <= != = in', '+ -', '* / mod', '=~ !~', 'sign', '[', '. ?.']
const POWER = new Map(LEVELS.flatMap((level, i) => level.split(' ').map((symbol) => [symbol, i + 1] as const)))
const MAX_DEPTH = 200
const MAX_LENGTH = 100_000

class Parser {
  readonly #tokens: readonly Token[]
  readonly #end: Token
  #at = 0
  #depth = 0

  constructor(source: string) {
    this.#tokens = tokenize(source)
    this.#end = { kind: 'end', text: '', value: null, position: source.length }
  }

  parse(): Node {
    const root = this.#expression(0)
    return this.#token.kind === 'end' ? root : this.#unexpected()
  }

  get #token(): Token {
    return this.#tokens[this.#at] ?? this.#end
  }

  #sees(symbol: string): boolean {
    return this.#token.kind === 'symbol' && this.#token.text === symbol
  }

  #accept(symbol: string): boolean {
    const found = this.#sees(symbol)
    if (found) this.#at++
    return found
  }

  #unexpected(expected?: string): never {
    const { kind, text, position } = this.#token
    const found = kind === 'end' ? 'end of the expression' : kind === 'constant' ? 'value' : `"${text}"`
    throw new YaqlError(`unexpected ${found}${expected ? `; expected ${expected}` : ''}`, 'other', position)
  }

  #expression(floor: number): Node {
    if (++this.#depth > MAX_DEPTH) {
      throw new YaqlError(`the expression nests more than ${MAX_DEPTH} deep`, 'limit', this.#token.position)
    }
    let left = this.#operand()
    for (;;) {
      const { kind, text } = this.#token
      const power = kind === 'symbol' && text !== 'not' ? (POWER.get(text) ?? 0) : 0
      if (power <= floor) break
      left = this.#infix(left, power)
    }
    this.#depth--
    return left
  }

  #infix(left: Node, power: number): Node {
    const { text, position } = this.#token
    this.#at++
    if (text === '[') return { kind: 'operator', name: '#indexer', args: [left, ...this.#arguments(']')], position }
    const right = this.#expression(text === '->' ? power - 1 : power)
    if (text.endsWith('.')) return { kind: 'member', owner: left, member: right, nullSafe: text === '?.', position }
    return { kind: 'operator', name: `#operator_${text}`, args: [left, right], position }
  }

  #operand(): Node {
    const { kind, text, value, position } = this.#token
    if (kind === 'symbol' || kind === 'end') return this.#prefixed()
    this.#at++
    if (kind === 'constant') return { kind, value, position }
    if (kind === 'word') return { kind, value: text, position }
    if (kind === 'variable') return { kind, name: text.slice(1), position }
    return { kind: 'call', name: text, args: this.#arguments(')'), position }
  }

  #prefixed(): Node {
    const { text, position } = this.#token
    if (this.#accept('[')) return { kind: 'operator', name: '#list', args: this.#arguments(']'), position }
    if (this.#accept('{')) return { kind: 'operator', name: '#map', args: this.#arguments('}'), position }
    if (this.#accept('(')) {
      const inner = this.#expression(0)
      return this.#accept(')') ? { kind: 'group', inner, position } : this.#unexpected('")"')
    }
    if (!this.#accept('not') && !this.#accept('+') && !this.#accept('-')) return this.#unexpected('a value')
    const operand = this.#expression(POWER.get(text === 'not' ? 'not' : 'sign') ?? 0)
    return { kind: 'operator', name: `#unary_operator_${text}`, args: [operand], position }
  }

  #arguments(close: string): Arguments {
    const args: (Node | undefined)[] = []
    if (this.#accept(close)) return args
    do {
      const named = args.at(-1)?.kind === 'rule'
      args.push(!named && this.#sees(',') ? undefined : this.#argument(named))
    } while (this.#accept(','))
    return this.#accept(close) ? args : this.#unexpected(`"," or "${close}"`)
  }

  #argument(mustBeNamed: boolean): Node {
    const source = this.#expression(0)
    if (this.#accept('=>')) return { kind: 'rule', source, destination: this.#expression(0), position: source.position }
    return mustBeNamed ? this.#unexpected('"=>"') : source
  }
}

export function parse(source: string): Node {
  if (source.length > MAX_LENGTH) throw new YaqlError(`the expression is over ${MAX_LENGTH} characters`, 'limit', 0)
  return new Parser(source).parse()
}
