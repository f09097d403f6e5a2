import { isDeepStrictEqual } from 'node:util'
import type { InputNotReady } from '../../engine/model/desired-state.ts'
import { dependenciesOf, type HeatStack, requestValue, statusOf } from '../../api/heat-stack.ts'
import { KIND } from '../../api/names.ts'
import type { Spec } from '../../api/spec.ts'
import { backoff } from '../../runtime/backoff.ts'
import { systemRandom } from '../../runtime/system-clock.ts'
import type { Source } from '../argocd/application.ts'
import { SyncWait } from './sync-wait.ts'
import type { ControllerContext } from './context.ts'
import { SourceError } from '../../sources/source-error.ts'
import { hasReferences, TRACKED_SETTLING } from './settling.ts'
import { StallTimer } from './stall-timer.ts'
import { type Fetched, type ReaderContext, type Resolved, SourceReader } from './source-reader.ts'

const FIRST_POLL_MILLIS = 800
const LONGEST_POLL_MILLIS = 120_000
const SETTLING: InputNotReady = {
  reason: 'Progressing',
  message: 'Waiting briefly for changes that belong with the new spec',
}

type WatcherContext = ReaderContext & Pick<ControllerContext, 'log' | 'applications' | 'settleMillis'>

interface Pending {
  readonly resolved: Resolved
  /** 0 for a reading that has just been made and need not settle. */
  readonly at: number
  /** Argo CD has applied the whole commit. */
  readonly isSynced?: boolean
}

function isSame(a: Resolved, b: Resolved): boolean {
  const compared = ({ input, notReady, cloud, adoptData }: Resolved): unknown => [
    input,
    notReady,
    cloud?.credentials,
    adoptData,
  ]
  return isDeepStrictEqual(compared(a), compared(b))
}

/** What makes every source be read again. */
function specVersionOf(object: HeatStack): string {
  const { generation, deletionTimestamp } = object.metadata
  return JSON.stringify([generation, deletionTimestamp, requestValue(object, 'retry'), requestValue(object, 'update')])
}

/** One stack's sources: read when something that they came from changes, and handed on once that has settled. */
export class SourceWatcher {
  readonly #context: WatcherContext
  readonly #reader: SourceReader
  #specVersion = ''
  #reading = new AbortController()
  #accepted: Resolved | undefined
  #hadInput = false
  #pending: Pending | undefined
  readonly #syncWait: SyncWait
  #cancelValues: readonly (string | undefined)[] = []
  #busy = false
  #readAt = 0
  #polls = 0
  readonly #stallTimer: StallTimer
  #stallsAt = Infinity
  #generation: number | undefined
  /** The spec is new, and its input has yet to settle. */
  #isNewSpec = false
  #isTracked = false

