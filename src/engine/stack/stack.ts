import { once } from 'node:events'
import type { StackInput } from '../../hot/core/definition.ts'
import { backoff } from '../../runtime/backoff.ts'
import { Notifier } from '../../runtime/notifier.ts'
import { Cancellation, Interrupted } from '../context/cancellation.ts'
import { leadsToObjects } from '../context/connect.ts'
import type { StackContext } from '../context/stack-context.ts'
import { type Connection, type DesiredState, type RequestName, REQUESTS, type Signal } from '../model/desired-state.ts'
import { stackDigest } from '../model/marker.ts'
import type { ObjectOwner } from '../model/object-owners.ts'
import { type Answer, LONG_WAIT, type StackView } from '../model/stack-status.ts'
import { Fenced } from '../model/state-store.ts'
import { ownedIn } from '../state/owned-objects.ts'
import { resourceRows } from '../state/resource-status.ts'
import { SignalRouter } from '../state/signal-router.ts'
import { State } from '../state/state.ts'
import { takeBack } from './abandonment.ts'
import { blockOf, type Job, type JobBlock } from './blocks.ts'
import type { Slot, StackOptions } from './options.ts'
import { readinessOf } from './readiness.ts'
import { takeRequests } from './requests.ts'
import { Scheduler } from './scheduler.ts'
import { noteRereading } from './upgrade.ts'

interface Durable {
  readonly exists: boolean
  readonly released: boolean
  readonly abandoned: boolean
  /** The stored state still names the HeatStack that had it before. */
  readonly takingBack?: boolean
  readonly answers: ReadonlyMap<RequestName, Answer>
  readonly heard: readonly string[]
}

interface Blocked {
  readonly block: JobBlock
  readonly failures: number
  readonly until: number
}

/** One stack's life: told what is desired, it runs one job at a time until there is none left. */
export class Stack<C> {
  readonly #context: StackContext
  readonly #onStop: (error: unknown) => void
  readonly #acquireSlot: (() => Slot) | undefined
  readonly #custody: Pick<StackOptions<C>, 'owner' | 'takeBack'>
  #seat: Slot | undefined
  #scheduler: Scheduler | undefined
  #running: { readonly job: Job; readonly cancellation: Cancellation; readonly ended: Promise<void> } | undefined
  readonly #blocked = new Map<string, Blocked>()
  #block: JobBlock | undefined
  /** A job that shows in the conditions is running, or waits for a quiet one to stop. */
  #busy = false
  /** The ids of the Desire's signals that have been delivered. */
  #heard: readonly string[] = []
  #alarm = new AbortController()
  #stopped = false
  /** What the status showed of state in format 1, until the first input or a new spec comes. */
  #shownBefore: StackOptions<C>['fetched']
  /** What is shown only once it is durable. */
  #durable: Durable

