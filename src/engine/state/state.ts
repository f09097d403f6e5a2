import { createHmac, hash } from 'node:crypto'
import type { StackInput } from '../../hot/core/definition.ts'
import type { Clock, Random } from '../../runtime/clock.ts'
import { systemClock, systemRandom } from '../../runtime/system-clock.ts'
import {
  formatInstances,
  formatOutputs,
  formatRecord,
  type Outputs,
  parseInstances,
  parseOutputs,
  parseRecord,
  PATH,
  REVISION,
} from '../format/documents.ts'
import { EventLog } from '../format/event-log.ts'
import { loadInput } from '../format/revision.ts'
import { SharedTexts } from '../format/shared-texts.ts'
import { SECRETS_DOCUMENT } from '../format/stored-secrets.ts'
import { SubtreeDigests, SUBTREES_DOCUMENT } from '../format/subtree-digests.ts'
import { apply } from '../machine/apply.ts'
import { type Instance, type InstancePatch, isChangedBy } from '../machine/instance.ts'
import { movesOf } from '../machine/move-records.ts'
import type { RecordEvent } from '../machine/record-event.ts'
import { newStackRecord, type StackRecord } from '../machine/stack-record.ts'
import type { StackEvent } from '../model/stack-status.ts'
import { Fenced, OUTPUTS_DOCUMENT, RECORD_DOCUMENT, type StateStore } from '../model/state-store.ts'
import { StackSecrets } from './stack-secrets.ts'
import { WriteBatcher } from './write-batcher.ts'

const STACK_TYPE = 'OS::Heat::Stack'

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

const refuse = (): Promise<never> => Promise.reject(new Fenced('this copy of the state is for reading only'))
const READ_ONLY: StateStore = { write: refuse, fence: refuse }

/** Stored state for reading only. Throws StateDamaged. */
export function readState(documents: ReadonlyMap<string, string>): State {
  const ignore = (): void => undefined
  return new State({
    documents,
    store: READ_ONLY,
    clock: systemClock,
    random: systemRandom,
    onChange: ignore,
    onEvent: ignore,
  })
}

/** Only the stack's own record, which is quick to read however many resources there are. Throws StateDamaged. */
export function readRecord(documents: ReadonlyMap<string, string>): StackRecord | undefined {
  const document = documents.get(RECORD_DOCUMENT)
  return document === undefined ? undefined : parseRecord(new SharedTexts(READ_ONLY, documents), document)
}

/** One stack's state in memory. `dispatch` changes its record, `touch` follows a change to an instance, and `flush` stores both. */
export class State {
  readonly writer: WriteBatcher
  readonly secrets: StackSecrets
  readonly texts: SharedTexts
  readonly events: EventLog
  readonly subtrees: SubtreeDigests
  /** Nothing was stored when it was opened. */
  readonly fresh: boolean
  outputs: Outputs | undefined
  #record: StackRecord
  readonly #paths = new Map<string, Instance[]>()
  readonly #keys = new Map<string, Instance>()
  readonly #ids = new Map<string, Set<Instance>>()
  /** By path, for nested stacks and their members. A path has none between a change and its write. */
  readonly #documentDigests = new Map<string, string>()
  readonly #revisions = new Map<string, string>()
  readonly #options: Pick<StateOptions, 'clock' | 'onChange' | 'onEvent'>

  /** By path, instances that have moved away and that its document still has. */
  readonly #leftBehind = new Map<string, Instance[]>()
  /** Set in a preview. */
  readonly #original: State | undefined

