import { hash } from 'node:crypto'
import type { JobContext } from '../context/job-context.ts'
import { storeInstance } from '../machine/instance.ts'
import { isWithin } from '../model/path.ts'
import type { ReadObserver } from '../state/resource-data.ts'
import type { State } from '../state/state.ts'

/** A digest of all that the stack can tell of a physical id: who has it, and who has taken their place. */
export function answerFor(state: State, id: string): string {
  const holders = state.withId(id).flatMap(({ path }) => state.at(path))
  // A field's place among the others depends on whether the instance was loaded or made by this process.
  const fields = holders.map((holder) =>
    Object.entries(storeInstance(holder)).filter(([, value]) => value !== undefined),
  )
  return hash('sha256', JSON.stringify(fields.map((entries) => entries.toSorted(([a], [b]) => (a < b ? -1 : 1)))))
}

/** What the walk of one nested stack has read beyond its inputs and its own members. Those around it read the same. */
export class SubtreeReads implements ReadObserver {
  /** By physical id, the first answer. */
  readonly answers = new Map<string, string>()
  /** Only those of skipped stacks within it. The others know their own. */
  readonly files = new Set<string>()
  bytes = 0
  /** It has read something that may differ next time without any sign, such as an attribute from the cloud. */
  volatile = false
  /** For all work within the nested stack. */
  readonly context: JobContext
  readonly #path: string
  readonly #outer: SubtreeReads | undefined

  constructor(context: JobContext, path: string, outer: SubtreeReads | undefined) {
    this.#path = path
    this.#outer = outer
    const sizeLimit = context.sizeLimit.observed((bytes) => this.addBytes(bytes))
    this.context = { ...context, sizeLimit, reads: this }
  }

  readId(id: string): void {
    if (this.answers.has(id)) return
    const { state } = this.context
    const holders = state.withId(id)
    if (holders.length > 0 && holders.every(({ path }) => isWithin(path, this.#path))) return
    this.answers.set(id, answerFor(state, id))
    this.#outer?.readId(id)
  }

  readFiles(paths: readonly string[]): void {
    for (const path of paths) this.files.add(path)
    this.#outer?.readFiles(paths)
  }

  readVolatile(): void {
    this.volatile = true
    this.#outer?.readVolatile()
  }

  addBytes(bytes: number): void {
    this.bytes += bytes
    this.#outer?.addBytes(bytes)
  }
}
