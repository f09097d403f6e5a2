import { describeLimit, type Limits } from '../../hot/core/limits.ts'

/** Of all of a stack's archives together, folders and links included. */
export const MOST_ENTRIES = 50_000
const LONGEST_PATH = 4096

/** The message follows "the archive". */
export class ArchiveError extends Error {
  override readonly name = 'ArchiveError'
}

/** An entry that cannot be used matters only if something names it. `problem` follows its name. */
export type ArchiveFile = { readonly bytes: Uint8Array } | { readonly problem: string }

export const SYMBOLIC_LINK: ArchiveFile = { problem: 'is a symbolic link, which is not followed; name its target' }
export const SPECIAL_FILE: ArchiveFile = { problem: 'is not a regular file' }

/** What one stack's archives may still unpack to. */
export class UnpackAllowance {
  readonly limits: Limits
  #bytes = 0
  #entries = 0

  constructor(limits: Limits) {
    this.limits = limits
  }

  countBytes(bytes: number): void {
    if ((this.#bytes += bytes) <= this.limits.stackBytes) return
    throw new ArchiveError(`unpacks, with the stack's others, to more than ${describeLimit(this.limits, 'stackBytes')}`)
  }

  countEntry(): void {
    if (++this.#entries <= MOST_ENTRIES) return
    throw new ArchiveError(`has, with the stack's others, more than ${MOST_ENTRIES} entries`)
  }
}

function quote(name: string): string {
  return JSON.stringify(name.slice(0, 200))
}

function segmentsOf(name: string): string[] {
  return name.split('/').filter((segment) => segment !== '' && segment !== '.')
}

/** An archive's files, in memory. Nothing is ever written to a disk. */
export class ArchiveContents {
  /** By path, without any `./`. */
  readonly files = new Map<string, ArchiveFile>()
  readonly allowance: UnpackAllowance
  readonly #reserve: (bytes: number) => void

  /** `reserve` is told of the bytes that are about to be kept, and may throw. */
  constructor(allowance: UnpackAllowance, reserve: (bytes: number) => void) {
    this.allowance = allowance
    this.#reserve = reserve
  }

  /** Counts an entry of any kind, and gives its path. Throws ArchiveError. */
  admit(name: string): string {
    this.allowance.countEntry()
    if (name.length > LONGEST_PATH) throw new ArchiveError(`has a path of more than ${LONGEST_PATH} characters`)
    if (name.startsWith('/')) throw new ArchiveError(`has an entry with an absolute path, ${quote(name)}`)
    const segments = segmentsOf(name)
    if (segments.includes('..')) throw new ArchiveError(`has an entry with ".." in its path, ${quote(name)}`)
    return segments.join('/')
  }

  /** Whether the caller is to read a file of this size and `add` it. A larger one is noted here. */
  hasRoomFor(path: string, size: number): boolean {
    const { templateBytes } = this.allowance.limits
    if (size <= templateBytes) this.#reserve(size)
    else this.add(path, { problem: `is larger than ${templateBytes} bytes (--max-template-bytes)` })
    return size <= templateBytes
  }

  /** Tools disagree on which of two entries with one name counts, so a review could have seen the other. */
  add(path: string, file: ArchiveFile): void {
    const earlier = this.files.get(path) ?? file
    const isSame =
      earlier === file || ('bytes' in earlier && 'bytes' in file && Buffer.compare(earlier.bytes, file.bytes) === 0)
    this.files.set(path, isSame ? file : { problem: 'is there twice, with different contents' })
  }

  /** tar stores the second name of a file as a hard link to the first. */
  addHardLink(path: string, target: string): void {
    const file = target.startsWith('/') ? undefined : this.files.get(segmentsOf(target).join('/'))
    this.add(path, file ?? { problem: 'is a hard link to a file that the archive does not have' })
  }
}
