import { backoff } from '../../runtime/backoff.ts'
import type { Clock } from '../../runtime/clock.ts'
import { Fenced, RECORD_DOCUMENT, type StateStore, StoreFull, type WriteOptions } from '../model/state-store.ts'

type Render = () => string | undefined
type Batch = readonly (readonly [key: string, render: Render])[]

/** Group commit: one write covers every document that has changed, however many resources are waiting for it. */
export class WriteBatcher {
  /** Why the last write failed, while it is being retried. */
  writeError: string | undefined
  /** That reason is a StoreFull. */
  isFull = false
  /** `expectDeletion` has been called. */
  deleting = false
  /** A full store has made it leave documents out, so a flush no longer means that all is durable. */
  incomplete = false
  #dirty = new Map<string, Render>()
  /** The last task of the queue that writes and fences share. */
  #last: Promise<void> = Promise.resolve()
  /** A write in the queue that has not taken its documents yet. */
  #next: Promise<void> | undefined
  /** The documents that the store has, or may have. */
  readonly #stored: Set<string>
  readonly #closing = new AbortController()
  readonly #store: StateStore
  readonly #clock: Clock
  readonly #onWriteError: () => void

  constructor(store: StateStore, stored: Iterable<string>, clock: Clock, onWriteError: () => void) {
    this.#store = store
    this.#stored = new Set(stored)
    this.#clock = clock
    this.#onWriteError = onWriteError
  }

  /** The document is rendered when it is written, so many changes cost one rendering. */
  touch(key: string, render: Render): void {
    this.#dirty.set(key, render)
  }

  /** Resolves once all that was touched is durable. Rejects, for good, only when fenced or closed. */
  flush(): Promise<void> {
    if (this.#dirty.size === 0) return this.#last
    return (this.#next ??= this.#enqueue(async () => {
      // Resources that became ready together join this write.
      await this.#clock.yield()
      this.#next = undefined
      await this.#retry(() => this.#write())
    }))
  }

  fence(): Promise<void> {
    return this.#enqueue(() => this.#retry(() => this.#store.fence()))
  }

  /**
   * From now on a full store holds up no flush, so the caller must see to it that nothing more is created. Only
   * documents that were stored before are then written: the cloud has nothing of the others, whose intents never were.
   */
  expectDeletion(): void {
    this.deleting = true
  }

  /** From now on a write that fails is not tried again. */
  close(): void {
    this.#closing.abort(new Error('the stack was stopped before its state could be written'))
  }

  #enqueue(task: () => Promise<void>): Promise<void> {
    this.#last = this.#last.then(task)
    return this.#last
  }

  async #write(): Promise<void> {
    const batch = [...this.#dirty]
    this.#dirty = new Map()
    try {
      if (!this.incomplete && (await this.#tryWrite(batch))) return
      this.incomplete = true
      const known = batch.filter(([key]) => this.#stored.has(key))
      await this.#writeWhatFits(
        known.toSorted(([a], [b]) => Number(b === RECORD_DOCUMENT) - Number(a === RECORD_DOCUMENT)),
      )
    } catch (error) {
      this.#dirty = new Map([...batch, ...this.#dirty])
      throw error
    }
  }

  async #writeWhatFits(batch: Batch): Promise<void> {
    if ((await this.#tryWrite(batch, { useReserve: true })) || batch.length === 1) return
    const half = Math.ceil(batch.length / 2)
    await this.#writeWhatFits(batch.slice(0, half))
    await this.#writeWhatFits(batch.slice(half))
  }

  /** False if the store is full and the stack is being deleted. */
  async #tryWrite(batch: Batch, options?: WriteOptions): Promise<boolean> {
    if (batch.length === 0) return true
    const changes = new Map(batch.map(([key, render]) => [key, render()]))
    try {
      await this.#store.write(changes, options)
    } catch (error) {
      if (error instanceof StoreFull && this.deleting) return false
      if (!(error instanceof StoreFull)) for (const key of changes.keys()) this.#stored.add(key)
      throw error
    }
    for (const [key, text] of changes) this.#stored[text === undefined ? 'delete' : 'add'](key)
    return true
  }

  async #retry(attempt: () => Promise<void>): Promise<void> {
    for (let failures = 1; ; failures++) {
      try {
        await attempt()
        this.isFull = false
        return this.#setWriteError(undefined)
      } catch (error) {
        if (error instanceof Fenced) throw error
        this.isFull = error instanceof StoreFull
        this.#setWriteError(error instanceof Error ? error.message : String(error))
        await this.#clock.sleep(backoff(failures, 100, 10_000), this.#closing.signal)
      }
    }
  }

  #setWriteError(writeError: string | undefined): void {
    if (writeError === this.writeError) return
    this.writeError = writeError
    this.#onWriteError()
  }
}
