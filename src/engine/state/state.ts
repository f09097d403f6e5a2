import { createHmac } from 'node:crypto'
import type { StackInput } from '../../hot/core/definition.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { Clock, Random } from '../../runtime/clock.ts'
import { systemClock, systemRandom } from '../../runtime/system-clock.ts'
import type { StackEvent } from '../model/stack-status.ts'
import { Fenced, type StateStore } from '../model/state-store.ts'
import { decodeDict, encode, type Encoded } from '../model/term-codec.ts'
import {
  type Amendment,
  type Instance,
  isChangedBy,
  loadInstance,
  type StoredInstance,
  storeInstance,
} from '../machine/instance.ts'
import { loadInput } from './revision.ts'
import { SharedTexts } from './shared-texts.ts'
import { newStackRecord, type StackRecord } from '../machine/stack-record.ts'
import { SECRETS_DOCUMENT, StackSecrets } from './stack-secrets.ts'
import { WriteBatcher } from './write-batcher.ts'

const EVENTS_KEPT = 200
const PATH = 'path/'
const REVISION = 'revision/'

export interface Outputs {
  readonly values: TermDict
  readonly errors: ReadonlyMap<string, string>
}

export interface StateOptions {
  /** All stored documents; empty for a new stack. */
  readonly documents: ReadonlyMap<string, string>
  readonly store: StateStore
  readonly clock: Clock
  readonly random: Random
  /** The view may differ now. It is called very often, so coalesce. */
  readonly onChange: () => void
  /** `notable` events are the stack's own status changes, failures, replacements and answers to requests. */
  readonly onEvent: (event: StackEvent, notable: boolean) => void
}

/** Stored state for reading only. */
export function readState(documents: ReadonlyMap<string, string>): State {
  const refuse = (): Promise<never> => Promise.reject(new Fenced('this copy of the state is for reading only'))
  const ignore = (): void => undefined
  const store = { write: refuse, fence: refuse }
  return new State({ documents, store, clock: systemClock, random: systemRandom, onChange: ignore, onEvent: ignore })
}

/** One stack's state in memory. Change a record, then touch it; `flush` makes it durable. */
export class State {
  readonly record: StackRecord
  readonly writer: WriteBatcher
  readonly secrets: StackSecrets
  readonly texts: SharedTexts
  readonly events: StackEvent[] = []
  /** Nothing was stored when it was opened. */
  readonly fresh: boolean
  outputs: Outputs | undefined
  readonly #paths = new Map<string, Instance[]>()
  readonly #keys = new Map<string, Instance>()
  readonly #ids = new Map<string, Set<Instance>>()
  readonly #revisions = new Map<string, string>()
  readonly #options: StateOptions

  constructor({ documents, ...surroundings }: StateOptions) {
    const { store, clock, random } = surroundings
    this.#options = { ...surroundings, documents: new Map() }
    this.texts = new SharedTexts(store, documents)
    this.writer = new WriteBatcher(this.texts, documents.keys(), clock, () => surroundings.onChange())
    this.secrets = new StackSecrets(this, documents.get(SECRETS_DOCUMENT))
    const record = documents.get('head')
    this.fresh = record === undefined
    this.record =
      record === undefined ? newStackRecord(random.uuid(), random.uuid()) : (JSON.parse(record) as StackRecord)
    for (const [key, text] of documents) this.#load(key, text)
  }

