import { backoff } from '../../runtime/backoff.ts'
import { systemRandom } from '../../runtime/system-clock.ts'

const FIRST_BACKOFF_MILLIS = 200
const LONGEST_BACKOFF_MILLIS = 30_000

interface Entry {
  running?: Promise<void>
  again: boolean
  failures: number
  timer?: NodeJS.Timeout
}

/** Gives the time until it should run again, if it should. */
export type Work = (key: string) => Promise<number | undefined>

/** Keys by what their work is doing: under way, in backoff after an error, or due at the time that it asked for. */
export type Depth = Readonly<Record<'running' | 'retrying' | 'scheduled', number>>

/** Runs each key's work one at a time, and again with backoff when it throws. Keys never wait for each other. */
export class WorkQueue {
  readonly #entries = new Map<string, Entry>()
  readonly #work: Work
  readonly #onError: (key: string, error: unknown) => void
  #stopped = false
  /** Called when `depth` may have changed. */
  onDepthChange: (() => void) | undefined

  constructor(work: Work, onError: (key: string, error: unknown) => void) {
    this.#work = work
    this.#onError = onError
  }

  get depth(): Depth {
    const depth = { running: 0, retrying: 0, scheduled: 0 }
    for (const { running, failures } of this.#entries.values()) {
      depth[running ? 'running' : failures > 0 ? 'retrying' : 'scheduled']++
    }
    return depth
  }

  /** Whether the key's work is under way, or is to run again. */
  has(key: string): boolean {
    return this.#entries.has(key)
  }

  /** Any number of calls during a run cause one more run. */
  add(key: string): void {
    if (this.#stopped) return
    const entry = this.#entries.get(key) ?? { again: false, failures: 0 }
    this.#entries.set(key, entry)
    clearTimeout(entry.timer)
    entry.again = true
    entry.running ??= Promise.resolve().then(() => this.#run(key, entry))
    this.onDepthChange?.()
  }

  async stop(): Promise<void> {
    this.#stopped = true
    const entries = [...this.#entries.values()]
    for (const { timer } of entries) clearTimeout(timer)
    await Promise.all(entries.flatMap(({ running }) => running ?? []))
  }

  async #run(key: string, entry: Entry): Promise<void> {
    let delay: number | undefined
    while (entry.again && !this.#stopped) {
      entry.again = false
      try {
        delay = await this.#work(key)
        entry.failures = 0
      } catch (error) {
        this.#onError(key, error)
        delay = backoff(++entry.failures, FIRST_BACKOFF_MILLIS, LONGEST_BACKOFF_MILLIS, systemRandom)
      }
    }
    entry.running = undefined
    if (delay === undefined || this.#stopped) this.#entries.delete(key)
    else entry.timer = setTimeout(() => this.add(key), delay)
    this.onDepthChange?.()
  }
}
