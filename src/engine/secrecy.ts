import { isDict, isList, mapLeaves, MASK, Secret, type Term, UNKNOWN } from '../hot/value.ts'
import type { Instance } from './instance.ts'

/** Shorter texts turn up by chance inside other words, so they count only as whole words. */
const DISTINCTIVE = 6

function collect(term: Term, secret: boolean, texts: Set<string>): void {
  if (term instanceof Secret) collect(term.value, true, texts)
  else if (isList(term) || isDict(term)) for (const item of term.values()) collect(item, secret, texts)
  else if (secret && term !== UNKNOWN && term !== null && typeof term !== 'boolean') texts.add(String(term))
}

/** Recognises the secrets of some terms in text that came back from outside. */
export class Secrets {
  private readonly texts: readonly string[]

  constructor(terms: readonly Term[]) {
    const texts = new Set<string>()
    collect(terms, false, texts)
    const spellings = [...texts].flatMap((text) =>
      text.length < DISTINCTIVE
        ? [text]
        : [text, JSON.stringify(text).slice(1, -1), Buffer.from(text).toString('base64')],
    )
    this.texts = [...new Set(spellings)].filter((text) => text.trim() !== '').toSorted((a, b) => b.length - a.length)
  }

  scrub(message: string): string {
    return this.texts.reduce((scrubbed, text) => scrubbed.replaceAll(pattern(text), MASK), message)
  }

  /** Marks the parts of an attribute that repeat a secret. */
  taint(term: Term): Term {
    if (this.texts.length === 0) return term
    return mapLeaves(term, (leaf): Term => {
      if (leaf instanceof Secret || leaf === UNKNOWN || leaf === null) return leaf
      return this.scrub(String(leaf)) === String(leaf) ? leaf : new Secret(leaf)
    })
  }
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
