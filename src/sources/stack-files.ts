import type { ArchiveFiles } from './archive-files.ts'
import type { Located } from './located.ts'

/** A stack's files by path. Of two with one path the later wins, and `files` comes after `filesFrom`. */
export class StackFiles {
  readonly archives: ArchiveFiles
  readonly #files = new Map<string, Located>()
  /** The place in `filesFrom` of each file that a later archive may still replace. */
  readonly #places = new Map<string, number>()

  constructor(archives: ArchiveFiles) {
    this.archives = archives
  }

  /** Of the archives' files, it has only those that `find` was asked for. */
  get all(): Located[] {
    return [...this.#files.values()]
  }

  /** Does not look in the archives. */
  peek(path: string): Located | undefined {
    return this.#files.get(path)
  }

  set(located: Located, placeInFilesFrom?: number): void {
    const { path } = located.file
    this.#files.set(path, located)
    if (placeInFilesFrom === undefined) this.#places.delete(path)
    else this.#places.set(path, placeInFilesFrom)
  }

  /** Puts another reading of the same file in its place. */
  replace(located: Located): void {
    this.#files.set(located.file.path, located)
  }

  async find(path: string): Promise<Located | undefined> {
    const [known, place] = [this.#files.get(path), this.#places.get(path)]
    if (known && place === undefined) return known
    const found = (await this.archives.find(path, place)) ?? known
    if (found) this.set(found)
    return found
  }
}
