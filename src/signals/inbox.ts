import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { type SignalMessage, messagesIn, encodeMessage } from './message.ts'
import { HttpError } from './http-error.ts'

/** Where one stack's signals are kept between their 200 and their effect. */
export interface InboxStore {
  /** Undefined if the stack has no inbox. */
  read(): Promise<{ readonly version: string; readonly entries: ReadonlyMap<string, Buffer> } | undefined>
  /** False if it has changed since that version. */
  add(entries: ReadonlyMap<string, Buffer>, version: string): Promise<boolean>
  remove(ids: readonly string[]): Promise<void>
}

interface Room {
  readonly letters: number
  readonly bytes: number
}

/** The engine remembers as many ids as this, and a Secret holds 1 MiB. */
const ROOM: Room = { letters: 256, bytes: 900 * 1024 }
/** One resource's callers cannot take all of it. */
const SHARE: Room = { letters: 192, bytes: 640 * 1024 }
/** While signals keep coming, each one makes the pause after a write longer, so that a flood makes few, large writes. */
const PAUSE_MILLIS = { least: 50, perSignal: 1, most: 500, stuck: 250 }
const PATIENCE_MILLIS = 15_000

interface Waiting extends Pick<PromiseWithResolvers<void>, 'resolve' | 'reject'> {
  readonly letter: Omit<SignalMessage, 'sequence'>
  readonly until: number
}

function fits(letters: readonly Pick<SignalMessage, 'body'>[], room: Room): boolean {
  return letters.length <= room.letters && letters.reduce((sum, { body }) => sum + body.length, 0) <= room.bytes
}

/** The letters that there is room for. Those to one resource keep their order. */
function admit(stored: readonly SignalMessage[], waiting: readonly Waiting[]): SignalMessage[] {
  const all = [...stored]
  const full = new Set<string>()
  for (const { letter } of waiting) {
    if (full.has(letter.token) || stored.some(({ id }) => id === letter.id)) continue
    const same = all.filter(({ token }) => token === letter.token)
    if (fits([...all, letter], ROOM) && fits([...same, letter], SHARE)) {
      all.push({ ...letter, sequence: (all.at(-1)?.sequence ?? 0) + 1 })
    } else full.add(letter.token)
  }
  return all.slice(stored.length)
}

/** Writes one stack's signals, all that are waiting in one write. Any number of replicas may do so at once. */
export class Inbox {
  readonly #store: InboxStore
  readonly #onIdle: () => void
  #waiting: Waiting[] = []
  #busy = false

  constructor(store: InboxStore, onIdle: () => void = (): void => undefined) {
    this.#store = store
    this.#onIdle = onIdle
  }

  /** Resolves once the signal is durable. Waits a while for room, or for the store to come back. */
  post(token: string, body: Buffer, patience = PATIENCE_MILLIS): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>()
    const letter = { id: randomUUID(), token, time: Date.now(), body }
    this.#waiting.push({ letter, until: performance.now() + patience, resolve, reject })
    if (!this.#busy) void this.#drain()
    return promise
  }

  async #drain(): Promise<void> {
    this.#busy = true
    let pause = PAUSE_MILLIS.least
    while (this.#waiting.length > 0) {
      let trouble: unknown = new HttpError(503, 'too many signals are waiting for this stack; try again')
      const written = await this.#write().catch((error: unknown) => void (trouble = error))
      const now = performance.now()
      this.#settle(({ until }) => until <= now, trouble)
      pause = Math.min(pause + (written ?? 0) * PAUSE_MILLIS.perSignal, PAUSE_MILLIS.most)
      await sleep(written ? pause : PAUSE_MILLIS.stuck * (0.5 + Math.random()))
    }
    this.#busy = false
    this.#onIdle()
  }

  /** Gives how many. A letter keeps its id, so one whose write was answered with an error but took effect counts once. */
  async #write(): Promise<number> {
    const found = await this.#store.read()
    if (!found) throw new Error('the stack has no inbox')
    const stored = messagesIn(found.entries)
    this.#settle(({ letter }) => found.entries.has(letter.id))
    const entries = new Map(admit(stored, this.#waiting).map((letter) => [letter.id, encodeMessage(letter)]))
    if (entries.size === 0 || !(await this.#store.add(entries, found.version))) return 0
    this.#settle(({ letter }) => entries.has(letter.id))
    return entries.size
  }

  #settle(isOver: (waiting: Waiting) => boolean, error?: unknown): void {
    const { over = [], rest = [] } = Object.groupBy(this.#waiting, (waiting) => (isOver(waiting) ? 'over' : 'rest'))
    this.#waiting = rest
    for (const { resolve, reject } of over) {
      if (error === undefined) resolve()
      else reject(error)
    }
  }
}
