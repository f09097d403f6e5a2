import { posix } from 'node:path'
import type { SourceFile } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { type Place, type Problem, TemplateError } from '../../hot/core/template-error.ts'
import { type FileReference, referencedFiles, resolvePath } from '../../hot/template/file-references.ts'
import { decodeDocument, decodeFile, EncodingError } from '../../hot/value/encoding.ts'
import { isUrl, isWebUrl, readBytes, Unreadable } from './read.ts'

/** As many as `spec.files` takes. It also ends a walk through symbolic links that lead in a circle. */
const MOST_FILES = 4096

/** A template or an environment named on the command line, and every file that it leads to. */
export interface Bundle {
  /** As the user gave it: a path or a URL. */
  readonly location: string
  /** Their paths are URLs, absolute, or relative to the folder of `location`. */
  readonly entry: SourceFile
  readonly files: readonly SourceFile[]
}

type Role = FileReference['role']

/** Throws one TemplateError for all that cannot be read. */
export async function crawl(location: string, role: 'template' | 'environment'): Promise<Bundle> {
  const path = isUrl(location) ? resolvePath('', location) : posix.basename(location)
  const crawler = new Crawler(location)
  const entry = await crawler.visit(path, role)
  if (!entry || crawler.problems.length > 0) throw new TemplateError(crawler.problems)
  return { location, entry, files: [...crawler.named.values()] }
}

class Crawler {
  readonly problems: Problem[] = []
  readonly named = new Map<string, SourceFile>()
  readonly #location: string
  readonly #read = new Map<string, SourceFile | undefined>()
  readonly #followed = new Set<string>()

  constructor(location: string) {
    this.#location = location
  }

  async visit(path: string, role: Role, namedAt?: Place): Promise<SourceFile | undefined> {
    if (!this.#read.has(path)) this.#read.set(path, await this.#load(path, role, namedAt))
    const file = this.#read.get(path)
    if (file && namedAt) this.named.set(path, file)
    if (!file || role === 'file' || this.#followed.has(path)) return file
    this.#followed.add(path)
    for (const reference of this.#references(file, role, namedAt)) {
      if (isWebUrl(path) && !isWebUrl(reference.path)) {
        this.#report('a file from the web may not name a local file', reference.place)
      } else await this.visit(reference.path, reference.role, reference.place)
    }
    return file
  }

  async #load(path: string, role: Role, namedAt: Place | undefined): Promise<SourceFile | undefined> {
    if (this.#read.size > MOST_FILES) {
      throw TemplateError.at(undefined, `${this.#location} leads to more than the limit of ${MOST_FILES} files`)
    }
    const location = this.#locate(path)
    try {
      const decode = role === 'file' ? decodeFile : decodeDocument
      return { path, text: decode(await readBytes(location)) }
    } catch (error) {
      if (error instanceof EncodingError) this.#report(`${location} ${error.message}`, namedAt)
      else if (error instanceof Unreadable) this.#report(`cannot read ${location}: ${error.message}`, namedAt)
      else throw error
      return undefined
    }
  }

  #references(file: SourceFile, role: 'template' | 'environment', namedAt: Place | undefined): FileReference[] {
    try {
      return referencedFiles(file, role, DEFAULT_LIMITS)
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error
      // A registry may name a broken template that no resource uses. Validation reports those that are used.
      if (!namedAt) for (const { message, place } of error.problems) this.#report(message, place)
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