  /** Throws StateDamaged. */
  constructor({ documents, store, clock, random, onChange, onEvent }: StateOptions, original?: State) {
    this.#original = original
    this.#options = { clock, onChange, onEvent }
    this.texts = new SharedTexts(store, documents)
    this.writer = new WriteBatcher(this.texts, documents.keys(), clock, onChange)
    this.secrets = original?.secrets ?? new StackSecrets(this, documents.get(SECRETS_DOCUMENT))
    this.events = new EventLog(documents, (key, render) => this.writer.touch(key, render))
    this.subtrees = new SubtreeDigests(documents.get(SUBTREES_DOCUMENT), () =>
      this.writer.touch(SUBTREES_DOCUMENT, () => this.subtrees.render()),
    )
    const record = documents.get(RECORD_DOCUMENT)
    this.fresh = record === undefined
    this.#record = record === undefined ? newStackRecord(random.uuid(), random.uuid()) : parseRecord(this.texts, record)
    for (const [key, text] of documents) {
      if (key.startsWith(REVISION)) this.#revisions.set(key.slice(REVISION.length), text)
      else if (key.startsWith(PATH)) for (const instance of parseInstances(this.texts, key, text)) this.#load(instance)
      else if (key === OUTPUTS_DOCUMENT) this.outputs = parseOutputs(this.texts, text)
      if (key.startsWith(PATH) && store !== READ_ONLY) this.#noteDocument(key.slice(PATH.length), text)
    }
  }

  /** Each event replaces it, so read it again after a `dispatch` or an `await`. */
  get record(): StackRecord {
    return this.#original?.record ?? this.#record
  }

