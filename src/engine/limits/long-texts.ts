import { createHash } from 'node:crypto'

/** In characters. From this length on, a text is kept once however many values have it. */
export const LONG_TEXT = 1024

/** The members of a group take turns with the same few texts, such as a script and their group's dependencies. */
const RECENT_TEXTS = 4

/** Gives long texts their ids. They cannot key a Map themselves: V8 hashes a very long string by its length alone. */
export class TextIds {
  #recent: { readonly text: string; readonly id: string }[] = []

  of(text: string): string {
    const known = this.#recent.find((each) => each.text === text)
    if (known) return known.id
    // UTF-8 would give all lone surrogates the same bytes.
    const id = createHash('sha256').update(text, 'utf16le').digest('hex')
    this.#recent = [{ text, id }, ...this.#recent.slice(0, RECENT_TEXTS - 1)]
    return id
  }
}
