import { createHash } from 'node:crypto'

/** In characters. From this length on, a text is kept once however many values have it. */
export const LONG_TEXT = 1024

/** Gives long texts their ids. They cannot key a Map themselves: V8 hashes a very long string by its length alone. */
export class TextIds {
  #last = { text: '', id: '' }

  of(text: string): string {
    // UTF-8 would give all lone surrogates the same bytes.
    if (text !== this.#last.text) this.#last = { text, id: createHash('sha256').update(text, 'utf16le').digest('hex') }
    return this.#last.id
  }
}