  /** A state with copies of the instances, for planning. They are never stored, while the record and events are shared. */
  preview(): State {
    const preview = new State({ ...this.#options, documents: new Map(), store: READ_ONLY, random: systemRandom }, this)
    for (const instances of this.#paths.values()) for (const instance of instances) preview.#index({ ...instance })
    return preview
  }

  get isPreview(): boolean {
    return this.#original !== undefined
  }

  dispatch(event: RecordEvent): void {
    if (this.#original) return this.#original.dispatch(event)
    const record = apply(this.#record, event)
    if (record === this.#record) return
    this.#record = record
    this.writer.touch(RECORD_DOCUMENT, () => formatRecord(this.texts, this.#record))
    this.#options.onChange()
  }

  flush(): Promise<void> {
    return (this.#original ?? this).writer.flush()
  }

  /** Starts a write that nothing waits for. If it fails for good, so does the next `flush`. */
  flushSoon(): void {
    this.flush().catch(() => undefined)
  }

  digest(text: string): string {
    return createHmac('sha256', this.record.salt).update(text).digest('hex').slice(0, 16)
  }

  all(): Instance[] {
    return [...this.#keys.values()]
  }

  /** Oldest first; the last is the one in service, or on its way to it. */
  at(path: string): readonly Instance[] {
    return this.#paths.get(path) ?? []
  }

  current(): Instance[] {
    const current: Instance[] = []
    for (const instances of this.#paths.values()) {
      const last = instances.at(-1)
      if (last) current.push(last)
    }
    return current
  }

  /** Tells whether anything at a path has changed. Only nested stacks and their members have one, once they are written. */
  documentDigest(path: string): string | undefined {
    return this.#documentDigests.get(path)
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
    return instance.createdIn <= this.record.completedSerial
  }

  /** Adds an instance, or brings an older one back, as its path's current one. */
  promote(instance: Instance): void {
    if (this.at(instance.path).at(-1) === instance) return
    this.#index(instance)
    this.touch(instance)
  }

  /**
   * Makes an instance the current one at another path. Documents are not atomic together, so the old one keeps a copy
   * until `dropOldCopies`, which must wait until the new one is durable.
   */
  move(instance: Instance, path: string): void {
    if (path !== instance.path) {
      this.#leftBehind.set(instance.path, [...(this.#leftBehind.get(instance.path) ?? []), { ...instance }])
      this.#leavePath(instance)
    }
    this.#index(Object.assign(instance, { path }))
    this.touch(instance)
  }

  dropOldCopies(): void {
    for (const path of this.#leftBehind.keys()) this.#touchPath(path)
    this.#leftBehind.clear()
  }

  remove(instance: Instance): void {
    this.#leavePath(instance)
    this.#keys.delete(instance.key)
    this.#ids.get(instance.id)?.delete(instance)
    if (this.withId(instance.id).length === 0) this.#ids.delete(instance.id)
    this.touch(instance)
  }

  touch(instance: Instance): void {
    this.secrets.noticeInstance(instance)
    if (this.#keys.has(instance.key)) this.#indexId(instance)
    this.#touchPath(instance.path)
    this.#options.onChange()
  }

  /** Makes a change that is usually none, and writes only if it is one. */
  amend(instance: Instance, changes: InstancePatch): void {
    if (!isChangedBy(instance, changes)) return
    this.touch(Object.assign(instance, changes))
  }

  #touchPath(path: string): void {
    this.#documentDigests.delete(path)
    this.writer.touch(PATH + path, () => {
      const document = formatInstances(this.texts, [...(this.#leftBehind.get(path) ?? []), ...this.at(path)])
      if (document !== undefined) this.#noteDocument(path, document)
      return document
    })
  }

  #noteDocument(path: string, document: string): void {
    if (path.includes('/') || this.at(path).at(-1)?.kind === 'composite')
      this.#documentDigests.set(path, hash('sha256', document, 'base64'))
  }

  #leavePath(instance: Instance): void {
    const others = this.at(instance.path).filter((other) => other !== instance)
    if (others.length > 0) this.#paths.set(instance.path, others)
    else this.#paths.delete(instance.path)
    this.#documentDigests.delete(instance.path)
    this.subtrees.delete(instance.path)
  }

  /** A crash during a move leaves an instance in two documents. The copy at its new path counts. */
  #load(instance: Instance): void {
    const twin = this.#keys.get(instance.key)
    if (!twin) return this.#index(instance)
    const isNewer = movesOf(this.#record).placing.some(
      ({ key, path }) => key === instance.key && path === instance.path,
    )
    const { path } = isNewer ? twin : instance
    this.#leftBehind.set(path, [])
    if (!isNewer) return undefined
    this.#leavePath(twin)
    this.#ids.get(twin.id)?.delete(twin)
    return this.#index(instance)
  }

  #index(instance: Instance): void {
    this.#paths.set(instance.path, [...this.at(instance.path).filter((other) => other !== instance), instance])
    this.#keys.set(instance.key, instance)
    this.#indexId(instance)
  }

  #indexId(instance: Instance): void {
    if (instance.id !== '') this.#ids.set(instance.id, new Set([...this.withId(instance.id), instance]))
  }

  /** `about` is an instance, a path, or empty for the stack itself. */
  addEvent(
    about: Instance | string,
    status: string,
    reason: string,
    notable: boolean,
    aboutData = false,
    detail?: string,
  ): void {
    if (this.#original) return this.#original.addEvent(about, status, reason, notable, aboutData, detail)
    const instance = typeof about === 'string' ? this.at(about).at(-1) : about
    const subject =
      about === ''
        ? { path: '', type: STACK_TYPE, physicalId: this.record.stackId }
        : {
            path: typeof about === 'string' ? about : about.path,
            type: instance?.declaredType,
            physicalId: instance?.id || undefined,
          }
    const time = this.#options.clock.now()
    const event = this.events.add(
      this.secrets.mask({
        time,
        ...subject,
        status,
        reason,
        ...(aboutData && { aboutData }),
        ...(detail && { detail }),
      }),
    )
    this.#options.onEvent(event, notable)
    this.#options.onChange()
  }

  setOutputs(outputs: Outputs): void {
    this.outputs = outputs
    // They are read without the rest of the state, which alone could tell that one of them repeats a secret.
    this.writer.touch(OUTPUTS_DOCUMENT, () =>
      formatOutputs(this.texts, { ...outputs, values: this.secrets.markOutputs(outputs.values) }),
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

  /** Call only while the record is durable, so that no stored record names a revision that is gone. */
  pruneRevisions(): void {
    const { applied, previous, latest, rollbackTo, snapshots, fetched } = this.record
    const goingBackTo = rollbackTo?.kind === 'revision' ? rollbackTo.revision : undefined
    const leaving = movesOf(this.record).outgoing.flatMap((transfer) => transfer.snapshots ?? [])
    const needed = [
      applied,
      previous,
      latest,
      goingBackTo,
      ...[...snapshots, ...leaving].map(({ revision }) => revision),
    ]
    for (const id of this.#revisions.keys()) {
      if (needed.includes(id) || id === fetched?.revision) continue
      this.#revisions.delete(id)
      this.writer.touch(REVISION + id, () => undefined)
    }
  }
}
