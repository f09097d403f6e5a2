import { sizeOf } from '../../hot/value/size.ts'
import { isDict, isList, mapLeaves, reveal, Secret, type Term } from '../../hot/value/value.ts'
import { LONG_TEXT, TextIds } from './long-texts.ts'

/** Roughly what V8 takes. An empty Map is large because it has its hash table already. */
const BYTES = { scalar: 24, list: 48, dict: 200, entry: 32 }
/** A repeat of a long text takes no memory, but each pass over the values reads it again. */
const REPEAT_SHARE = 1 / 64
const TWO_BYTE = /[^\0-\u00FF]/

function bytesOf(text: string): number {
  return text.length * (TWO_BYTE.test(text) ? 2 : 1)
}

/** Adds up the memory that some terms take, if equal long texts are one string. */
export class MemoryEstimate {
  bytes = 0
  readonly #texts = new Map<string, string>()
  readonly #ids = new TextIds()

  /** A text that has the placeholder is different in each copy. */
  add(term: Term, copies = 1, placeholder?: string): void {
    if (typeof term === 'string' && term.length >= LONG_TEXT && !(placeholder && term.includes(placeholder))) {
      const id = this.#ids.of(term)
      this.bytes += copies * term.length * REPEAT_SHARE + (this.#texts.has(id) ? 0 : bytesOf(term))
      if (!this.#texts.has(id)) this.#texts.set(id, term)
      return
    }
    this.bytes += copies * ownBytes(term)
    if (term instanceof Secret) this.add(term.value, copies, placeholder)
    else if (isList(term) || isDict(term)) for (const item of term.values()) this.add(item, copies, placeholder)
  }

  /** An equal term, whose long texts are the strings that `known` gives, or else the first that were added. */
  share(term: Term, known: (id: string) => string | undefined): Term {
    if (this.#texts.size === 0 || sizeOf(term) < LONG_TEXT) return term
    return mapLeaves(term, (leaf): Term => {
      if (leaf instanceof Secret) return new Secret(reveal(this.share(leaf.value, known)))
      if (typeof leaf !== 'string' || leaf.length < LONG_TEXT) return leaf
      const id = this.#ids.of(leaf)
      const text = known(id) ?? this.#texts.get(id) ?? leaf
      this.#texts.set(id, text)
      return text
    })
  }
}

function ownBytes(term: Term): number {
  if (typeof term === 'string') return BYTES.scalar + bytesOf(term)
  if (isList(term)) return BYTES.list
  if (typeof term === 'bigint' && BigInt.asIntN(64, term) !== term) return BYTES.scalar + term.toString(16).length
  if (!isDict(term)) return BYTES.scalar
  let bytes = BYTES.dict
  for (const key of term.keys()) bytes += BYTES.entry + bytesOf(key)
  return bytes
}
