import { hash } from 'node:crypto'
import { isDict, isList, mapLeaves, Secret, type Term, UNKNOWN } from '../../hot/value/value.ts'
import { type Decoding, decodingsOf, foldSpace } from './decodings.ts'
import { ExcerptIndex, SHORTEST_EXCERPT } from './excerpts.ts'
import { replaceSpans, type Span } from './spans.ts'
import { TextIndex } from './text-index.ts'

/** V8 hashes a string of more than this by its length alone, so a Set of similar scripts would be a list. */
const LONGEST_KEY = 16_000
const LONG = 8192

function keyOf(text: string): string {
  return text.length > LONGEST_KEY ? hash('sha256', text) : text
}

function search(index: { find(decoding: Decoding): Span[] }, text: string): Span[] {
  const spans = decodingsOf(text).flatMap((decoding) => index.find(decoding).map((span) => decoding.locate(span)))
  // A secret is searched for without its final newline.
  return spans.map(({ start, end }) => ({ start, end: text.startsWith('\\n', end) ? end + 2 : end }))
}

/** Recognises the secrets of some terms in text that came back from outside, however that escaped them. */
export class SecretIndex {
  readonly #texts: string[] = []
  readonly #seen = new Set<string>()
  readonly #mapKeys = new Set<string>()
  readonly #whole = new TextIndex()
  /** Long ones, until there is a text that could have one in it. */
  readonly #unindexed: string[] = []
  #excerpts: { deref(): ExcerptIndex | undefined } | undefined
  readonly #idle: boolean

  /** The index of excerpts is many times the size of the secrets. With `idle`, it may be collected between searches. */
  constructor(terms: readonly Term[] = [], { idle = false } = {}) {
    this.#idle = idle
    this.add(terms)
  }

  /** Grows with each new secret. */
  get size(): number {
    return this.#texts.length + this.#mapKeys.size
  }

  /** Takes the parts of a term that are marked as secret. */
  add(term: Term, secret = false): void {
    if (term instanceof Secret) this.add(term.value, true)
    else if (isList(term) || isDict(term)) {
      if (secret && isDict(term)) for (const key of term.keys()) this.#mapKeys.add(key)
      for (const item of term.values()) this.add(item, secret)
    } else if (secret && term !== UNKNOWN && term !== null && typeof term !== 'boolean') this.#addText(String(term))
  }

  has(text: string): boolean {
    return this.#seen.has(keyOf(text))
  }

  /** Whether a secret map has this key. */
  hasKey(key: string): boolean {
    return this.#mapKeys.has(key)
  }

  find(text: string): Span[] {
    // Folding its white space may have made it much shorter.
    if (text.length > LONG / 8) for (const long of this.#unindexed.splice(0)) this.#whole.add(foldSpace(long))
    return this.#texts.length > 0 ? search(this.#whole, text) : []
  }

  findExcerpts(text: string): Span[] {
    if (this.#texts.length === 0 || text.length < SHORTEST_EXCERPT) return []
    const index = this.#excerpts?.deref() ?? new ExcerptIndex()
    this.#excerpts = this.#idle ? new WeakRef(index) : { deref: (): ExcerptIndex => index }
    for (const secret of this.#texts.slice(index.texts)) index.add(secret)
    return search(index, text)
  }

  /** For a message, which may quote only a part of a secret. */
  scrub(message: string): string {
    return replaceSpans(message, [...this.find(message), ...this.findExcerpts(message)])
  }

  /** For an id or a value, which a secret script may well name without making it secret. */
  scrubWhole(text: string): string {
    return replaceSpans(text, this.find(text))
  }

  /** Whether a value is one of the secrets, however short, or has one in it. */
  areIn(text: string): boolean {
    return this.has(text) || this.find(text).length > 0
  }

  /** Marks the parts of an attribute that repeat a secret. */
  taint(term: Term): Term {
    return this.#texts.length > 0 ? markSecret(term, (text) => this.areIn(text)) : term
  }

  #addText(text: string): void {
    const key = keyOf(text)
    if (text === '' || this.#seen.has(key)) return
    this.#seen.add(key)
    this.#texts.push(text)
    if (text.length > LONG) this.#unindexed.push(text)
    else this.#whole.add(foldSpace(text))
  }
}

export function markSecret(term: Term, isSecret: (text: string) => boolean): Term {
  return mapLeaves(term, (leaf): Term => {
    if (leaf instanceof Secret || leaf === UNKNOWN || leaf === null) return leaf
    return isSecret(String(leaf)) ? new Secret(leaf) : leaf
  })
}
