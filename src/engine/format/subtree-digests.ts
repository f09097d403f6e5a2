import { z } from 'zod'
import { checked, reading, texts } from './parse.ts'

export const SUBTREES_DOCUMENT = 'subtrees'

const entrySchema = z.object({
  /** Of all that the walk depended on. */
  digest: z.string(),
  /** The physical ids that it looked for among the rest of the stack's resources. */
  ids: texts,
  /** The paths of the files that it read. */
  files: texts,
  /** What it counted towards `stackBytes`. */
  bytes: z.number(),
})
const documentSchema = z.array(z.tuple([z.string(), entrySchema]))

/** Says that a walk of a nested stack changed nothing. */
export type SubtreeDigest = Readonly<z.output<typeof entrySchema>>

/**
 * By the path of a nested stack. A digest covers the stored documents of its members, so an entry that is out of date
 * matches nothing, and this document need not be written in any order with the others.
 */
export class SubtreeDigests {
  readonly #entries: Map<string, SubtreeDigest>
  readonly #onChange: () => void

  constructor(document: string | undefined, onChange: () => void) {
    this.#onChange = onChange
    this.#entries = new Map(
      document === undefined ? [] : reading(SUBTREES_DOCUMENT, () => checked(documentSchema, JSON.parse(document))),
    )
  }

  get(path: string): SubtreeDigest | undefined {
    return this.#entries.get(path)
  }

  set(path: string, entry: SubtreeDigest): void {
    this.#entries.set(path, entry)
    this.#onChange()
  }

  delete(path: string): void {
    if (this.#entries.delete(path)) this.#onChange()
  }

  render(): string | undefined {
    return this.#entries.size > 0 ? JSON.stringify([...this.#entries]) : undefined
  }
}
