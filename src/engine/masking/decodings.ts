import { isUtf8 } from 'node:buffer'
import { type Span, spanOf } from './spans.ts'

/** What a text says once one kind of escaping is undone. */
export interface Decoding {
  readonly text: string
  /** From base64, where most of the result is noise. */
  readonly noisy: boolean
  /** Where a part of it is in the original. */
  locate(span: Span): Span
}

interface Escaping {
  readonly pattern: RegExp
  decode(escape: string): string
}

/** Python writes `\xe4` for a letter of a string, and `\xc3\xa4` for the same letter in bytes. */
function fromBytes(escapes: string, prefix: string, radix: number): string {
  const digits = escapes.split(prefix).slice(1)
  const bytes = Buffer.from(digits.map((byte) => Number.parseInt(byte, radix)))
  return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1')
}

function fromCodePoint(code: number, otherwise: string): string {
  return code <= 0x10ffff ? String.fromCodePoint(code) : otherwise
}

const CONTROLS: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', v: '\v' }
const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }

const BACKSLASHES: Escaping = {
  pattern: /(?:\\x[\da-fA-F]{2})+|(?:\\[0-3][0-7]{2})+|\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\./gs,
  decode(escape) {
    const letter = escape.charAt(1)
    if (escape.length === 2) return CONTROLS[letter] ?? letter
    if (letter === 'u' || letter === 'U') return fromCodePoint(Number.parseInt(escape.slice(2), 16), escape)
    return letter === 'x' ? fromBytes(escape, '\\x', 16) : fromBytes(escape, '\\', 8)
  },
}
const PERCENTS: Escaping = { pattern: /(?:%[\da-fA-F]{2})+/g, decode: (escape) => fromBytes(escape, '%', 16) }
const PLUSES: Escaping = { pattern: /\+/g, decode: () => ' ' }
const HTML: Escaping = {
  pattern: /&(?:#\d{1,7}|#x[\da-fA-F]{1,6}|amp|lt|gt|quot|apos);/g,
  decode: (escape) => ENTITIES[escape.slice(1, -1)] ?? fromCodePoint(Number(`0${escape.slice(2, -1)}`), escape),
}
const BASE64: Escaping = {
  pattern: /(?:[A-Za-z\d+/]{60,}\s)*[\w+/-]{8,}={0,2}/g,
  decode(run) {
    // The encoding of any text has capitals, which ids and most words lack.
    if (!/.[A-Z]/.test(run)) return run
    // It may have been cut anywhere, and four characters make a group.
    return [0, 1, 2, 3].map((skip) => Buffer.from(run.slice(skip), 'base64').toString()).join('\0')
  },
}
const WHITE_SPACE: Escaping = { pattern: /\s{2,}|[^\S ]/g, decode: () => ' ' }

/** Outermost first. A service quotes a value in Python's way, and then perhaps within JSON or a web page. */
const LAYERS: readonly (readonly Escaping[])[] = [
  [BACKSLASHES, BACKSLASHES, BACKSLASHES],
  [PERCENTS, BACKSLASHES],
  [PLUSES, PERCENTS],
  [HTML, BACKSLASHES],
]

interface Edit {
  readonly before: Span
  readonly after: Span
}

/** Where the character at `index` came from. */
function origin(edits: readonly Edit[], index: number): Span {
  let [low, high] = [0, edits.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if ((edits[middle]?.after.start ?? 0) <= index) low = middle + 1
    else high = middle
  }
  const edit = edits[low - 1]
  if (edit && index < edit.after.end) return edit.before
  const start = edit ? edit.before.end + index - edit.after.end : index
  return { start, end: start + 1 }
}

/** Undefined if there is nothing to undo. */
function undo(outer: Decoding, escaping: Escaping): Decoding | undefined {
  const edits: Edit[] = []
  let text = ''
  let taken = 0
  for (const match of outer.text.matchAll(escaping.pattern)) {
    const decoded = escaping.decode(match[0])
    if (decoded === match[0]) continue
    const before = spanOf(match)
    text += outer.text.slice(taken, before.start)
    edits.push({ before, after: { start: text.length, end: text.length + decoded.length } })
    text += decoded
    taken = before.end
  }
  if (edits.length === 0) return undefined
  return {
    text: text + outer.text.slice(taken),
    noisy: outer.noisy || escaping === BASE64,
    locate: ({ start, end }) => outer.locate({ start: origin(edits, start).start, end: origin(edits, end - 1).end }),
  }
}

/** A secret as `decodingsOf` shows it. A final newline, which `echo` adds to a stored password, is not part of it. */
export function foldSpace(secret: string): string {
  return secret.replaceAll(WHITE_SPACE.pattern, ' ').trim()
}

/** Keeps every index. The dotted capital I is the one letter whose lower case is longer. */
export function foldCase(text: string): string {
  return text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ')
}

/** The text itself and all that it may be an escaped form of, each with its white space folded. */
export function decodingsOf(text: string): Decoding[] {
  const plain: Decoding = { text, noisy: false, locate: (span) => span }
  const decodings = [plain]
  for (const layers of /[\\%+&]/.test(text) ? LAYERS : []) {
    let outer: Decoding | undefined = plain
    for (const escaping of layers) {
      outer &&= undo(outer, escaping)
      if (outer) decodings.push(outer)
    }
  }
  const base64 = /[A-Z]/.test(text) ? undo(plain, BASE64) : undefined
  if (base64) decodings.push(base64)
  return /\s/.test(text) || decodings.length > 1 ? decodings.map((each) => undo(each, WHITE_SPACE) ?? each) : decodings
}
