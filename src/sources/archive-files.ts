import { createHash } from 'node:crypto'
import { posix } from 'node:path'
import type { Folder } from '../api/source-spec.ts'
import { resolvePath } from '../hot/template/file-references.ts'
import { decodeFile } from '../hot/value/encoding.ts'
import { OverBudget, type Reservation } from '../runtime/byte-budget.ts'
import { ArchiveContents, ArchiveError, type ArchiveFile, UnpackAllowance } from './archive/contents.ts'
import { unpack } from './archive/unpack.ts'
import type { Downloads, Location } from './downloads.ts'
import type { ArchiveLookups, EarlierReading } from './fetch-id.ts'
import { asStored, type Located } from './located.ts'
import { loginSourceOf } from './login.ts'
import type { ObjectReader } from './object-reader.ts'
import { listNames, SourceError } from './source-error.ts'

interface ArchiveContext {
  readonly reader: ObjectReader
  readonly downloads: Downloads
  readonly earlier?: () => EarlierReading | undefined
  readonly signal: AbortSignal
}

/** One `archive` or `sourceRef` of `spec.filesFrom`. */
interface Archive {
  readonly index: number
  readonly field: string
  readonly folder: Folder
  readonly location: Location
  /** What the spec or Flux says that it is. */
  readonly expected: string | undefined
  digest: string
  /** What an earlier reading found at each path, or undefined where it found nothing. */
  readonly remembered: Map<string, Located | undefined>
  /** By their paths in the stack's tree, once it has been fetched. */
  files?: ReadonlyMap<string, ArchiveFile>
  readonly lookups: Map<string, boolean>
}

/** An archive had to be fetched for a new path, and is no longer the one that the other files came from. */
export class ArchiveChanged extends Error {}

export function pathInFolder({ prefix = '' }: Folder, name: string): string {
  return resolvePath('', prefix ? `${prefix.replace(/\/$/, '')}/${name}` : name)
}

function place(folder: Folder, files: ReadonlyMap<string, ArchiveFile>): Map<string, ArchiveFile> {
  const placed = new Map<string, ArchiveFile>()
  for (const [name, file] of files) {
    const rest = name.split('/').slice(folder.archive?.strip ?? 0)
    if (rest.length === 0) continue
    const path = pathInFolder(folder, rest.join('/'))
    placed.set(path, placed.has(path) ? { problem: 'is there twice, after strip' } : file)
  }
  return placed
}

/** Gives the digest. That of an artifact is not shown, since a forged status may point at a file that is not Flux's. */
function verify({ field, expected, location }: Archive, bytes: Uint8Array): string {
  const [algorithm = 'sha256', wanted] = expected?.split(':') ?? []
  const actual = createHash(algorithm).update(bytes).digest('hex')
  if (wanted === undefined || actual === wanted) return `${algorithm}:${actual}`
  const problem =
    'url' in location
      ? `the content's sha256 is ${actual}, not ${wanted}`
      : `the artifact does not have the digest ${expected} that its source states`
  throw SourceError.notReady(field, problem, { poll: true })
}

/**
 * A stack's archives during one reading. Only the files that are asked for become part of the input. An archive is not
 * fetched while an earlier reading has the answers.
 */
export class ArchiveFiles {
  readonly #context: ArchiveContext
  readonly #archives: Archive[] = []
  readonly #allowance: UnpackAllowance
  readonly #unpacked: Reservation
  #downloadedBytes = 0
  #endTurn: (() => void) | undefined

  constructor(context: ArchiveContext) {
    this.#context = context
    this.#allowance = new UnpackAllowance(context.downloads.limits)
    this.#unpacked = context.downloads.reserve()
  }

  get isEmpty(): boolean {
    return this.#archives.length === 0
  }