  #load(key: string, text: string): void {
    if (key.startsWith(REVISION)) this.#revisions.set(key.slice(REVISION.length), text)
    else if (key.startsWith(PATH)) {
      for (const stored of this.texts.parse(key, text) as StoredInstance[]) this.#index(loadInstance(stored))
    } else if (key === 'events') this.events.push(...(JSON.parse(text) as StackEvent[]))
    else if (key === 'outputs') {
      const stored = this.texts.parse(key, text) as { values: Encoded; errors: [string, string][] }
      this.outputs = { values: decodeDict(stored.values), errors: new Map(stored.errors) }
    }
  }

  flush(): Promise<void> {
    return this.writer.flush()
  }

  /** Starts a write that nothing waits for. If it fails for good, so does the next `flush`. */
  flushSoon(): void {
    this.flush().catch(() => undefined)
  }

  digest(text: string): string {
    return createHmac('sha256', this.record.salt).update(text).digest('hex').slice(0, 16)
  }

  touchRecord(): void {
    this.writer.touch('head', () => JSON.stringify(this.record))
    this.#options.onChange()
  }

  all(): Instance[] {
    return [...this.#keys.values()]
  }

  /** Oldest first; the last is the one in service, or on its way to it. */
  at(path: string): readonly Instance[] {
    return this.#paths.get(path) ?? []
  }

  current(): Instance[] {
    return [...this.#paths.values()].flatMap((instances) => instances.slice(-1))
  }

  byKey(key: string): Instance | undefined {
    return this.#keys.get(key)
  }

  /** Several can share an id: an attachment has its volume's, and two paths may name one object. */
  withId(id: string): Instance[] {
    return [...(this.#ids.get(id) ?? [])].filter((instance) => instance.id === id && this.#keys.has(instance.key))
  }

  byId(id: string): Instance | undefined {
    return this.withId(id)[0]
  }

  isEstablished(instance: Instance): boolean {
    return instance.born <= this.record.completedSerial
  }

  /** Adds an instance, or brings an older one back, as its path's current one. */
  promote(instance: Instance): void {
    if (this.at(instance.path).at(-1) === instance) return
    this.#index(instance)
    this.touch(instance)
  }

  remove(instance: Instance): void {
    const others = this.at(instance.path).filter((other) => other !== instance)
    if (others.length > 0) this.#paths.set(instance.path, others)
    else this.#paths.delete(instance.path)
    this.#keys.delete(instance.key)
    if (this.withId(instance.id).length === 0) this.#ids.delete(instance.id)
    this.touch(instance)
  }

  touch(instance: Instance): void {
    const { path } = instance
    this.secrets.noticeInstance(instance)
    if (this.#keys.has(instance.key)) this.#indexId(instance)
    this.writer.touch(PATH + path, () =>
      this.#paths.has(path) ? this.texts.stringify(this.at(path).map(storeInstance)) : undefined,
    )
    this.#options.onChange()
  }

  /** Makes a change that is usually none, and writes only if it is one. */
  amend(instance: Instance, changes: Amendment): void {
    if (!isChangedBy(instance, changes)) return
    this.touch(Object.assign(instance, changes))
  }

  #index(instance: Instance): void {
    this.#paths.set(instance.path, [...this.at(instance.path).filter((other) => other !== instance), instance])
    this.#keys.set(instance.key, instance)
    this.#indexId(instance)
  }

  #indexId(instance: Instance): void {
    if (instance.id !== '') this.#ids.set(instance.id, new Set([...this.withId(instance.id), instance]))
  }

  addEvent(path: string, status: string, reason: string, notable: boolean, aboutData = false): void {
    const event = this.secrets.mask({
      time: this.#options.clock.now(),
      path,
      status,
      reason,
      ...(aboutData && { aboutData }),
    })
    if (this.events.push(event) > EVENTS_KEPT) this.events.shift()
    this.writer.touch('events', () => JSON.stringify(this.events))
    this.#options.onEvent(event, notable)
    this.#options.onChange()
  }

  setOutputs(outputs: Outputs): void {
    this.outputs = outputs
    this.writer.touch('outputs', () =>
      this.texts.stringify({ values: encode(outputs.values), errors: [...outputs.errors] }),
    )
  }

  addRevision(id: string, text: string): void {
    if (this.#revisions.has(id)) return
    this.#revisions.set(id, text)
    this.writer.touch(REVISION + id, () => text)
  }

  hasRevision(id: string): boolean {
    return this.#revisions.has(id)
  }

  revisionIds(): string[] {
    return [...this.#revisions.keys()]
  }

  revision(id: string): StackInput {
    const text = this.#revisions.get(id)
    if (text === undefined) throw new Error(`revision ${id} is missing from the stack's state`)
    return loadInput(text)
  }

  /** Call only while the head is durable, so that no stored head names a revision that is gone. */
  pruneRevisions(): void {
    const { applied, previous, operation, rollbackTo, snapshots, fetched } = this.record
    const needed = [applied, previous, operation?.revision, rollbackTo?.revision, ...snapshots.map((s) => s.revision)]
    for (const id of this.#revisions.keys()) {
      if (needed.includes(id) || id === fetched?.revision) continue
      this.#revisions.delete(id)
      this.writer.touch(REVISION + id, () => undefined)
    }
  }
}
