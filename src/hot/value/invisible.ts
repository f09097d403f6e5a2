const SPACES = String.raw`\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000`
const ZERO_WIDTH = String.raw`\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff`
const SEPARATORS = String.raw`\u0085\u2028\u2029`
/** Emoji and some scripts need the joiners, so they count only beside ASCII. */
const STRAY_JOINER = String.raw`(?<![^\0-\x7f])[\u200c\u200d]`

/** The source of a pattern for a character that web pages and word processors put in, and that editors do not show. */
export const INVISIBLE = `(?:[${SPACES}${ZERO_WIDTH}${SEPARATORS}]|${STRAY_JOINER})`

const ANY = new RegExp(INVISIBLE)
const NAMES: readonly (readonly [RegExp, string])[] = [
  [/[\u00a0\u202f\u2007]/, 'a no-break space'],
  [new RegExp(`[${SPACES}]`), 'a Unicode space'],
  [new RegExp(`[${SEPARATORS}]`), 'a Unicode line break'],
  [/\u00ad/, 'a soft hyphen'],
  [/\ufeff/, 'a byte order mark'],
  [/[\u200b-\u200d\u2060]/, 'a zero-width character'],
]

const hex = (character: string): string => character.charCodeAt(0).toString(16).padStart(4, '0')

export function findInvisible(text: string): string | undefined {
  return ANY.exec(text)?.[0]
}

/** Such as `a no-break space (U+00A0)`. */
export function nameInvisible(character: string): string {
  const name = NAMES.find(([pattern]) => pattern.test(character))?.[1] ?? 'an invisible character'
  return `${name} (U+${hex(character).toUpperCase()})`
}

/** A message that quotes such a character would seem to refuse a correct name, so the character is spelled out and named. */
export function revealInvisible(message: string): string {
  const first = findInvisible(message)
  if (first === undefined) return message
  const spelled = message.replaceAll(new RegExp(INVISIBLE, 'g'), (character) => `\\u${hex(character)}`)
  return `${spelled} (\\u${hex(first)} is ${nameInvisible(first).replace(/ \(.*/, '')}; retype that text)`
}
