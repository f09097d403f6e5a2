import { dumps } from '../hot/json.ts'
import { repr } from '../hot/python.ts'
import { isDict, isList, mapLeaves, MASK, Secret, type Term, UNKNOWN } from '../hot/value.ts'
import { maskExcerpts } from './excerpts.ts'
import type { Instance } from './instance.ts'

/** Shorter texts turn up by chance inside other words, so they count only as whole words. */
const DISTINCTIVE = 6

function collect(term: Term, secret: boolean, texts: Set<string>): void {
  if (term instanceof Secret) collect(term.value, true, texts)
  else if (isList(term) || isDict(term)) for (const item of term.values()) collect(item, secret, texts)
  else if (secret && term !== UNKNOWN && term !== null && typeof term !== 'boolean') texts.add(String(term))
}

const longestFirst = (a: string, b: string): number => b.length - a.length

/** With its white space folded, as our own messages have it, and as a service in Python quotes it. */
function quotationsOf(text: string): string[] {
  const quotations = [text.replaceAll(/\s+/g, ' ').trim(), dumps(text).slice(1, -1), repr(text).slice(1, -1)]
  return quotations.filter((quotation) => quotation !== text && quotation.length >= DISTINCTIVE)
}

/** Recognises the secrets of some terms in text that came back from outside. */
export class Secrets {
  private readonly texts: readonly string[]
  private readonly originals: readonly string[]
  private inMessages: readonly string[] | undefined

  constructor(terms: readonly Term[]) {
    const texts = new Set<string>()
    collect(terms, false, texts)
    this.originals = [...texts]
    const spellings = this.originals.flatMap((text) =>
      text.length < DISTINCTIVE
        ? [text]
        : [text, JSON.stringify(text).slice(1, -1), Buffer.from(text).toString('base64')],
    )
    this.texts = [...new Set(spellings)].filter((text) => text.trim() !== '').toSorted(longestFirst)
  }

  /** For a message, which may quote a secret in other ways, or only a part of it. */
  scrub(message: string): string {
    this.inMessages ??= [...new Set([...this.texts, ...this.originals.flatMap(quotationsOf)])].toSorted(longestFirst)
    return maskExcerpts(maskAll(message, this.inMessages), this.inMessages)
  }

  /** For an id or a value, which a secret script may well name without making it secret. */
  scrubWhole(text: string): string {
    return maskAll(text, this.texts)
  }

  /** Marks the parts of an attribute that repeat a secret. */
  taint(term: Term): Term {
    if (this.texts.length === 0) return term
    return mapLeaves(term, (leaf): Term => {
      if (leaf instanceof Secret || leaf === UNKNOWN || leaf === null) return leaf
      return this.scrubWhole(String(leaf)) === String(leaf) ? leaf : new Secret(leaf)
    })
  }
}

function maskAll(message: string, texts: readonly string[]): string {
  return texts.reduce((scrubbed, text) => scrubbed.replaceAll(pattern(text), MASK), message)
}

function pattern(text: string): string | RegExp {
  if (text.length >= DISTINCTIVE) return text
  const escaped = text.replaceAll(/[\\^$.*+?()[\]{}|/]/g, String.raw`\$&`)
  return new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, 'gu')
}

/** The secrets that these instances hold, or were being given, and those of some more terms. */
export function secretsIn(instances: readonly Instance[], ...more: readonly (Term | undefined)[]): Secrets {
  const held = instances.flatMap(({ properties, attempted, data, token }) => [
    properties,
    attempted,
    data,
    token && new Secret(token),
  ])
  return new Secrets([...held, ...more].map((term) => term ?? null))
}
