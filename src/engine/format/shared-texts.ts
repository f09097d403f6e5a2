import { LONG_TEXT, TextIds } from '../limits/long-texts.ts'
import {
  type Changes,
  OUTPUTS_DOCUMENT,
  RECORD_DOCUMENT,
  type StateStore,
  type WriteOptions,
} from '../model/state-store.ts'

export const TEXT = 'text/'
/** A user's text cannot look like this, because JSON escapes its quotation marks. */
const REFERENCE = /\{"\$text":"(\w+)"\}/g

/** A field of the stack's record is stored apart from this many characters of JSON on. */
const LONG_PART = 4096

interface Part {
  readonly json: string
  /** Set if it is stored apart. */
  readonly id?: string
}

interface Shared {
  readonly text: string
  /** How many documents name it, or may after a write that failed. */
  users: number
  stored: 'no' | 'perhaps' | 'yes'
}

function idsIn(key: string, document: string | undefined): string[] {
  if (document === undefined || !(key.startsWith('path/') || key === OUTPUTS_DOCUMENT || key === RECORD_DOCUMENT))
    return []
  return Array.from(document.matchAll(REFERENCE), ([, id = '']) => id)
}

/** The keys of the documents that have the texts of this one. */
export function textsNamedBy(key: string, document: string): string[] {
  return idsIn(key, document).map((id) => TEXT + id)
}

/** Whether every text that a document names is there. */
export function hasAllTexts(documents: ReadonlyMap<string, string>): boolean {
  return [...documents].every(([key, document]) => textsNamedBy(key, document).every((text) => documents.has(text)))
}

/**
 * Keeps each long text of the resources, outputs and record once, in memory and as a document of its own. Documents are not
 * atomic together, so a text is written before any document that names it, and removed after the last one.
 */
export class SharedTexts implements StateStore {
  readonly #store: StateStore
  readonly #texts = new Map<string, Shared>()
  readonly #idsByDocument = new Map<string, ReadonlySet<string>>()
  /** The record's fields are never changed in place, so each is turned into JSON once. */
  readonly #parts = new WeakMap<object, Part>()
  #ids = new TextIds()

  constructor(store: StateStore, documents: ReadonlyMap<string, string>) {
    this.#store = store
    for (const [key, document] of documents) {
      if (!key.startsWith(TEXT)) continue
      this.#texts.set(key.slice(TEXT.length), { text: document, users: 0, stored: 'yes' })
    }
  }

  find(id: string): string | undefined {
    return this.#texts.get(id)?.text
  }

  /** Format 1 has its long texts in place. They are shared in memory now, and in the store at the next write. */
  parse(key: string, document: string): unknown {
    if (document.length < LONG_TEXT && !document.includes('"$text"')) return JSON.parse(document)
    const ids: string[] = []
    const value: unknown = JSON.parse(document, (_, item: unknown) => {
      if (key === RECORD_DOCUMENT && typeof item === 'object' && item !== null && '$json' in item) {
        return JSON.parse(String(item.$json)) as unknown
      }
      const id = typeof item === 'object' && item !== null && '$text' in item ? String(item.$text) : this.#add(item)
      if (id === undefined) return item
      ids.push(id)
      const text = this.find(id)
      if (text === undefined) throw new Error(`a text of ${key} is missing from the stack's state`)
      return text
    })
    this.#use(key, ids)
    return value
  }

  /** The result must go into the next `write`, which forgets the texts that nothing names. */
  stringify(value: unknown): string {
    return JSON.stringify(value, (_, item: unknown) => {
      const id = this.#add(item)
      return id === undefined ? item : { $text: id }
    })
  }

  /** As `stringify`, for one field of the stack's record, which is stored apart as a whole if it is long. */
  stringifyPart(value: unknown): string {
    const isObject = typeof value === 'object' && value !== null
    const part = (isObject && this.#parts.get(value)) || this.#toPart(JSON.stringify(value))
    if (isObject) this.#parts.set(value, part)
    if (part.id === undefined) return part.json
    if (!this.#texts.has(part.id)) this.#texts.set(part.id, { text: part.json, users: 0, stored: 'no' })
    return `{"$json":{"$text":"${part.id}"}}`
  }

  /** A user's key could look like a reference, which it cannot once it is inside a text. */
  #toPart(json: string): Part {
    return json.length >= LONG_PART || /"\$(?:text|json)"/.test(json) ? { json, id: this.#ids.of(json) } : { json }
  }

  async write(changes: Changes, options?: WriteOptions): Promise<void> {
    const named = new Map([...changes].map(([key, document]) => [key, idsIn(key, document)]))
    for (const [key, ids] of named) this.#use(key, [...(this.#idsByDocument.get(key) ?? []), ...ids])
    const needed = new Set([...named.values()].flat())
    await this.#writeTexts((id, { stored }) => needed.has(id) && stored !== 'yes', 'yes', options)
    await this.#store.write(changes, options)
    for (const [key, ids] of named) this.#use(key, ids)
    await this.#writeTexts((_, { users, stored }) => users === 0 && stored !== 'no', 'no', options)
    for (const [id, { users }] of this.#texts) if (users === 0) this.#texts.delete(id)
    this.#ids = new TextIds()
  }

  fence(): Promise<void> {
    return this.#store.fence()
  }

  #add(item: unknown): string | undefined {
    if (typeof item !== 'string' || item.length < LONG_TEXT) return undefined
    const id = this.#ids.of(item)
    if (!this.#texts.has(id)) this.#texts.set(id, { text: item, users: 0, stored: 'no' })
    return id
  }

  #use(key: string, ids: readonly string[]): void {
    const count = (step: number): void => {
      for (const id of this.#idsByDocument.get(key) ?? []) {
        const shared = this.#texts.get(id)
        if (shared) shared.users += step
      }
    }
    count(-1)
    if (ids.length > 0) this.#idsByDocument.set(key, new Set(ids))
    else this.#idsByDocument.delete(key)
    count(1)
  }

  async #writeTexts(
    chooses: (id: string, shared: Shared) => boolean,
    stored: 'yes' | 'no',
    options: WriteOptions | undefined,
  ): Promise<void> {
    const changes = new Map<string, string | undefined>()
    const chosen: Shared[] = []
    for (const [id, shared] of this.#texts) {
      if (!chooses(id, shared)) continue
      shared.stored = 'perhaps'
      chosen.push(shared)
      changes.set(TEXT + id, stored === 'yes' ? shared.text : undefined)
    }
    if (changes.size > 0) await this.#store.write(changes, options)
    for (const shared of chosen) shared.stored = stored
  }
}
