import { type Decoding, foldSpace } from './decodings.ts'
import { joinSpans, type Span } from './spans.ts'

/** Anything shorter turns up in two texts by chance. */
export const SHORTEST_EXCERPT = 12
/** So do plain words and paths up to this length, which a script that holds a password shares with its errors. */
const SHORTEST_PLAIN = 32
const PLAIN = /^[^0-9A-Z]*$/
/** The members of a group have scripts that are mostly alike, so a longer text is taken in parts, each of them once. */
const LONGEST_PART = 1024
/** These bound time and memory. After this much text, only stretches that lie end to end are kept of a long one. */
const MOST_OVERLAPPING = 2 ** 19
/** Past this many stretches, a long text is recognised only whole. */
const MOST_STRETCHES = 1_500_000

function partsOf(text: string): string[] {
  return text.split('\n').flatMap((line) => {
    const starts = Array.from({ length: Math.ceil(line.length / LONGEST_PART) }, (_, index) => index * LONGEST_PART)
    return starts.map((start) => line.slice(start, start + LONGEST_PART + SHORTEST_EXCERPT - 1))
  })
}

/** 51 bits, so that two stretches do not share one by chance, and never zero. */
function fingerprint(text: string, start: number): number {
  let [low, high] = [0x811c9dc5, 0x9e3779b1]
  for (let index = start; index < start + SHORTEST_EXCERPT; index++) {
    const unit = text.charCodeAt(index)
    low = Math.imul(low ^ unit, 0x01000193)
    high = Math.imul(((high << 13) | (high >>> 19)) + unit, 0x85ebca6b)
  }
  return (high >>> 13) * 2 ** 32 + ((low ^ (low >>> 15)) >>> 0) + 1
}

/** Finds what is left of a secret that was cut short or wrapped on its way into a message. */
export class ExcerptIndex {
  /** How many texts it has been given. */
  texts = 0
  /** A hash table with linear probing. A Set would take several times the memory. */
  #slots = new Float64Array(256)
  #size = 0
  #characters = 0
  readonly #parts = new Set<string>()

  add(text: string): void {
    this.texts++
    if (text.length <= LONGEST_PART) return this.#addStretches(foldSpace(text), 1)
    for (const part of partsOf(text)) {
      if (this.#size > MOST_STRETCHES || this.#parts.has(part)) continue
      const overlapping = this.#characters < MOST_OVERLAPPING
      this.#characters += part.length
      if (overlapping) this.#parts.add(part)
      this.#addStretches(foldSpace(part), overlapping ? 1 : SHORTEST_EXCERPT)
    }
  }

  find({ text }: Decoding): Span[] {
    const stretches: Span[] = []
    for (let start = 0; start + SHORTEST_EXCERPT <= text.length; start++) {
      if (this.#slots[this.#slotOf(fingerprint(text, start))]) stretches.push({ start, end: start + SHORTEST_EXCERPT })
    }
    return joinSpans(stretches)
      .filter(({ start, end }) => end - start >= SHORTEST_PLAIN || !PLAIN.test(text.slice(start, end)))
      .map(({ start, end }) => ({
        start: start + Number(text[start] === ' '),
        end: end - Number(text[end - 1] === ' '),
      }))
  }

  #addStretches(text: string, step: number): void {
    const last = text.length - SHORTEST_EXCERPT
    for (let start = 0; start < last; start += step) this.#insert(fingerprint(text, start))
    if (last >= 0) this.#insert(fingerprint(text, last))
  }

  /** The slot that has it, or the empty one where it would go. */
  #slotOf(print: number): number {
    const last = this.#slots.length - 1
    let slot = print & last
    while (this.#slots[slot] !== 0 && this.#slots[slot] !== print) slot = (slot + 1) & last
    return slot
  }

  #insert(print: number): void {
    const slot = this.#slotOf(print)
    if (this.#slots[slot] === print) return
    this.#slots[slot] = print
    if (++this.#size < 0.75 * this.#slots.length) return
    const old = this.#slots
    this.#slots = new Float64Array(2 * old.length)
    for (const each of old) if (each !== 0) this.#slots[this.#slotOf(each)] = each
  }
}
