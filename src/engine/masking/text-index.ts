import { type Decoding, foldCase } from './decodings.ts'
import { type Span, standsAlone } from './spans.ts'

/** Shorter texts turn up by chance inside other words, so they count only as words of their own. */
const DISTINCTIVE = 6
const SHORTEST = 3
const COMMON = /^(?:true|false|null|none|password|secret|\*+)$/i
const WORD = /^(?:\p{Lu}?\p{Ll}+|\p{Lu}+|\d+)$/u
const LONGEST_WORD = 11
/** A long text is known by its length and this much of each end. */
const END = 64

/** Part of too many texts to be searched for. Masking it in them would only spell it out. */
export function isCommon(text: string): boolean {
  return text.length < SHORTEST || COMMON.test(text)
}

/** A word or a number, which a text may well have for reasons of its own. */
export function isOrdinary(text: string): boolean {
  return text.length < DISTINCTIVE || (text.length <= LONGEST_WORD && WORD.test(text))
}

function anchorAt(text: string, start: number, width: number): number {
  let hash = width
  for (let index = start; index < start + width; index++) hash = (Math.imul(hash, 131) + text.charCodeAt(index)) | 0
  return hash >> 1
}

function keyAt(text: string, start: number, end: number): string {
  if (end - start <= 2 * END) return text.slice(start, end)
  return `${end - start} ${text.slice(start, start + END)}${text.slice(end - END, end)}`
}

/**
 * Finds any of many texts in one pass, by a hash of their first characters. Unlike an Aho-Corasick automaton it takes
 * one more text without being built again, and a stack that is being created gains a password with each resource.
 */
export class TextIndex {
  /** The lengths of the texts that begin alike. */
  readonly #lengths = new Map<number, number[]>()
  readonly #widths = new Set<number>()
  readonly #exact = new Set<string>()
  /** Clouds change the case of names, as in host names. */
  readonly #anyCase = new Set<string>()

  add(text: string): void {
    if (isCommon(text)) return
    const folded = foldCase(text)
    if (isOrdinary(text)) this.#exact.add(text)
    else this.#anyCase.add(keyAt(folded, 0, text.length))
    const width = text.length < DISTINCTIVE ? SHORTEST : DISTINCTIVE
    const anchor = anchorAt(folded, 0, width)
    const lengths = this.#lengths.get(anchor) ?? []
    if (!lengths.includes(text.length)) this.#lengths.set(anchor, [...lengths, text.length])
    this.#widths.add(width)
  }

  find({ text, noisy }: Decoding): Span[] {
    const folded = foldCase(text)
    const spans: Span[] = []
    for (const width of this.#widths) {
      if (noisy && width < DISTINCTIVE) continue
      for (let start = 0; start + width <= text.length; start++) {
        const lengths = this.#lengths.get(anchorAt(folded, start, width))
        if (!lengths) continue
        for (const length of lengths) {
          const span = { start, end: start + length }
          if (span.end <= text.length && this.#matches(text, folded, span)) spans.push(span)
        }
      }
    }
    return spans
  }

  #matches(text: string, folded: string, span: Span): boolean {
    const { start, end } = span
    if (this.#anyCase.has(keyAt(folded, start, end))) return true
    if (end - start > LONGEST_WORD || !this.#exact.has(text.slice(start, end))) return false
    return end - start >= DISTINCTIVE || standsAlone(text, span)
  }
}
