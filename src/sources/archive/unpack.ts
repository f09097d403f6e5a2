import { setImmediate } from 'node:timers/promises'
import { createGunzip } from 'node:zlib'
import { OverBudget } from '../../runtime/byte-budget.ts'
import { type ArchiveContents, ArchiveError } from './contents.ts'

const CHUNK_BYTES = 64 * 1024
const FORMATS = 'tar, tar.gz or zip'

/** By their first bytes, as Latin-1. */
const OTHER_FORMATS: readonly (readonly [string, string])[] = [
  ['BZh', 'bzip2'],
  ['\xfd7zXZ', 'xz'],
  ['\x28\xb5\x2f\xfd', 'zstd'],
  ['7z\xbc\xaf', '7z'],
  ['Rar!', 'RAR'],
]

/** Other stacks run between two slices. */
async function* slices(bytes: Buffer): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    yield bytes.subarray(start, start + CHUNK_BYTES)
    await setImmediate()
  }
}

function unknownFormat(head: string): ArchiveError {
  const other = OTHER_FORMATS.find(([magic]) => head.startsWith(magic))?.[1]
  if (other) return new ArchiveError(`is compressed with ${other}; use ${FORMATS}`)
  const isPage = /^\s*<(!doctype|html)/i.test(head)
  return new ArchiveError(`is ${isPage ? 'a web page, perhaps one that asks for a login, and ' : ''}not ${FORMATS}`)
}

/** The libraries are loaded on first use, since most processes never see an archive. */
async function read(bytes: Buffer, contents: ArchiveContents, signal: AbortSignal): Promise<void> {
  const head = bytes.toString('latin1', 0, 512)
  const isTar = head.startsWith('ustar', 257)
  if (isTar || head.startsWith('\x1f\x8b')) {
    const { readTar } = await import('./tar.ts')
    return readTar(isTar ? slices(bytes) : createGunzip({ chunkSize: CHUNK_BYTES }).end(bytes), contents, signal)
  }
  if (!head.startsWith('PK')) throw unknownFormat(head)
  return (await import('./zip.ts')).readZip(bytes, contents, signal)
}

/** The format is told from the content, as a URL often has no ending. Throws ArchiveError or OverBudget. */
export async function unpack(bytes: Buffer, contents: ArchiveContents, signal: AbortSignal): Promise<void> {
  try {
    await read(bytes, contents, signal)
  } catch (error) {
    signal.throwIfAborted()
    if (error instanceof ArchiveError || error instanceof OverBudget || !(error instanceof Error)) throw error
    throw new ArchiveError(`is damaged, truncated or not ${FORMATS}: ${error.message.slice(0, 200)}`)
  }
}
