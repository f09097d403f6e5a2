import { z } from 'zod'
import { reveal, type Value } from '../../hot/value/value.ts'
import { decode, encode } from '../model/term-codec.ts'
import { checked, encoded, reading, texts } from './parse.ts'

/** For one revision. The document is written whole, and again with each new value. */
const MOST_CHARACTERS = 1024 * 1024

export const SECRETS_DOCUMENT = 'secrets'

/** Each value of a revision is the JSON of an `Encoded`. */
const documentSchema = z.object({ revisions: z.array(z.tuple([z.string(), texts])), quoted: texts })

interface Entry {
  readonly values: Set<string>
  characters: number
}

/** The stored document of those secrets that cannot be read from the rest of a stack's state. */
export class StoredSecrets {
  /** What stored messages quote, which may have outlived the input or the resource that it came from. */
  quoted: readonly string[] = []
  /** The values of hidden parameters, and all secrets of a revision that failed. Oldest first. */
  readonly #entries = new Map<string, Entry>()
  readonly #onChange: () => void

  constructor(document: string | undefined, onChange: () => void) {
    this.#onChange = onChange
    if (document === undefined) return
    const { revisions, quoted } = reading(SECRETS_DOCUMENT, () => checked(documentSchema, JSON.parse(document)))
    this.quoted = quoted
    for (const [revision, values] of revisions) {
      this.#entries.set(revision, { values: new Set(values), characters: values.join('').length })
    }
  }

  get revisions(): string[] {
    return [...this.#entries.keys()]
  }

  valuesOf(revision: string): Value[] {
    return [...(this.#entries.get(revision)?.values ?? [])].map((json) =>
      reveal(decode(reading(SECRETS_DOCUMENT, () => checked(encoded, JSON.parse(json))))),
    )
  }

  /** Gives those that it did not have. The revision has an entry from now on, even an empty one. */
  add(revision: string, values: readonly Value[]): Value[] {
    const entry = this.#entries.get(revision) ?? { values: new Set<string>(), characters: 0 }
    if (!this.#entries.has(revision)) this.#onChange()
    this.#entries.set(revision, entry)
    return values.filter((value) => {
      const json = JSON.stringify(encode(value))
      if (entry.values.has(json)) return false
      if (entry.characters + json.length > MOST_CHARACTERS) return true
      entry.values.add(json)
      entry.characters += json.length
      this.#onChange()
      return true
    })
  }

  drop(revision: string): void {
    if (this.#entries.delete(revision)) this.#onChange()
  }

  setQuoted(texts: ReadonlySet<string>): void {
    if (texts.size === this.quoted.length && this.quoted.every((text) => texts.has(text))) return
    this.quoted = [...texts]
    this.#onChange()
  }

  render(): string | undefined {
    if (this.#entries.size === 0 && this.quoted.length === 0) return undefined
    const revisions = [...this.#entries].map(([revision, { values }]) => [revision, [...values]] as const)
    return JSON.stringify({ revisions, quoted: this.quoted })
  }
}
