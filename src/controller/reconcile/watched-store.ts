import { type Changes, Fenced, type StateStore, type WriteOptions } from '../../engine/model/state-store.ts'
import type { StackView } from '../../engine/model/stack-status.ts'

/** The engine repeats a failed write for as long as it takes. This lets the status say what it is waiting for. */
export class WatchedStore implements StateStore {
  readonly #store: StateStore
  readonly #onChange: (trouble: string | undefined) => void
  #trouble: string | undefined

  constructor(store: StateStore, onChange: (trouble: string | undefined) => void) {
    this.#store = store
    this.#onChange = onChange
  }

  write(changes: Changes, options?: WriteOptions): Promise<void> {
    // What does not fit in the reserve is left out, and nothing waits for it.
    if (options?.useReserve) this.#note(undefined)
    return options?.useReserve ? this.#store.write(changes, options) : this.#watch(this.#store.write(changes))
  }

  fence(): Promise<void> {
    return this.#watch(this.#store.fence())
  }

  explain(view: StackView): StackView {
    if (this.#trouble === undefined) return view
    return { ...view, readiness: { kind: 'working', reason: 'ProgressingWithRetry', message: this.#trouble } }
  }

  async #watch(write: Promise<void>): Promise<void> {
    try {
      await write
      this.#note(undefined)
    } catch (error) {
      if (error instanceof Error && !(error instanceof Fenced)) this.#note(`Cannot write the state: ${error.message}`)
      throw error
    }
  }

  #note(trouble: string | undefined): void {
    if (trouble === this.#trouble) return
    this.#trouble = trouble
    this.#onChange(trouble)
  }
}
