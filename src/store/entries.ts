import { z } from 'zod'
import { compress, decompress } from './compression.ts'

/** In characters. A longer document is compressed by itself, and cut into pieces of this length. */
const PIECE_LENGTH = 128 * 1024
const PIECE_PREFIX = '#'

const entrySchema = z.object({
  key: z.string(),
  /** A document that moves between segments is in both for a moment; the higher version is the true one. */
  version: z.number(),
  text: z.string(),
  /** Set for a long document: `text` is then the first piece of its gzip in base64, and this many more follow. */
  pieces: z.int().max(10_000).optional(),
  /** For a long document with half of a surrogate pair, which UTF-8 cannot hold. */
  encoding: z.literal('utf16le').optional(),
})

/** A document, or a piece of one. */
type EntryFields = Readonly<z.output<typeof entrySchema>>

/** An entry with the size of its stored form. Its `text` is the engine's own string, so it takes no more memory. */
export interface Entry extends EntryFields {
  readonly bytes: number
}

export function formatEntry({ key, version, text, pieces, encoding }: EntryFields): string {
  return `${JSON.stringify({ key, version, text, pieces, encoding })}\n`
}

function withSize(entry: EntryFields): Entry {
  return { ...entry, bytes: Buffer.byteLength(formatEntry(entry)) }
}

export function parseEntry(stored: string): Entry {
  return { ...entrySchema.parse(JSON.parse(stored)), bytes: Buffer.byteLength(stored) + 1 }
}

export function bytesOf(entries: ReadonlyMap<string, Entry>): number {
  let total = 0
  for (const entry of entries.values()) total += entry.bytes
  return total
}

export function isPiece(key: string): boolean {
  return key.startsWith(PIECE_PREFIX)
}

/** Each version has its own pieces, so the old document stays whole until the new one is. */
export function pieceKeys({ key, version, pieces = 0 }: Pick<EntryFields, 'key' | 'version' | 'pieces'>): string[] {
  return Array.from({ length: pieces }, (_, index) => `${PIECE_PREFIX}${version}.${index} ${key}`)
}

export async function pack(key: string, version: number, text: string): Promise<{ first: Entry; rest: Entry[] }> {
  if (text.length <= PIECE_LENGTH) return { first: withSize({ key, version, text }), rest: [] }
  const encoding = text.isWellFormed() ? undefined : 'utf16le'
  const packed = (await compress(Buffer.from(text, encoding))).toString('base64')
  const piece = (index: number): string => packed.slice(index * PIECE_LENGTH, (index + 1) * PIECE_LENGTH)
  const first = withSize({
    key,
    version,
    text: piece(0),
    pieces: Math.ceil(packed.length / PIECE_LENGTH) - 1,
    encoding,
  })
  return {
    first,
    rest: pieceKeys(first).map((name, index) => withSize({ key: name, version, text: piece(index + 1) })),
  }
}

export async function unpack(
  first: Entry,
  find: (key: string) => Entry | undefined,
  mostBytes: number,
): Promise<string> {
  if (first.pieces === undefined) return first.text
  const texts = [first.key, ...pieceKeys(first)].map((key) => {
    const entry = find(key)
    if (!entry) throw new Error(`a piece of ${first.key} is missing`)
    return entry.text
  })
  return (await decompress(Buffer.from(texts.join(''), 'base64'), mostBytes)).toString(first.encoding)
}
