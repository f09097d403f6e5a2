import { INVISIBLE, nameInvisible } from './invisible.ts'

interface PasteMistake {
  readonly message: string
  readonly offset: number
}

/** In the indentation, in a key, or in the place of the space after a key or a dash. */
const IN_STRUCTURE = new RegExp(`${INVISIBLE}(?<=^ {0,200}(?:- ?)?(?:[\\w:.-]{1,200})?[^])`, 'gm')
/** A scalar that would have been a list, a map or a quoted text. */
const BEFORE_COLLECTION = new RegExp(`(?:(?<=^-?)${INVISIBLE}(?=(?:${INVISIBLE}| )*[[{"'])|(?<=^-)${INVISIBLE})`)
const AFTER_KEY = new RegExp(`${INVISIBLE}(?<=^[a-z_][\\w.-]{0,200}:[^])`)
/** Beside a colon, at either end, or anywhere in a key that is otherwise one ASCII word. */
const IN_KEY = new RegExp(
  `^${INVISIBLE}|${INVISIBLE}$|(?<=:)${INVISIBLE}|(?!\\s)${INVISIBLE}(?<=^[!-~]{1,200}[^])(?=[!-~]+$)`,
)

function mistakeAt(text: string, offset: number): PasteMistake {
  return { offset, message: `${nameInvisible(text.charAt(offset))}, which YAML takes for text; retype it` }
}

/** Finds debris from copying a web page. It may be some lines before `offset`, where the parser failed. */
export function findPasteMistake(text: string, offset: number): PasteMistake | undefined {
  const end = text.indexOf('\n', offset)
  const read = end < 0 ? text : text.slice(0, end)
  const fence = read.search(/^```/m)
  if (fence >= 0) return { offset: fence, message: 'a Markdown fence; remove this line and the one that closes it' }
  const found = read.matchAll(IN_STRUCTURE).find(({ index }) => index > 0 || read[0] !== '\ufeff')
  return found && mistakeAt(text, found.index)
}

/** An invisible character on the line where the parser failed, or on the one before it. */
export function findInvisibleNear(text: string, offset: number): PasteMistake | undefined {
  const start = text.lastIndexOf('\n', text.lastIndexOf('\n', offset - 1) - 1) + 1
  const end = text.indexOf('\n', offset)
  const found = text.slice(start, end < 0 ? undefined : end).search(INVISIBLE)
  return found < 0 ? undefined : mistakeAt(text, start + found)
}

/**
 * An unquoted key or value that parses, but only because an invisible character hides its structure: with a no-break
 * space, `{get_param: x}` is a map with one odd key. Its offset is within `scalar`. Prose may have such characters.
 */
export function findHiddenStructure(scalar: string, role: 'key' | 'value' | 'whole-line'): PasteMistake | undefined {
  const patterns = { key: [IN_KEY], value: [BEFORE_COLLECTION], 'whole-line': [BEFORE_COLLECTION, AFTER_KEY] }[role]
  const offset = patterns.map((pattern) => scalar.search(pattern)).find((index) => index >= 0)
  return offset === undefined ? undefined : mistakeAt(scalar, offset)
}
