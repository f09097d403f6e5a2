import { isDict, isList, reveal, Secret, type Term, type TermDict, UNKNOWN } from '../../hot/value/value.ts'

/** A term as JSON that loses nothing. A bare number is an int. */
export type Encoded =
  | null
  | boolean
  | number
  | string
  | readonly Encoded[]
  | { readonly int: string }
  | { readonly float: string }
  | { readonly secret: Encoded }
  | { readonly dict: readonly (readonly [string, Encoded])[] }

export function encode(term: Term): Encoded {
  if (term === UNKNOWN) throw new Error('a value that is not known yet cannot be stored')
  if (term instanceof Secret) return { secret: encode(term.value) }
  if (isList(term)) return term.map(encode)
  if (isDict(term)) return { dict: [...term].map(([key, item]) => [key, encode(item)]) }
  if (typeof term === 'number') return { float: Object.is(term, -0) ? '-0' : String(term) }
  if (typeof term !== 'bigint') return term
  return Number.isSafeInteger(Number(term)) ? Number(term) : { int: String(term) }
}

export function decode(data: Encoded): Term {
  if (typeof data === 'number') return BigInt(data)
  if (typeof data !== 'object' || data === null) return data
  if ('int' in data) return BigInt(data.int)
  if ('float' in data) return Number(data.float)
  if ('secret' in data) return new Secret(reveal(decode(data.secret)))
  if ('dict' in data) return new Map(data.dict.map(([key, item]) => [key, decode(item)]))
  return data.map(decode)
}

export function decodeDict(data: Encoded | undefined): TermDict {
  const term = decode(data ?? null)
  return isDict(term) ? term : new Map()
}

export function isEncoded(data: unknown): data is Encoded {
  if (typeof data === 'number') return Number.isInteger(data)
  if (typeof data !== 'object' || data === null) return data !== undefined
  if (Array.isArray(data)) return data.every(isEncoded)
  if ('int' in data) return typeof data.int === 'string' && /^-?\d+$/.test(data.int)
  if ('float' in data) return typeof data.float === 'string'
  if ('secret' in data) return isEncoded(data.secret)
  const isEntry = (entry: unknown): boolean =>
    Array.isArray(entry) && typeof entry[0] === 'string' && isEncoded(entry[1])
  return 'dict' in data && Array.isArray(data.dict) && data.dict.every(isEntry)
}
