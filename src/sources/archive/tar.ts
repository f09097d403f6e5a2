import { type EntryData, Parser } from 'tar'
import { type ArchiveContents, ArchiveError, SPECIAL_FILE, SYMBOLIC_LINK } from './contents.ts'

const FILE_TYPES = new Set(['File', 'OldFile', 'ContiguousFile'])
const FOLDER_TYPES = new Set(['Directory', 'GNUDumpDir'])

interface OpenFile {
  readonly path: string
  readonly parts: Uint8Array[]
}

/** Gives the file whose body is to be kept, if there is one. */
function beginEntry(contents: ArchiveContents, entry: EntryData): OpenFile | undefined {
  const path = contents.admit(entry.path)
  if (FILE_TYPES.has(entry.type)) return contents.hasRoomFor(path, entry.size) ? { path, parts: [] } : undefined
  if (entry.type === 'Link') contents.addHardLink(path, entry.linkpath ?? '')
  else if (entry.type === 'SymbolicLink') contents.add(path, SYMBOLIC_LINK)
  else if (!FOLDER_TYPES.has(entry.type)) contents.add(path, SPECIAL_FILE)
  return undefined
}

/** It reads past the end mark, because gzip's checksum comes last. */
export async function readTar(
  chunks: AsyncIterable<Uint8Array>,
  contents: ArchiveContents,
  signal: AbortSignal,
): Promise<void> {
  const parser = new Parser({ strict: true })
  let file: OpenFile | undefined
  let hasEnded = false
  for await (const chunk of chunks) {
    signal.throwIfAborted()
    contents.allowance.countBytes(chunk.length)
    parser.push(chunk)
    for (let event = parser.next(); event; event = parser.next()) {
      if (event.type === 'entry') file = beginEntry(contents, event.entry)
      else if (event.type === 'body') file?.parts.push(event.data)
      else if (event.type === 'end') hasEnded = true
      else if (file) contents.add(file.path, { bytes: Buffer.concat(file.parts) })
    }
  }
  // An archive that is cut between two entries would otherwise pass for a smaller one.
  if (!hasEnded) throw new ArchiveError('is truncated')
}
