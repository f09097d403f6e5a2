import { toPlain } from './plain.ts'
import { hasSecret, MASK, reveal, type Term } from './value.ts'

const LONGEST = 120

/** A value for a message: short, and masked if any part of it is secret. */
export function quote(term: Term): string {
  if (hasSecret(term)) return MASK
  const value = reveal(term)
  const text = typeof value === 'bigint' || typeof value === 'number' ? String(value) : JSON.stringify(toPlain(value))
  return text.length > LONGEST ? `${text.slice(0, LONGEST)}...` : text
}
