import { backoff } from '../../runtime/backoff.ts'
import { createJobContext, type JobContext } from '../context/job-context.ts'
import type { StackContext } from '../context/stack-context.ts'
import { describeFound, findByIdentity } from '../graph/found-objects.ts'
import type { Action } from '../machine/action.ts'
import type { OperationKind } from '../machine/operation.ts'
import { isConverged, operationOf } from '../machine/stack-record.ts'
import type { DesiredState } from '../model/desired-state.ts'
import { isTransient, toFailure } from '../model/failure.ts'
import { isBroken } from '../model/stack-status.ts'
import { type Drift, findDrift } from '../operations/drift.ts'
import { deleteLateCreates, deleteLostRequests, nextLateCreateSearch } from '../steps/lost-requests.ts'
import { mark, needsMarking } from '../steps/marking.ts'
import { answer, unansweredValue } from './answers.ts'
import { gatherMillisOf, nextCheckTime } from './drift-schedule.ts'

const LATE_CREATE_RETRY_MILLIS = 30_000
const FIRST_MARK_RETRY_MILLIS = 10_000
const MARK_RETRY_MILLIS = 600_000
/** Listing all of a project's objects costs more than reading the stack's own, so not every check does it. */
const SEARCH_MILLIS = 3_600_000

function withoutValues(rows: Drift['rows'] = []): string {
  return JSON.stringify(rows.map(({ path, kind, properties, reason }) => [path, kind, properties, reason]))
}

/** What a stack that is unloaded must keep, so that it goes on as if it had stayed loaded. */
export interface ResyncMemory {
  readonly checkedAt: number
  readonly uncorrectable: string
  readonly lateCreatesSearchedAt: number
  readonly nextMarkAt: number
  readonly markFailures: number
  readonly searched: { readonly at: number; readonly report: string }
}

/** What an idle stack does by itself: it brings markers up to date, and looks for drift and for what late requests made. */
export class Resync {
  correctable: Drift['correctable'] = []
  #deletingLateCreates = false
  readonly #context: StackContext
  #checkedAt: number
  #recheck: 'no' | 'yes' | 'after repair' = 'no'
  /** What the last repair left as it was. */
  #uncorrectable: string
  #lateCreatesSearchedAt: number
  #nextMarkAt: number
  /** How many tries in a row at writing markers have met a transient error. */
  #markFailures: number
  /** The serial at which no marker was out of date. Finding that out takes a digest for each object. */
  #markedThrough: number | undefined
  #searched: ResyncMemory['searched']

  constructor(context: StackContext, memory?: ResyncMemory) {
    this.#context = context
    this.#checkedAt = memory?.checkedAt ?? context.clock.now()
    this.#uncorrectable = memory?.uncorrectable ?? ''
    this.#lateCreatesSearchedAt = memory?.lateCreatesSearchedAt ?? -Infinity
    this.#nextMarkAt = memory?.nextMarkAt ?? -Infinity
    this.#markFailures = memory?.markFailures ?? 0
    this.#searched = memory?.searched ?? { at: -Infinity, report: '' }
  }

  get memory(): ResyncMemory {
    return {
      checkedAt: this.#checkedAt,
      uncorrectable: this.#uncorrectable,
      lateCreatesSearchedAt: this.#lateCreatesSearchedAt,
      nextMarkAt: this.#nextMarkAt,
      markFailures: this.#markFailures,
      searched: this.#searched,
    }
  }

  /** An operation has opened, so what was found before no longer holds. */
  forget(kind: OperationKind): void {
    const { drift, found } = this.#context.state.record
    this.correctable = []
    // A claim takes objects as they are, and the template may have moved on since they were made.
    if (drift?.length || found) this.#recheck = kind === 'correct-drift' ? 'after repair' : 'yes'
    else this.#checkedAt = this.#context.clock.now()
  }

  /** Instances have moved, so their markers may be out of date. */
  recheckMarkers(): void {
    this.#nextMarkAt = -Infinity
    this.#markedThrough = undefined
  }