  constructor(options: StackOptions<C>) {
    const { name, catalogue, limits, clock, random, signalUrl, onChange, onStop } = options
    const state = new State(options)
    const digest = options.digest ?? stackDigest('', '', name)
    this.#context = {
      name,
      digest,
      catalogue,
      limits,
      clock,
      random,
      signalUrl,
      state,
      onChange,
      notifier: new Notifier(),
      findOwners: options.findOwners,
    }
    this.#custody = { owner: options.owner, takeBack: options.takeBack }
    state.record.fetched ??= options.fetched
    this.#shownBefore = options.fetched
    this.#onStop = onStop
    this.#acquireSlot = options.acquireSlot
    this.#durable = { ...this.#publishable(), exists: !state.fresh }
  }

  /** The credentials that last worked, for deleting a stack whose Secret is gone. */
  get savedCredentials(): string | undefined {
    return this.#context.state.record.credentials
  }

  holdings(name: string, ids: ReadonlySet<string>): ObjectOwner[] {
    return ownedIn(this.#context.state, name, ids)
  }

  /** Whether the stack's objects, if it has any, are where this connection leads. */
  isReachedBy(connection: Connection<C> | undefined, signal: AbortSignal): Promise<boolean> {
    return leadsToObjects(this.#context, connection, { signal, forceSignal: signal })
  }

  /** The input that has what the spec's URLs served for this `fetchId`, unless `retry` is a new request. */
  fetchedInput(fetchId: string, retry: string | undefined): StackInput | undefined {
    const { state } = this.#context
    const { id, revision } = state.record.fetched ?? {}
    const retried = retry && !state.record.handled.retry?.includes(retry)
    const current = id === fetchId && !retried ? revision : undefined
    return current !== undefined && state.hasRevision(current) ? state.revision(current) : undefined
  }

  setDesired(desired: DesiredState<C>): void {
    if (this.#stopped) return
    const context = this.#context
    const atCreation = !this.#scheduler && this.#takeCharge(desired)
    const scheduler = (this.#scheduler ??= new Scheduler(context, desired))
    if (desired.policy.drift.mode === 'Disabled' && scheduler.desired.policy.drift.mode !== 'Disabled') {
      context.state.record.drift = undefined
      context.state.touchRecord()
    }
    if (desired.deleting) this.expectDeletion()
    if (desired.generation !== scheduler.desired.generation) this.#shownBefore = undefined
    const earlierInput = scheduler.inputs.current?.key
    scheduler.desired = desired
    scheduler.inputs.take(desired)
    // Validation binds every template, and so finds the hidden parameters.
    if (context.state.secrets.noticeDesire(desired, scheduler.inputs.current))
      scheduler.inputs.fault(desired.cloud !== undefined)
    const proposed = (): string[] => scheduler.proposed()
    const answered = context.state.record.released
      ? []
      : takeRequests({ context, desired, inputs: scheduler.inputs, proposed }, atCreation)
    const redirected = answered.length > 0 || scheduler.inputs.current?.key !== earlierInput
    if (redirected && context.state.writer.isFull && !context.state.writer.deleting) {
      return this.#die(new Fenced('what the full store cannot take is dropped, so that new input can take over'))
    }
    if (answered.includes('retry') || answered.includes('approve')) this.#blocked.clear()
    if (atCreation && !desired.deleting) context.state.touchRecord()
    if (scheduler.inputs.current) {
      if (!answered.includes('retry'))
        noteRereading(context.state, this.#shownBefore, scheduler.inputs.current, desired.fetchId !== undefined)
      this.#shownBefore = undefined
    }
    scheduler.inputs.keepFetched(desired)
    this.#deliver(desired.signals ?? [])
    this.#advance()
    if (earlierInput !== scheduler.inputs.current?.key) context.state.secrets.save(this.#unmaskedView())
    this.#commit().catch((error: unknown) => this.#die(error))
  }

  /** Nothing more is created from now on. No job starts until a Desire says that the stack is being deleted. */
  expectDeletion(): void {
    const { writer } = this.#context.state
    if (!writer.deleting) this.#running?.cancellation.cancel('superseded')
    writer.expectDeletion()
  }

  view(): StackView {
    return this.#context.state.secrets.maskView(this.#unmaskedView())
  }

  #unmaskedView(): StackView {
    const { state, clock } = this.#context
    const { record } = state
    const scheduler = this.#scheduler
    const block = this.#block
    const busy = this.#busy
    const durable = this.#durable
    const effort = scheduler?.effort
    const now = clock.now()
    const { readiness, failure } = readinessOf({
      state,
      desired: durable.takingBack ? undefined : scheduler?.desired,
      block,
      busy,
      context: effort,
      now,
    })
    return {
      generation: scheduler?.desired.generation,
      readiness,
      failure,
      stackId: durable.exists ? record.stackId : undefined,
      cloud: record.cloud,
      revision: { desired: scheduler?.inputs.current?.revision, applied: record.applied },
      stackStatus: record.status,
      stackStatusReason: record.reason,
      progress: effort?.progress.read() ?? record.progress,
      outputs: state.outputs?.values,
      outputErrors: state.outputs?.errors ?? new Map(),
      resources: resourceRows(state, effort?.activity.waits, now),
      events: [...state.events],
      plan: record.plan && { id: record.plan.id, changes: record.plan.changes },
      drift: record.drift,
      requests: durable.answers,
      hooks: record.operation?.waiting.map((waiting) => ({ ...waiting })) ?? [],
      snapshots: record.snapshots.map(({ name, time, status }) => ({ name, time, status })),
      heard: durable.heard,
      released: durable.released,
      abandoned: durable.abandoned,
    }
  }

  /** Stops at the next safe point and stores what is known. Whoever loads the state next goes on from there. */
  async stop(): Promise<void> {
    this.#halt('stopped')
    await this.#running?.ended
    await this.#context.state.flush().catch(() => undefined)
  }

  /** Gives whether the stack is new to this HeatStack. */
  #takeCharge({ deleting }: DesiredState<C>): boolean {
    const context = this.#context
    const { record, fresh } = context.state
    const { owner, takeBack: given = record.abandoned && !deleting ? 'abandoned' : undefined } = this.#custody
    if (given) takeBack(context, given === 'restored')
    if (given)
      this.#durable = { ...this.#durable, released: false, abandoned: false, takingBack: true, answers: new Map() }
    if (record.owner !== owner && !fresh) context.state.touchRecord()
    record.owner = owner
    return fresh || given === 'abandoned'
  }

  #deliver(signals: readonly Signal[]): void {
    const news = signals.filter(({ id }) => !this.#heard.includes(id))
    this.#heard = signals.map(({ id }) => id)
    if (news.length === 0) return
    const switchboard = new SignalRouter(this.#context)
    for (const signal of news) switchboard.deliver(signal)
    this.#context.notifier.notify()
  }

  #halt(cause: 'stopped' | 'fenced'): void {
    this.#stopped = true
    this.#alarm.abort()
    this.#releaseSlot()
    this.#context.state.writer.close()
    this.#running?.cancellation.cancel(cause)
  }

  #die(error: unknown): void {
    if (this.#stopped) return
    this.#halt('fenced')
    this.#onStop(this.#context.state.secrets.maskError(error))
  }

  #publishable(): Durable {
    const { answers, released = false, abandoned } = this.#context.state.record
    return {
      exists: true,
      heard: this.#heard,
      released,
      abandoned: abandoned !== undefined,
      answers: new Map(REQUESTS.flatMap((name) => (answers[name] ? [[name, answers[name]]] : []))),
    }
  }

  async #commit(): Promise<void> {
    const { state } = this.#context
    // A stack that was deleted before it had any state needs none.
    const needless = !this.#durable.exists && this.#scheduler?.desired.deleting === true && state.all().length === 0
    const next = { ...this.#publishable(), exists: !needless }
    if (!needless) await state.flush()
    this.#durable = next
    this.#context.onChange()
  }

  #advance(): void {
    const scheduler = this.#scheduler
    const running = this.#running
    const { state } = this.#context
    if (this.#stopped || !scheduler || (state.writer.deleting && !scheduler.desired.deleting)) return
    // Read first, so that what falls due while this runs still gets an alarm.
    const began = this.#context.clock.now()
    const jobs = scheduler.jobs()
    if (this.#stopped) return
    const next = this.#pick(jobs)
    if (state.record.plan && !scheduler.proposed().includes(state.record.plan.subject)) {
      state.record.plan = undefined
      state.touchRecord()
    }
    if (!running) {
      for (const id of this.#blocked.keys()) if (!jobs.some((job) => job.id === id)) this.#blocked.delete(id)
      if (next) this.#start(next)
      else scheduler.inputs.rest()
      if (!next || next.quiet) this.#releaseSlot()
    } else if (next?.id !== running.job.id) {
      running.cancellation.cancel(state.record.operation?.cancelled ? 'cancelled' : 'superseded')
    }
    this.#busy = [this.#running?.job, next].some((job) => job && !job.quiet)
    this.#setAlarm(scheduler, began)
    this.#context.onChange()
  }

  /** The first job that can run. Notes the block, if any, that keeps a more urgent one from it. */
  #pick(jobs: readonly Job[]): Job | undefined {
    const now = this.#context.clock.now()
    const urgent = this.#running && !this.#running.job.quiet ? this.#running.job.id : undefined
    this.#block = undefined
    for (const job of jobs) {
      const blocked = this.#blocked.get(job.id)
      const block = job.block ?? blocked?.block
      if (!block) return job
      if (!job.quiet) this.#block ??= block
      // Trying again is no reason to interrupt other work.
      if (blocked && blocked.until <= now && (urgent === undefined || urgent === job.id)) return job
      // A check still runs, so that a request for one is answered.
      if (!block.yields) return jobs.find(({ id }) => id === 'check')
    }
    return undefined
  }

  #start(job: Job): void {
    const cancellation = new Cancellation(this.#context.clock)
    const ended = this.#runJob(job, cancellation).then(
      () => {
        this.#running = undefined
        this.#advance()
      },
      (error: unknown) => this.#die(error),
    )
    this.#running = { job, cancellation, ended: ended.finally(() => cancellation.finish()) }
  }

  async #runJob(job: Job, cancellation: Cancellation): Promise<void> {
    const { state, clock } = this.#context
    const seated = job.demanding ? this.#takeSlot() : undefined
    await this.#commit()
    let block: JobBlock | void = undefined
    try {
      if (seated && !cancellation.signal.aborted) await Promise.race([seated, once(cancellation.signal, 'abort')])
      if (!cancellation.signal.aborted) block = await job.run(cancellation)
    } catch (error) {
      if (!(error instanceof Interrupted) && !cancellation.signal.aborted) block = blockOf(error)
    }
    const before = this.#blocked.get(job.id)
    if (block) {
      const failures = (before?.failures ?? 0) + 1
      const until = block.retry ? clock.now() + backoff(failures, ...block.retry) : Infinity
      this.#blocked.set(job.id, { block, failures, until })
      const { reason, message } = block.readiness
      if (block.failure && block.failure !== state.record.failure && before?.block.readiness.message !== message) {
        state.addEvent('', reason === 'Invalid' ? 'VALIDATE_FAILED' : 'CONNECT_FAILED', message, true)
      }
    } else this.#blocked.delete(job.id)
    state.secrets.save(this.#unmaskedView())
    await this.#commit()
    if (!this.#durable.exists) return
    state.pruneRevisions()
    await state.flush()
  }

  /** Undefined if there is no need to wait. A stack that waits keeps no parsed templates in memory. */
  #takeSlot(): Promise<void> | undefined {
    if (this.#seat) return this.#seat.given
    this.#seat = this.#acquireSlot?.()
    if (this.#seat?.given) this.#scheduler?.inputs.rest()
    return this.#seat?.given
  }

  #releaseSlot(): void {
    this.#seat?.leave()
    this.#seat = undefined
  }

  #setAlarm(scheduler: Scheduler, now: number): void {
    const { clock } = this.#context
    // While a job runs, the alarm only refreshes what the view says about long waits.
    const times = this.#running
      ? [now + LONG_WAIT / 2]
      : [...scheduler.alarms(), ...[...this.#blocked.values()].map(({ until }) => until)]
    const next = Math.min(...times.filter((time) => time !== undefined).filter((time) => time > now))
    this.#alarm.abort('set again')
    this.#alarm = new AbortController()
    if (next === Infinity) return
    clock.sleep(next - clock.now(), this.#alarm.signal).then(
      () => this.#advance(),
      () => undefined,
    )
  }
}
