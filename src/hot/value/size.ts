import { isDict, isList, Secret, type Term } from './value.ts'

const NODE_BYTES = 8
const sizes = new WeakMap<object, number>()

/** Roughly the bytes of a term written out. Shared parts count each time they appear, but are measured once. */
export function sizeOf(term: Term): number {
  if (typeof term === 'string') return NODE_BYTES + term.length
  if (term instanceof Secret) return sizeOf(term.value)
  if (!isList(term) && !isDict(term)) return NODE_BYTES
  let size = sizes.get(term)
  if (size !== undefined) return size
  size = NODE_BYTES
  for (const item of term.values()) size += sizeOf(item)
  if (isDict(term)) for (const key of term.keys()) size += key.length
  sizes.set(term, size)
  return size
}
