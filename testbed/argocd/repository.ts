import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { outputOf, temporaryFolder } from '../process/process.ts'

/** By path: a file's new text, an edit of its text, or null to remove it. */
export type FileChanges = Readonly<Record<string, string | ((text: string) => string) | null>>

/** A Git repository in a temporary folder. */
export class Repository {
  readonly #folder = temporaryFolder('repository')
  readonly url = `file://${this.#folder.path}`
  #initialized = false

  /** Adds a folder to the next commit. */
  copy(source: string, path: string): void {
    cpSync(source, join(this.#folder.path, path), { recursive: true })
  }

  /** Gives the commit's id. */
  async commit(changes: FileChanges): Promise<string> {
    if (!this.#initialized) await this.#git('init', '--initial-branch=main')
    this.#initialized = true
    for (const [path, change] of Object.entries(changes)) {
      const file = join(this.#folder.path, path)
      mkdirSync(dirname(file), { recursive: true })
      if (change === null) rmSync(file)
      else writeFileSync(file, typeof change === 'string' ? change : change(readFileSync(file, 'utf8')))
    }
    await this.#git('add', '--all')
    await this.#git('commit', '--allow-empty', '--message=Change the stacks')
    return this.#git('rev-parse', 'HEAD')
  }

  /** Reverts the last commit, and gives the new one's id. */
  async revert(): Promise<string> {
    await this.#git('revert', '--no-edit', 'HEAD')
    return this.#git('rev-parse', 'HEAD')
  }

  remove(): void {
    this.#folder.remove()
  }

  async #git(...args: string[]): Promise<string> {
    const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com']
    // The user's own settings may sign commits or run hooks.
    const options = { cwd: this.#folder.path, env: { GIT_CONFIG_GLOBAL: '/dev/null' } }
    return (await outputOf('git', [...author, ...args], options)).trim()
  }
}
