import { RegexError } from './error.ts'

/** Reads a pattern or a replacement from left to right. */
export class Cursor {
  readonly #text: string
  #at = 0

  constructor(text: string) {
    this.#text = text
  }

  get done(): boolean {
    return this.#at >= this.#text.length
  }

  peek(): string {
    const code = this.#text.codePointAt(this.#at)
    return code === undefined ? '' : String.fromCodePoint(code)
  }

  next(): string {
    if (this.done) this.fail('unexpected end')
    const character = this.peek()
    this.#at += character.length
    return character
  }

  accept(text: string): boolean {
    const found = this.#text.startsWith(text, this.#at)
    if (found) this.#at += text.length
    return found
  }

  /** Consumes what a sticky pattern matches here. */
  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at
    const match = pattern.exec(this.#text)
    if (match) this.#at = pattern.lastIndex
    return match
  }

  fail(reason: string): never {
    throw new RegexError(`${reason} at position ${this.#at}`)
  }
}
