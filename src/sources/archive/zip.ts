import { buffer } from 'node:stream/consumers'
import { crc32 } from 'node:zlib'
import { type Entry, fromBufferPromise, type ZipFile } from 'yauzl'
import { type ArchiveContents, ArchiveError, type ArchiveFile, SPECIAL_FILE, SYMBOLIC_LINK } from './contents.ts'

/** The top four bits of a Unix mode. An archive from Windows has none. */
const FILE_TYPES = new Set([0, 0o10])
const LINK_TYPE = 0o12

/** macOS writes names in UTF-8 without the flag that says so. */
function nameOf({ fileName, fileNameRaw }: Entry): string {
  const name = fileNameRaw.toString()
  return name.includes('\ufffd') || fileNameRaw.every((byte) => byte < 128) ? fileName : name.replaceAll('\\', '/')
}

/** The library fails as soon as an entry gives more than the size that it states. */
async function readEntry(zip: ZipFile, entry: Entry): Promise<ArchiveFile> {
  if (entry.isEncrypted()) return { problem: 'is encrypted' }
  if (![0, 8].includes(entry.compressionMethod)) return { problem: 'is compressed with another method than deflate' }
  const bytes = await buffer(await zip.openReadStreamPromise(entry))
  if (crc32(bytes) !== entry.crc32) throw new ArchiveError('is damaged: a file does not match its checksum')
  return { bytes }
}

export async function readZip(bytes: Buffer, contents: ArchiveContents, signal: AbortSignal): Promise<void> {
  const zip = await fromBufferPromise(bytes)
  for await (const entry of zip.eachEntry()) {
    signal.throwIfAborted()
    const path = contents.admit(nameOf(entry))
    // Entries can share their compressed data, and then that is read once for each.
    contents.allowance.countBytes(Math.max(entry.uncompressedSize, entry.compressedSize))
    if (entry.fileName.endsWith('/')) continue
    const type = entry.externalFileAttributes >>> 28
    if (!FILE_TYPES.has(type)) contents.add(path, type === LINK_TYPE ? SYMBOLIC_LINK : SPECIAL_FILE)
    else if (contents.hasRoomFor(path, entry.uncompressedSize)) contents.add(path, await readEntry(zip, entry))
  }
}
