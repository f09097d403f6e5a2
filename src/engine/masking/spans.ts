import { MASK } from '../../hot/value/value.ts'

/** A part of a text, in UTF-16 code units. `end` is exclusive. */
export interface Span {
  readonly start: number
  readonly end: number
}

/** In order, with those that touch or overlap joined. */
export function joinSpans(spans: readonly Span[]): Span[] {
  const joined: Span[] = []
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1)
    if (!last || last.end < span.start) joined.push(span)
    else joined[joined.length - 1] = { start: last.start, end: Math.max(last.end, span.end) }
  }
  return joined
}

export function replaceSpans(text: string, spans: readonly Span[], by: (span: Span) => string = () => MASK): string {
  const joined = joinSpans(spans)
  const parts = joined.map((span, index) => text.slice(joined[index - 1]?.end ?? 0, span.start) + by(span))
  return parts.join('') + text.slice(joined.at(-1)?.end ?? 0)
}

export function spanOf(match: RegExpExecArray): Span {
  return { start: match.index, end: match.index + match[0].length }
}

const JOINED_BEFORE = /[\p{L}\p{N}](?:[-_.]|::)?$/u
const JOINED_AFTER = /^(?:[-_.]|::)?[\p{L}\p{N}]/u

/** Whether it is a word of its own, as `net` is not in `subnet`, `net-1` or `example.net`. */
export function standsAlone(text: string, { start, end }: Span): boolean {
  return !JOINED_BEFORE.test(text.slice(Math.max(0, start - 3), start)) && !JOINED_AFTER.test(text.slice(end, end + 3))
}