  /** The times at which there may be a new background action although nothing else has changed. */
  dueTimes(desired: DesiredState): (number | undefined)[] {
    return [this.#checkTime(desired), this.#lateCreateTime(), this.#markTime(desired)]
  }

  dueActions(desired: DesiredState, now: number): Action[] {
    if (operationOf(this.#context.state.record)) return []
    const isDue = (time: number | undefined): boolean => time !== undefined && time <= now
    const actions: Action[] = []
    if (isDue(this.#markTime(desired))) actions.push({ kind: 'update-markers' })
    if (isDue(this.#checkTime(desired))) actions.push({ kind: 'check-drift' })
    if (isDue(this.#lateCreateTime()) || this.#deletingLateCreates) actions.push({ kind: 'delete-late-creates' })
    return actions
  }

  #checkTime(desired: DesiredState): number | undefined {
    const { state, digest } = this.#context
    const { mode, intervalMillis } = desired.policy.drift
    if (unansweredValue(state, desired, 'check') !== undefined) return 0
    if (!isConverged(state.record) || state.record.applied === undefined) return undefined
    if (this.#recheck !== 'no') return 0
    if (mode === 'Disabled') return undefined
    return nextCheckTime({ digest, projectId: state.record.cloud?.projectId }, intervalMillis, this.#checkedAt)
  }

  #lateCreateTime(): number | undefined {
    const due = nextLateCreateSearch(this.#context.state)
    return due === Infinity ? undefined : Math.max(due, this.#lateCreatesSearchedAt + LATE_CREATE_RETRY_MILLIS)
  }

  #markTime({ policy, cloud }: DesiredState): number | undefined {
    const context = this.#context
    const { serial } = context.state.record
    const operation = operationOf(context.state.record)
    if (!cloud || operation || policy.paused || policy.dryRun || this.#markedThrough === serial) return undefined
    if (context.state.all().some((instance) => needsMarking(context, instance))) return this.#nextMarkAt
    this.#markedThrough = serial
    return undefined
  }

  async updateMarkers(connect: () => Promise<JobContext>): Promise<void> {
    const context = await connect()
    const outdated = context.state.all().filter((instance) => needsMarking(context, instance))
    const results = await Promise.allSettled(outdated.map((instance) => mark(context, instance)))
    context.signals.signal.throwIfAborted()
    const failed = results.flatMap((result, index) => (result.status === 'rejected' ? [{ result, index }] : []))
    this.#markFailures = failed.some(({ result }) => isTransient(result.reason)) ? this.#markFailures + 1 : 0
    const wait =
      this.#markFailures > 0
        ? backoff(this.#markFailures, FIRST_MARK_RETRY_MILLIS, MARK_RETRY_MILLIS)
        : MARK_RETRY_MILLIS
    this.#nextMarkAt = context.clock.now() + wait
    if (this.#markFailures > 1 && wait < MARK_RETRY_MILLIS) return
    for (const { result, index } of failed.slice(0, 1)) {
      const reason = `its marker could not be written, and will be tried again: ${toFailure(result.reason).message}`
      context.state.addEvent(outdated[index]?.path ?? '', 'CHECK_FAILED', reason, true)
    }
  }

  async checkDrift(desired: DesiredState, connect: () => Promise<JobContext>, signal: AbortSignal): Promise<void> {
    const { state, clock } = this.#context
    const asked = unansweredValue(state, desired, 'check')
    if (asked !== undefined) state.addEvent('', 'CHECK_IN_PROGRESS', 'Comparing with the cloud', false)
    try {
      const context = await connect()
      await this.#removeDuplicates(context)
      const isScheduled = asked === undefined && this.#recheck === 'no'
      const reading = isScheduled ? this.#gathering(context, desired) : context
      const [{ rows, correctable, unread }, others] = await Promise.all([
        findDrift(reading),
        this.#findOthers(reading, asked !== undefined),
      ])
      const gap = unread.length > 0 ? `; the cloud did not answer for ${unread.slice(0, 10).join(', ')}` : ''
      if (this.#recheck === 'after repair') this.#uncorrectable = JSON.stringify(correctable)
      this.correctable = JSON.stringify(correctable) === this.#uncorrectable ? [] : correctable
      const message =
        rows.length > 0
          ? `Drifted: ${rows
              .slice(0, 10)
              .map(({ path }) => path)
              .join(', ')}`
          : 'No drift'
      if (JSON.stringify(rows) !== JSON.stringify(state.record.drift)) {
        const isNew = withoutValues(rows) !== withoutValues(state.record.drift)
        if (rows.length > 0 && isNew) state.addEvent('', 'DRIFT_DETECTED', message, true)
        state.dispatch({ kind: 'drift-set', drift: rows })
      }
      if (asked !== undefined) {
        state.addEvent('', rows.some(isBroken) ? 'CHECK_FAILED' : 'CHECK_COMPLETE', message + gap, false)
        answer(state, 'check', asked, { result: 'Accepted', message: message + gap + others })
      }
    } catch (error) {
      signal.throwIfAborted()
      const message = `The cloud could not be compared with the stack: ${toFailure(error).message}`
      if (asked !== undefined) {
        state.addEvent('', 'CHECK_FAILED', message, false)
        answer(state, 'check', asked, { result: 'Refused', message })
      } else if (state.events.recent.at(-1)?.reason !== state.secrets.mask(message))
        state.addEvent('', 'CHECK_FAILED', message, true)
    }
    this.#checkedAt = clock.now()
    this.#recheck = 'no'
  }

  /** Nobody waits for a scheduled check, so its reads can wait for those of the other stacks that are due. */
  #gathering(job: JobContext, { policy }: DesiredState): JobContext {
    const connection = job.connection?.gathering?.(gatherMillisOf(policy.drift.intervalMillis))
    return connection ? createJobContext(this.#context, connection, job.signals) : job
  }

  async deleteLateCreates(connect: () => Promise<JobContext>): Promise<void> {
    this.#lateCreatesSearchedAt = this.#context.clock.now()
    this.#deletingLateCreates = true
    try {
      await this.#removeDuplicates(await connect())
    } finally {
      this.#deletingLateCreates = false
    }
  }

  async #removeDuplicates(context: JobContext): Promise<void> {
    const uncertain = context.state.all().filter(({ lateCreate, phase }) => lateCreate ?? phase === 'requested')
    await Promise.allSettled(uncertain.map((instance) => deleteLateCreates(context, instance)))
    await deleteLostRequests(context)
  }

  /** Reports objects that have the stack's identity and are not its own. Gives the end of a message. */
  async #findOthers(context: JobContext, asked: boolean): Promise<string> {
    const { state, clock } = this.#context
    if (!context.connection || (!asked && clock.now() < this.#searched.at + SEARCH_MILLIS)) return ''
    const objects = state.current().filter(({ kind }) => kind === 'object')
    const found = await findByIdentity(context, objects).catch(() => [])
    const others = found.filter(({ id }) => state.withId(id).length === 0)
    const report =
      others.length > 0
        ? `a stack of this name made ${describeFound(others)}, which this one does not own or touch`
        : ''
    if (report !== '' && report !== this.#searched.report) state.addEvent('', 'UNOWNED_FOUND', report, true)
    this.#searched = { at: clock.now(), report }
    return report && `; ${report}`
  }
}
