import editDistance from 'damerau-levenshtein'

const LONGEST_WORD = 100
/** Keeps a template with thousands of wrong names from costing their square. */
const MAX_CANDIDATES = 1000

/** ` Did you mean "x"?` for the nearest candidate, or nothing when none is near. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  if (word.length > LONGEST_WORD) return ''
  const wanted = fold(word)
  let best: string | undefined
  let bound = Math.min(3, Math.max(1, Math.floor(wanted.length / 3))) + 1
  let compared = 0
  for (const candidate of candidates) {
    if (++compared > MAX_CANDIDATES) break
    const folded = fold(candidate)
    if (candidate === word || Math.abs(folded.length - wanted.length) >= bound) continue
    const edits = editDistance(wanted, folded).steps
    if (edits < bound && edits < Math.max(wanted.length, folded.length)) [best, bound] = [candidate, edits]
  }
  return best === undefined ? '' : ` Did you mean "${best}"?`
}

function fold(word: string): string {
  return word.toLowerCase().replace(/[-_]/g, '')
}
