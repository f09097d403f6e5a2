import { equal, isDict, isKnown, isList, reveal, type Term, type TermDict, type Value } from '../../hot/value/value.ts'

/** The names whose values differ, or are not known yet. */
export function differences(before: TermDict, after: TermDict): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (name) => !isSameTerm(before.get(name), after.get(name)),
  )
}

export function isSameTerm(a: Term | undefined, b: Term | undefined): boolean {
  if (!isKnown(a ?? null) || !isKnown(b ?? null)) return false
  const [x, y] = [reveal(a ?? null), reveal(b ?? null)]
  return equal(x, y) && !swapsBoolean(x, y)
}

/** Python holds `1 == True`, but they print differently, so going from one to the other is a change. */
function swapsBoolean(a: Value, b: Value | undefined): boolean {
  if (isList(a)) return isList(b) && a.some((item, index) => swapsBoolean(item, b[index]))
  if (isDict(a)) return isDict(b) && [...a].some(([key, item]) => swapsBoolean(item, b.get(key)))
  return (typeof a === 'boolean') !== (typeof b === 'boolean')
}
