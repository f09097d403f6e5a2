import { conceal, isDict, isList, MASK, Secret, type Term, type TermDict } from '../../hot/value/value.ts'
import { nameOf } from '../model/path.ts'
import type { KnownSecrets } from './known-secrets.ts'
import { markSecret, SecretIndex } from './secret-index.ts'
import { joinSpans, replaceSpans, type Span, spanOf, standsAlone } from './spans.ts'
import { isCommon, isOrdinary } from './text-index.ts'

/** What a text is, which decides how much of a resemblance to a secret is chance. */
export type TextKind = 'message' | 'id' | 'path' | 'type'

export interface Masked {
  readonly text: string
  /** What was taken out. */
  readonly secrets: readonly string[]
}

const WORDS = /[\p{L}\p{N}_-]+/gu
/** Paths, types and ids. */
const TOKENS = /[\p{L}\p{N}_-]+(?:(?:[/.]|::)[\p{L}\p{N}_-]+)*/gu
/** Where a message has a name: as a step of a path, or in quotes. */
const NAMES = /(?<=\/)[^\s/:,;"']+|(?<=")[^\s"]+(?=")/g
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/
const LONG_WORD = 8
const NONE: readonly string[] = []

const textAt = (text: string, { start, end }: Span): string => text.slice(start, end)

/** The matches of a pattern that overlap any of the spans. */
function around(text: string, spans: readonly Span[], pattern: RegExp): Span[] {
  const joined = joinSpans(spans)
  let next = 0
  return [...text.matchAll(pattern)].map(spanOf).filter(({ start, end }) => {
    while ((joined[next]?.end ?? Infinity) <= start) next++
    return (joined[next]?.start ?? Infinity) < end
  })
}

/** As `create` is in `created`. */
function isInflected(text: string, span: Span): boolean {
  return isOrdinary(textAt(text, span)) && /^(?:s|e?d|ing)\b/.test(text.slice(span.end, span.end + 4))
}

function blanked(text: string, spans: readonly Span[]): string {
  return replaceSpans(text, spans, ({ start, end }) => '\0'.repeat(end - start))
}

/** What the status shows of a stack in any case. */
export interface PublicNames {
  readonly record: { readonly plan?: { readonly id: string } }
  withId(id: string): readonly { readonly properties: TermDict }[]
  at(path: string): readonly unknown[]
  digest(text: string): string
}

/** Decides which parts of a text or a value repeat a stack's secrets. */
export class Masker {
  readonly #known: KnownSecrets
  readonly #state: PublicNames

  constructor(known: KnownSecrets, state: PublicNames) {
    this.#known = known
    this.#state = state
  }