  get lookups(): ArchiveLookups[] {
    return this.#archives.map(({ index, digest, lookups }) => {
      const paths = [...lookups.keys()]
      const [found, missing] = [paths.filter((path) => lookups.get(path)), paths.filter((path) => !lookups.get(path))]
      return { index, digest, found, missing }
    })
  }

  /** Takes the archives among `folders`, and fetches those that no earlier reading knows. Throws SourceError. */
  async open(folders: readonly Folder[]): Promise<void> {
    for (const [index, folder] of folders.entries()) {
      const archive = await this.#locate(index, folder)
      if (archive) this.#archives.push(archive)
    }
    for (const archive of this.#archives) if (!this.#recall(archive)) await this.#fetch(archive)
  }

  /** From the last archive that has it, of those after place `after`. Throws SourceError or ArchiveChanged. */
  async find(path: string, after = -1): Promise<Located | undefined> {
    for (const archive of this.#archives.toReversed()) {
      if (archive.index < after) break
      const located = await this.#findIn(archive, path)
      archive.lookups.set(path, located !== undefined)
      if (located) return located
    }
    return undefined
  }

  /** For the message about a path that is missing: those of the same name, or else all. */
  suggest(path: string): string[] {
    const all = this.#archives.flatMap(({ files }) => [...(files?.keys() ?? [])])
    const namesakes = all.filter((other) => posix.basename(other) === posix.basename(path))
    return namesakes.length > 0 ? namesakes : all
  }

  close(): void {
    this.#unpacked.release()
    this.#endTurn?.()
  }

  async #locate(index: number, folder: Folder): Promise<Archive | undefined> {
    const { reader } = this.#context
    const { archive, sourceRef } = folder
    const field = `spec.filesFrom[${index}].${archive ? 'archive' : 'sourceRef'}`
    const common = { index, field, folder, digest: '', remembered: new Map(), lookups: new Map() }
    if (archive) {
      const location = { url: archive.url, login: loginSourceOf(reader, field, archive) }
      return { ...common, location, expected: archive.sha256 && `sha256:${archive.sha256.toLowerCase()}` }
    }
    const artifact = sourceRef && (await reader.artifact(field, sourceRef))
    return artifact && { ...common, location: { artifact }, expected: artifact.digest }
  }

  #recall(archive: Archive): boolean {
    const earlier = this.#context.earlier?.()
    const lookups = earlier?.archives.find(({ index }) => index === archive.index)
    if (!earlier || !lookups || lookups.digest !== (archive.expected ?? lookups.digest)) return false
    archive.digest = lookups.digest
    const found = new Set(lookups.found)
    for (const path of lookups.missing) archive.remembered.set(path, undefined)
    for (const { path, text } of earlier.input.files) {
      if (found.has(path)) archive.remembered.set(path, asStored({ path, text }))
    }
    return true
  }

  async #findIn(archive: Archive, path: string): Promise<Located | undefined> {
    const { field, remembered, digest } = archive
    const { reader } = this.#context
    if (!archive.files && remembered.has(path)) {
      reader.count(field, remembered.get(path)?.bytes.length ?? 0)
      return remembered.get(path)
    }
    const file = (archive.files ?? (await this.#fetch(archive))).get(path)
    if (archive.digest !== digest) {
      for (const { lookups } of this.#archives) lookups.clear()
      throw new ArchiveChanged()
    }
    if (!file) return undefined
    if ('problem' in file) throw SourceError.invalid(field, `${JSON.stringify(path)} in the archive ${file.problem}`)
    reader.count(field, file.bytes.length)
    return { bytes: file.bytes, file: { path, text: decodeFile(file.bytes) } }
  }

  async #fetch(archive: Archive): Promise<ReadonlyMap<string, ArchiveFile>> {
    const { downloads, signal } = this.#context
    const { field, folder, location } = archive
    this.#endTurn ??= await downloads.takeTurn(signal)
    const { bytes, reservation } = await downloads.getArchive(field, location, this.#downloadedBytes, signal)
    this.#downloadedBytes += bytes.length
    const contents = new ArchiveContents(this.#allowance, (size) => this.#unpacked.add(size))
    try {
      archive.digest = verify(archive, bytes)
      await unpack(bytes, contents, signal)
    } catch (error) {
      if (error instanceof OverBudget) throw SourceError.notReady(field, error.message, { poll: true })
      throw error instanceof ArchiveError ? SourceError.invalid(field, `the archive ${error.message}`) : error
    } finally {
      reservation.release()
    }
    archive.files = place(folder, contents.files)
    if (archive.files.size > 0 || contents.files.size === 0) return archive.files
    throw SourceError.invalid(field, `strip leaves none of the archive's files: ${listNames(contents.files.keys())}`)
  }
}
