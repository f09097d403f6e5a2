import { setTimeout as sleep } from 'node:timers/promises'
import PQueue from 'p-queue'
import type { SignalRouter } from '../engine/index.ts'
import { type SignalAddress, stackKey, type StackName } from './address.ts'

/** `stack` is the one that has the resource now. */
export type SignalTarget = NonNullable<ReturnType<SignalRouter['open']>> & { readonly stack: StackName }

export interface StateSource {
  /** Changes with the stack's stored state, and costs no request. Undefined if there is none. */
  version(stack: StackName): string | undefined
  /** The stacks that say they once had this name. Anyone can say so: only a token in their own state opens them. */
  movedFrom?(stack: StackName): readonly StackName[]
  read(stack: StackName): Promise<SignalRouter | undefined>
  /** The stacks that resources of this one may have moved to. Their URLs still name this one. */
  takersOf?(stack: StackName): readonly StackName[]
}

const CONCURRENT_READS = 4
/** Between two reads of a stack, this many times as long as the last one took, within these bounds. */
const PAUSE = { factor: 5, least: 100, most: 2000 }
/** A watch may be behind without knowing, so a reading is also too old after this long, or for a miss after that. */
const MAX_AGE_MILLIS = { hit: 30_000, miss: 1000 }
/** Time for the watch to tell of a token that has only just been stored. */
const LAG_MILLIS = 250

interface CachedRead {
  version: string | undefined
  readonly at: number
  pauseUntil: number
  readonly router: Promise<SignalRouter | undefined>
}

interface Entry {
  last?: CachedRead
  /** A read that has not begun, which whoever needs a newer reading can share. */
  next?: Promise<SignalRouter | undefined>
  readonly expiry: NodeJS.Timeout
}

/** Opens tokens from stored state. However many ask, each stack is read at a bounded rate, and an unknown one never. */
export class TokenCache {
  readonly #source: StateSource
  readonly #entries = new Map<string, Entry>()
  readonly #reads = new PQueue({ concurrency: CONCURRENT_READS })

  constructor(source: StateSource) {
    this.#source = source
  }

  async open(address: SignalAddress): Promise<SignalTarget | undefined> {
    const cached = await this.#find(address, MAX_AGE_MILLIS.hit)
    if (cached && cached !== 'moving') return cached
    await sleep(LAG_MILLIS)
    const found = await this.#find(address, MAX_AGE_MILLIS.miss)
    // A caller tries again after an error, but not after "not found".
    if (found === 'moving') throw new Error('the resource is moving to another stack')
    return found
  }

  async #find(
    { stack: named, token }: SignalAddress,
    maxAgeMillis: number,
  ): Promise<SignalTarget | 'moving' | undefined> {
    let isMoving = false
    for (const stack of [named, ...(this.#source.takersOf?.(named) ?? [])]) {
      const router = await this.#router(stack, maxAgeMillis)
      const target = router?.open(token)
      if (target) return { ...target, stack }
      isMoving ||= router?.isLeaving(token) === true
    }
    return isMoving ? 'moving' : undefined
  }

  async #router(stack: StackName, maxAgeMillis: number): Promise<SignalRouter | undefined> {
    const version = this.#source.version(stack)
    if (version === undefined) return undefined
    const entry = this.#entry(stackKey(stack))
    const { last } = entry
    if (last?.version === version && performance.now() - last.at < maxAgeMillis) return last.router
    return (entry.next ??= this.#read(stack, entry))
  }

  #entry(key: string): Entry {
    const entry = this.#entries.get(key) ?? {
      expiry: setTimeout(() => this.#entries.delete(key), MAX_AGE_MILLIS.hit).unref(),
    }
    entry.expiry.refresh()
    this.#entries.set(key, entry)
    return entry
  }

  async #read(stack: StackName, entry: Entry): Promise<SignalRouter | undefined> {
    await entry.last?.router.catch(() => undefined)
    await sleep(Math.max(0, (entry.last?.pauseUntil ?? 0) - performance.now()))
    return this.#reads.add(async () => {
      const [version, at] = [this.#source.version(stack), performance.now()]
      const router = this.#source.read(stack)
      const read: CachedRead = { version, at, pauseUntil: at, router }
      Object.assign(entry, { last: read, next: undefined })
      try {
        return await router
      } catch (error) {
        read.version = undefined
        throw error
      } finally {
        const now = performance.now()
        read.pauseUntil = now + Math.min(Math.max((now - at) * PAUSE.factor, PAUSE.least), PAUSE.most)
      }
    })
  }
}