  mask(kind: TextKind, text: string): Masked {
    const spans = this.#find(kind, text)
    if (spans.length === 0) return { text, secrets: NONE }
    const replacement = (span: Span): string => {
      const step = textAt(text, span)
      const isStep = kind === 'path' || (text.charAt(span.start - 1) === '/' && this.#known.hasKey(nameOf(step)))
      // Each member keeps a path of its own, which a request can name.
      return isStep ? `${MASK}-${this.#state.digest(`step ${step}`).slice(0, 8)}` : MASK
    }
    return { text: replaceSpans(text, spans, replacement), secrets: joinSpans(spans).map((span) => textAt(text, span)) }
  }

  /** The secrets that a guest's text has whole. */
  quotedIn(text: string): string[] {
    return this.#inMessageWhole(text).map((span) => textAt(text, span))
  }

  /** Marks the parts of an output that repeat a secret. Gives the same term if there are none. */
  markOutput(term: Term, answers = new Map<string, boolean>()): Term {
    const isSecret = (text: string): boolean => {
      const answer = answers.get(text) ?? this.#inValue(this.#known.original, text).length > 0
      answers.set(text, answer)
      return answer
    }
    if (!isList(term) && !isDict(term)) return markSecret(term, isSecret)
    const before = [...term.values()]
    const items = before.map((item) => this.markOutput(item, answers))
    const same = items.every((item, index) => item === before[index])
    if (isList(term)) return same ? term : items
    // A key cannot be marked, so the whole map is.
    const keys = [...term.keys()]
    const fromSecretMap = keys.map((key) => this.#isSecretKey(key))
    const tells = (key: string, index: number): boolean =>
      (fromSecretMap[index] === true && items[index] instanceof Secret) ||
      (isSecret(key) && !this.#known.clear.hasName(key))
    if (keys.some(tells) || (keys.length > 0 && fromSecretMap.every(Boolean))) return conceal(term)
    return same ? term : new Map(keys.map((key, index) => [key, items[index] ?? null]))
  }

  #find(kind: TextKind, text: string): Span[] {
    switch (kind) {
      case 'message':
        return [...this.#inMessageWhole(text), ...this.#excerpts(text), ...this.#keysIn(text)]
      case 'id':
        return this.#inId(text)
      case 'path':
        return this.#inPath(text)
      case 'type':
        return this.#hasAnySecret(text) && !this.#known.clear.hasType(text) ? [{ start: 0, end: text.length }] : []
    }
  }

  /** A value is itself of use, so an ordinary word counts only if no template has it, and a short one only on its own. */
  #inValue(secrets: SecretIndex, text: string): Span[] {
    return secrets.find(text).filter((span) => {
      const found = textAt(text, span)
      if (!isOrdinary(found)) return true
      return (found.length >= LONG_WORD || standsAlone(text, span)) && !this.#known.clear.hasWord(found)
    })
  }

  #hasAnySecret(text: string): boolean {
    return [this.#known.original, this.#known.derived].some((secrets) => this.#inValue(secrets, text).length > 0)
  }

  /** An id that went into a secret value is no secret. One that was made from its object's secret properties is. */
  #inId(id: string): Span[] {
    const { original, derived } = this.#known
    const holders = derived.areIn(id) ? this.#state.withId(id) : undefined
    if (holders?.length && holders.every(({ properties }) => new SecretIndex([properties]).areIn(id))) {
      const spans = derived.find(id)
      return spans.length > 0 ? spans : [{ start: 0, end: id.length }]
    }
    return [...this.#inValue(original, id), ...(holders?.length === 0 ? this.#inValue(derived, id) : [])]
  }

  /** The first step is always a name that the root template spells out. */
  #inPath(path: string): Span[] {
    const spans: Span[] = []
    let start = 0
    for (const step of path.split('/')) {
      if (start > 0 && this.#isSecretName(nameOf(step))) spans.push({ start, end: start + step.length })
      start += step.length + 1
    }
    return spans
  }

  #isSecretName(name: string): boolean {
    // A group numbers its members.
    if (/^\d{1,5}$/.test(name)) return false
    return this.#isSecretKey(name) || (this.#hasAnySecret(name) && !this.#known.clear.hasName(name))
  }

  #isSecretKey(key: string): boolean {
    return this.#known.hasKey(key) && !isCommon(key) && !this.#known.clear.hasName(key)
  }

  #keysIn(message: string): Span[] {
    return [...message.matchAll(NAMES)].filter(([name]) => this.#isSecretKey(nameOf(name))).map(spanOf)
  }

  #inMessageWhole(message: string): Span[] {
    const { original, derived } = this.#known
    const isPublicWord = (word: string): boolean => isOrdinary(word) && this.#known.clear.hasWord(word)
    const spans = [
      ...original.find(message),
      ...derived.find(message).filter((span) => !isPublicWord(textAt(message, span))),
    ].filter((span) => !isInflected(message, span))
    if (spans.length === 0) return spans
    const rest = blanked(message, this.#publicTokens(message, spans))
    return spans.filter(({ start, end }) => /[^\0]/.test(rest.slice(start, end)))
  }

  /** A secret script has ids, types and paths in it too. */
  #excerpts(message: string): Span[] {
    const { original, derived } = this.#known
    const find = (text: string): Span[] => [...original.findExcerpts(text), ...derived.findExcerpts(text)]
    const spans = find(message)
    if (spans.length === 0) return spans
    const uuids = around(message, spans, WORDS).filter((span) => UUID.test(textAt(message, span)))
    const shown = [...uuids, ...this.#publicTokens(message, spans)]
    return shown.length > 0 ? find(blanked(message, shown)) : spans
  }

  /** The words at these spans that the status shows anyway. */
  #publicTokens(message: string, spans: readonly Span[]): Span[] {
    const state = this.#state
    const known = this.#known
    const isPublic = (token: string): boolean =>
      token === state.record.plan?.id ||
      (state.withId(token).length > 0 && this.#inId(token).length === 0) ||
      (state.at(token).length > 0 && this.#inPath(token).length === 0) ||
      (token.includes('::') ? known.clear.hasType(token) : known.clear.hasName(token))
    const tokens = [...around(message, spans, WORDS), ...around(message, spans, TOKENS)]
    return tokens.filter((span) => isPublic(textAt(message, span)))
  }
}
