import { isDict, isList, Secret, type Term } from './value.ts'

/** What each part of a term adds to a measure. */
export interface Costs {
  readonly node: number
  readonly textCharacter: number
  readonly keyCharacter: number
}

/** Returns a function that sums the costs over a term. A shared part counts each time it appears, but is walked once. */
export function measureBy({ node, textCharacter, keyCharacter }: Costs): (term: Term) => number {
  const totals = new WeakMap<object, number>()
  return function measure(term: Term): number {
    if (typeof term === 'string') return node + term.length * textCharacter
    if (term instanceof Secret) return measure(term.value)
    if (!isList(term) && !isDict(term)) return node
    let total = totals.get(term)
    if (total !== undefined) return total
    total = node
    for (const item of term.values()) total += measure(item)
    if (keyCharacter > 0 && isDict(term)) for (const key of term.keys()) total += key.length * keyCharacter
    totals.set(term, total)
    return total
  }
}

/** Roughly the bytes of a term written out. */
export const sizeOf: (term: Term) => number = measureBy({ node: 8, textCharacter: 1, keyCharacter: 1 })
