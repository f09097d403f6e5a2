import { isDeepStrictEqual } from 'node:util'
import type { InputNotReady } from '../../engine/model/desired-state.ts'
import { dependenciesOf, type HeatStack, requestValue, statusOf } from '../../api/heat-stack.ts'
import { KIND } from '../../api/names.ts'
import type { Spec } from '../../api/spec.ts'
import { backoff } from '../../runtime/backoff.ts'
import { systemRandom } from '../../runtime/system-clock.ts'
import type { ObjectName } from '../../kube/objects.ts'
import type { Source } from '../argocd/application.ts'
import { SyncWait } from './sync-wait.ts'
import type { ControllerContext } from './context.ts'
import { SourceError } from '../../sources/source-error.ts'
import { hasReferences, TRACKED_SETTLING } from './settling.ts'
import { StallTimer } from './stall-timer.ts'
import { type Fetched, type ReaderContext, type Resolved, SourceReader } from './source-reader.ts'

const FIRST_POLL_MILLIS = 800
const LONGEST_POLL_MILLIS = 120_000
const LATER_SOURCES_POLL_MILLIS = 3000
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

/** A stack that is Ready needs no input to stay as it is. */
function inputAtRest(object: HeatStack): Resolved | undefined {
  const { observedGeneration, conditions = [] } = statusOf(object)
  const isReady = conditions.some(({ type, status }) => type === 'Ready' && status === 'True')
  return isReady && observedGeneration === object.metadata.generation
    ? { input: undefined, notReady: undefined, cloud: undefined }
    : undefined
}

/** One stack's sources: read when something that they came from changes, and handed on once that has settled. */
export class SourceWatcher {
  readonly #context: WatcherContext
  readonly #stack: ObjectName
  readonly #reader: SourceReader
  #specVersion = ''
  #reading = new AbortController()
  #accepted: Resolved | undefined
  #hadInput = false
  #pending: Pending | undefined
  /** The last whole input of this spec. The stack keeps it while the next is only a part of a commit. */
  #earlier: Resolved | undefined
  readonly #syncWait: SyncWait
  #askArgoCdAt = Infinity
  /** A `retry` or an `update` asks for the sources as they are. */
  #isRequested = false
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
    this.#stack = stack
    this.#stallTimer = new StallTimer(statusOf(object), generation)
    this.#syncWait = new SyncWait(context)
    this.#reader = new SourceReader(context, stack, () => {
      this.#readAt = 0
      wake()
    })
  }

  /** The time until `current` may give something else although nothing has changed. */
  get nextMillis(): number | undefined {
    const next = Math.min(this.#readAt, this.#pending?.at ?? Infinity, this.#stallsAt, this.#askArgoCdAt)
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
    this.#offerAgainIfHalted()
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
    this.#isRequested = this.#generation === generation
    this.#earlier = this.#generation === undefined ? inputAtRest(object) : undefined
    this.#syncWait.reset()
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
      this.#syncWait.reset()
      // A new artifact may differ only in files that nothing names.
      this.#accepted = { ...accepted, fetchId: resolved.fetchId }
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

  /** A Degraded stack fails a sync, so it must give way when a later wave of that sync changes one of its sources. */
  #offerAgainIfHalted(): void {
    if (!this.#isTracked) this.#askArgoCdAt = Infinity
    if (performance.now() < this.#askArgoCdAt) return
    this.#askArgoCdAt = performance.now() + LATER_SOURCES_POLL_MILLIS
    if (this.#accepted && this.#context.cache.summaries.get(this.#stack)?.halted)
      this.#pending ??= { resolved: this.#accepted, at: 0 }
  }

  /** Accepts a reading whose time has come, unless Argo CD has more of its commit to apply. */
  async #settle(object: HeatStack, spec: Spec, { resolved, at, isSynced }: Pending): Promise<void> {
    if (!this.#isTracked || this.#isRequested || isSynced) return this.#accept(resolved)
    const earlier = this.#earlier
    const verdict = await this.#syncWait.judge(object, {
      sources: [...this.#reader.objectsRead, ...dependenciesOf(spec).map((name): Source => ({ kind: KIND, name }))],
      isNewInput: resolved.input !== undefined && !isDeepStrictEqual(resolved.input, earlier?.input),
      hasEarlierInput: earlier !== undefined,
    })
    const now = performance.now()
    this.#askArgoCdAt = this.#syncWait.hasLaterSources ? now + LATER_SOURCES_POLL_MILLIS : Infinity
    if (verdict.kind === 'wait') {
      const { notReady, pollMillis } = verdict
      this.#accepted = { input: undefined, ...(!notReady && earlier), notReady, cloud: resolved.cloud }
      this.#pending = { resolved, at: now + pollMillis }
    } else if (verdict.kind === 'go' && at > 0) {
      // The watch may be behind what the Application says, so the sources are read once more.
      this.#pending = { resolved, at: now, isSynced: true }
      this.#readAt = 0
    } else this.#accept(resolved)
  }

  #accept(resolved: Resolved): void {
    this.#pending = undefined
    this.#isRequested = false
    this.#syncWait.reset()
    if (resolved === this.#accepted) return
    const isChange = this.#isTracked && (this.#hadInput || this.#isNewSpec)
    const settlesAt = isChange ? Date.now() + this.#context.settleMillis * TRACKED_SETTLING.destruction : undefined
    this.#accepted = { ...resolved, settlesAt }
    if (resolved.input) this.#earlier = this.#accepted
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
