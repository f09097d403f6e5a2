import { posix } from 'node:path'
import type { SourceFile } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { type Place, type Problem, TemplateError } from '../../hot/core/template-error.ts'
import { type FileReference, referencedFiles, resolvePath } from '../../hot/template/file-references.ts'
import { decodeDocument, decodeFile, EncodingError } from '../../hot/value/encoding.ts'
import { isUrl, isWebUrl, readBytes, type Reader, ReadError } from './read.ts'

/** The limit of `spec.files`. It also ends a loop of symbolic links. */
const MAX_FILES = 4096

/** A template or an environment named on the command line, and every file that it leads to. */
export interface Bundle {
  /** As the user gave it: a path or a URL. */
  readonly location: string
  /** Their paths are URLs, absolute, or relative to the folder of `location`. */
  readonly entry: SourceFile
  readonly files: readonly SourceFile[]
}

type Role = FileReference['role']

/** Reads a file and all files that it refers to. Throws one TemplateError that lists those that cannot be read. */
export async function readBundle(
  location: string,
  role: 'template' | 'environment',
  read: Reader = readBytes,
): Promise<Bundle> {
  const path = isUrl(location) ? resolvePath('', location) : posix.basename(location)
  const reader = new BundleReader(location, read)
  const entry = await reader.follow(path, role)
  if (!entry || reader.problems.length > 0) throw new TemplateError(reader.problems)
  return { location, entry, files: [...reader.referenced.values()] }
}

class BundleReader {
  readonly problems: Problem[] = []
  readonly referenced = new Map<string, SourceFile>()
  readonly #location: string
  readonly #readBytes: Reader
  readonly #read = new Map<string, SourceFile | undefined>()
  readonly #followed = new Set<string>()

  constructor(location: string, read: Reader) {
    this.#readBytes = read
    this.#location = location
  }

  async follow(path: string, role: Role, referencedAt?: Place): Promise<SourceFile | undefined> {
    if (!this.#read.has(path)) this.#read.set(path, await this.#load(path, role, referencedAt))
    const file = this.#read.get(path)
    if (file && referencedAt) this.referenced.set(path, file)
    if (!file || role === 'file' || this.#followed.has(path)) return file
    this.#followed.add(path)
    for (const reference of this.#references(file, role, referencedAt)) {
      if (isWebUrl(path) && !isWebUrl(reference.path)) {
        this.#report('a file from the web may not name a local file', reference.place)
      } else await this.follow(reference.path, reference.role, reference.place)
    }
    return file
  }

  async #load(path: string, role: Role, referencedAt: Place | undefined): Promise<SourceFile | undefined> {
    if (this.#read.size > MAX_FILES) {
      throw TemplateError.at(undefined, `${this.#location} leads to more than the limit of ${MAX_FILES} files`)
    }
    const location = this.#locate(path)
    try {
      const decode = role === 'file' ? decodeFile : decodeDocument
      return { path, text: decode(await this.#readBytes(location)) }
    } catch (error) {
      if (error instanceof EncodingError) this.#report(`${location} ${error.message}`, referencedAt)
      else if (error instanceof ReadError) this.#report(`cannot read ${location}: ${error.message}`, referencedAt)
      else throw error
      return undefined
    }
  }

  #references(file: SourceFile, role: 'template' | 'environment', referencedAt: Place | undefined): FileReference[] {
    try {
      return referencedFiles(file, role, DEFAULT_LIMITS)
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error
      // A registry may name a broken template that no resource uses. Validation reports those that are used.
      if (!referencedAt) for (const { message, place } of error.problems) this.#report(message, place)
      return []
    }
  }

  #report(message: string, place: Place | undefined): void {
    this.problems.push({ message, place: place && { ...place, file: this.#locate(place.file) } })
  }

  #locate(path: string): string {
    return resolvePath(this.#location, path)
  }
}