  constructor(context: WatcherContext, object: HeatStack, wake: () => void) {
    const { namespace, name, generation } = object.metadata
    const stack = { namespace, name }
    this.#context = context
    this.#stallTimer = new StallTimer(statusOf(object), generation)
    this.#syncWait = new SyncWait(context, stack)
    this.#reader = new SourceReader(context, stack, () => {
      this.#readAt = 0
      wake()
    })
  }

  /** The time until `current` may give something else although nothing has changed. */
  get nextMillis(): number | undefined {
    const askAt = this.#isTracked ? this.#syncWait.nextAt : Infinity
    const next = Math.min(this.#readAt, this.#pending?.at ?? Infinity, this.#stallsAt, askAt)
    return next === Infinity ? undefined : Math.max(0, next - performance.now())
  }

  /** Other input than the last that `current` gave may be on its way. */
  get unsettled(): boolean {
    return this.#busy || this.#pending !== undefined || this.#readAt === 0
  }

  /** A download for an outdated spec must not hold the new one, or a delete, back. */
  notice(object: HeatStack | undefined): void {
    if (!object || specVersionOf(object) !== this.#specVersion) this.#reading.abort()
  }

  /** Undefined if `notice` interrupted it. */
  async current(object: HeatStack, spec: Spec, fetched: Fetched): Promise<Resolved | undefined> {
    if (specVersionOf(object) !== this.#specVersion) this.#begin(object, spec)
    this.#isTracked = object.trackedBy !== undefined && hasReferences(spec)
    if (performance.now() >= this.#readAt) {
      this.#reading = new AbortController()
      const { signal } = this.#reading
      this.#busy = true
      try {
        this.#consider(await this.#read(object, spec, fetched, signal))
      } catch (error) {
        this.#readAt = 0
        if (signal.aborted) return undefined
        throw error
      } finally {
        this.#busy = false
      }
    }
    const cancelled = this.#hasNewCancel(object) && this.#accepted !== undefined
    if (this.#isTracked && this.#syncWait.mayGiveWay() && this.#accepted)
      this.#pending ??= { resolved: this.#accepted, at: 0 }
    if (this.#pending && cancelled) this.#accept(this.#pending.resolved)
    else if (this.#pending && performance.now() >= this.#pending.at) await this.#settle(object, spec, this.#pending)
    if (!this.#accepted) return undefined
    const { notReady, until } = this.#stallTimer.judge(this.#accepted.notReady, performance.now())
    this.#stallsAt = until
    return { ...this.#accepted, notReady }
  }

  /** Reads only the credentials. */
  async forLogin(spec: Spec): Promise<Pick<Resolved, 'cloud' | 'notReady'>> {
    // This reading takes the place of the last one's subscriptions.
    this.#readAt = 0
    try {
      return { cloud: await this.#reader.forLogin(spec), notReady: undefined }
    } catch (error) {
      if (!(error instanceof SourceError)) throw error
      return { cloud: undefined, notReady: this.#stallTimer.judge(error.notReady, performance.now()).notReady }
    }
  }

  forDeletion(spec: Spec, savedCredentials: string | undefined): Promise<Resolved> {
    return this.#reader.forDeletion(spec, savedCredentials)
  }

  close(): void {
    this.#reading.abort()
    this.#reader.close()
  }

  /** A new cancel or rollback is meant for a change that is still settling too, so the engine must see both at once. */
  #hasNewCancel(object: HeatStack): boolean {
    const before = this.#cancelValues
    this.#cancelValues = [requestValue(object, 'cancel'), requestValue(object, 'rollback')]
    return this.#cancelValues.some((value, index) => value && value !== before[index])
  }

  #begin(object: HeatStack, spec: Spec): void {
    const { generation } = object.metadata
    if (this.#generation !== undefined) this.#stallTimer.reset()
    this.#isNewSpec = this.#generation !== undefined && this.#generation !== generation && hasReferences(spec)
    this.#syncWait.begin(object)
    this.#generation = generation
    this.#specVersion = specVersionOf(object)
    this.#reader.forgetDownloads()
    this.#pending = undefined
    this.#hadInput = false
    this.#readAt = 0
    this.#polls = 0
  }

  /** A tool applies a HeatStack, its ConfigMaps and the stacks that it needs one by one, so a change waits for the others. */
  #consider(resolved: Resolved): void {
    const accepted = this.#accepted
    const { settleMillis } = this.#context
    if (this.#isNewSpec && resolved.input && settleMillis > 0) {
      this.#accepted = { input: undefined, notReady: SETTLING, cloud: resolved.cloud }
      this.#postpone(resolved, settleMillis)
    } else if (!accepted || !this.#hadInput || (!accepted.input && !resolved.input)) {
      this.#pending = { resolved, at: 0 }
    } else if (isSame(resolved, accepted)) {
      this.#pending = undefined
      // A new artifact may differ only in files that nothing names.
      this.#accepted = { ...accepted, fetchId: resolved.fetchId }
      this.#syncWait.end(this.#accepted)
    } else {
      const isUpdate = resolved.input && accepted.input && !isDeepStrictEqual(resolved.input, accepted.input)
      this.#postpone(resolved, settleMillis * (isUpdate && this.#isTracked ? TRACKED_SETTLING.reference : 1))
      // The wait is over, so the stack must not look stalled while its input settles.
      if (accepted.notReady?.outlook) this.#accepted = { ...accepted, notReady: SETTLING }
    }
  }

  #postpone(resolved: Resolved, millis: number): void {
    const unchanged = this.#pending && isSame(resolved, this.#pending.resolved) ? this.#pending : undefined
    this.#pending = { at: performance.now() + millis, ...unchanged, resolved }
  }

  /** Accepts a reading whose time has come, unless Argo CD has more of its commit to apply. */
  async #settle(object: HeatStack, spec: Spec, { resolved, at, isSynced }: Pending): Promise<void> {
    if (!this.#isTracked || isSynced) return this.#accept(resolved)
    const stacks = dependenciesOf(spec).map((name): Source => ({ kind: KIND, name }))
    const sources = [...this.#reader.objectsRead, ...stacks]
    const verdict = await this.#syncWait.judge(object, { resolved, sources, isNewSpec: this.#isNewSpec })
    const now = performance.now()
    if (verdict.kind === 'wait') {
      this.#accepted = verdict.meanwhile
      this.#pending = { resolved, at: now + verdict.pollMillis }
    } else if (verdict.kind === 'go' && at > 0) {
      // The watch may be behind what the Application says, so the sources are read once more.
      this.#pending = { resolved, at: now, isSynced: true }
      this.#readAt = 0
    } else this.#accept(resolved)
  }

  #accept(resolved: Resolved): void {
    this.#pending = undefined
    if (resolved === this.#accepted) return this.#syncWait.end(resolved)
    const isChange = this.#isTracked && (this.#hadInput || this.#isNewSpec)
    const settlesAt = isChange ? Date.now() + this.#context.settleMillis * TRACKED_SETTLING.destruction : undefined
    this.#accepted = { ...resolved, settlesAt }
    this.#syncWait.end(this.#accepted)
    this.#hadInput ||= resolved.input !== undefined
    this.#isNewSpec &&= resolved.input === undefined
  }

  async #read(object: HeatStack, spec: Spec, fetched: Fetched, signal: AbortSignal): Promise<Resolved> {
    this.#readAt = Infinity
    const { resolved, needsPoll } = await this.#reader.read(object, spec, fetched, signal)
    if (resolved.input) this.#polls = 0
    const pollAt = needsPoll
      ? performance.now() + backoff(++this.#polls, FIRST_POLL_MILLIS, LONGEST_POLL_MILLIS, systemRandom)
      : Infinity
    this.#readAt = Math.min(this.#readAt, pollAt)
    return resolved
  }
}
