import { backoff } from './backoff.ts'
import type { Clock } from './clock.ts'
import { Fenced, type StateStore } from './state-store.ts'

type Render = () => string | undefined

/** Group commit: one write covers every document that has changed, however many resources are waiting for it. */
export class Journal {
  /** Why the last write failed, while it is being retried. */
  trouble: string | undefined
  private dirty = new Map<string, Render>()
  private writing: Promise<void> = Promise.resolve()
  private next: Promise<void> | undefined
  private sealed = false
  private readonly closing = new AbortController()
  private readonly store: StateStore
  private readonly clock: Clock
  private readonly onTrouble: () => void

  constructor(store: StateStore, clock: Clock, onTrouble: () => void) {
    this.store = store
    this.clock = clock
    this.onTrouble = onTrouble
  }

  /** The document is rendered when it is written, so many changes cost one rendering. */
  touch(key: string, render: Render): void {
    this.dirty.set(key, render)
  }

  /** Resolves once all that was touched is durable. Rejects, for good, only when fenced or closed. */
  flush(): Promise<void> {
    if (this.dirty.size === 0) return this.next ?? this.writing
    this.next ??= this.writing.then(async () => {
      // Resources that became ready together join this write.
      await this.clock.sleep(0, new AbortController().signal)
      this.next = undefined
      this.writing = this.persevere(() => this.write())
      return this.writing
    })
    return this.next
  }

  fence(): Promise<void> {
    this.writing = this.writing.then(() => this.persevere(() => this.store.fence()))
    return this.writing
  }

  /** From now on a write that fails is not tried again. */
  close(): void {
    this.closing.abort(new Error('the stack was stopped before its state could be written'))
  }

  /** From now on no write begins. */
  seal(): void {
    this.sealed = true
  }

  private async write(): Promise<void> {
    if (this.sealed) throw new Fenced('the stack has been handed on')
    const batch = this.dirty
    this.dirty = new Map()
    try {
      if (batch.size > 0) await this.store.write(new Map([...batch].map(([key, render]) => [key, render()])))
    } catch (error) {
      this.dirty = new Map([...batch, ...this.dirty])
      throw error
    }
  }

  private async persevere(attempt: () => Promise<void>): Promise<void> {
    for (let failures = 1; ; failures++) {
      try {
        await attempt()
        return this.setTrouble(undefined)
      } catch (error) {
        if (error instanceof Fenced) throw error
        this.setTrouble(error instanceof Error ? error.message : String(error))
        await this.clock.sleep(backoff(failures, 100, 10_000), this.closing.signal)
      }
    }
  }

  private setTrouble(trouble: string | undefined): void {
    if (trouble === this.trouble) return
    this.trouble = trouble
    this.onTrouble()
  }
}
