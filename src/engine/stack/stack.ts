import { once } from 'node:events'
import type { StackInput } from '../../hot/core/definition.ts'
import { takeBack } from './abandonment.ts'
import { Agenda } from './scheduler.ts'
import { backoff } from '../../runtime/backoff.ts'
import { Bell } from '../../runtime/notifier.ts'
import { Brake, Interrupted } from '../context/cancellation.ts'
import { type Connection, type Desire, type RequestName, REQUESTS, type Signal } from '../model/desired-state.ts'
import { type Block, blockOf, type Job } from './job.ts'
import { leadsToObjects } from '../context/connect.ts'
import { stackDigest } from '../model/marker.ts'
import { type Holding, holdingsIn } from '../model/object-owners.ts'
import { takeRequests } from './requests.ts'
import { resourceRows } from '../state/resource-status.ts'
import type { Workshop } from '../context/job-context.ts'
import { Switchboard } from '../state/signal-router.ts'
import { LONG_WAIT, standingOf } from './readiness.ts'
import type { Seat, StackOptions } from './options.ts'
import { Fenced } from '../model/state-store.ts'
import { State } from '../state/state.ts'
import { noteRereading } from './upgrade.ts'
import type { Answer, StackView } from '../model/stack-status.ts'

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
  readonly block: Block
  readonly failures: number
  readonly until: number
}

/** One stack's life: told what is desired, it runs one job at a time until there is none left. */
export class Stack<C> {
  private readonly shop: Workshop<C>
  private readonly onStop: (error: unknown) => void
  private readonly askForSeat: (() => Seat) | undefined
  private readonly custody: Pick<StackOptions<C>, 'owner' | 'takeBack'>
  private seat: Seat | undefined
  private agenda: Agenda<C> | undefined
  private running: { readonly job: Job; readonly brake: Brake; readonly ended: Promise<void> } | undefined
  private readonly blocked = new Map<string, Blocked>()
  private block: Block | undefined
  /** A job that shows in the conditions is running, or waits for a quiet one to stop. */
  private busy = false
  /** The ids of the Desire's signals that have been delivered. */
  private heard: readonly string[] = []
  private alarm = new AbortController()
  private stopped = false
  /** What the status showed of state in format 1, until the first input or a new spec comes. */
  private shownBefore: StackOptions<C>['fetched']
  /** What is shown only once it is durable. */
  private durable: Durable

  constructor(options: StackOptions<C>) {
    const { name, catalogue, limits, clock, random, signalUrl, onChange, onStop } = options
    const state = new State(options)
    const digest = options.digest ?? stackDigest('', '', name)
    this.shop = {
      name,
      digest,
      catalogue,
      limits,
      clock,
      random,
      signalUrl,
      state,
      onChange,
      bell: new Bell(),
      findHoldings: options.findHoldings,
    }
    this.custody = { owner: options.owner, takeBack: options.takeBack }
    state.head.fetched ??= options.fetched
    this.shownBefore = options.fetched
    this.onStop = onStop
    this.askForSeat = options.askForSeat
    this.durable = { ...this.publishable(), exists: !state.fresh }
  }

  /** The credentials that last worked, for deleting a stack whose Secret is gone. */
  get savedCredentials(): string | undefined {
    return this.shop.state.head.credentials
  }

  holdings(name: string, ids: ReadonlySet<string>): Holding[] {
    return holdingsIn(this.shop.state, name, ids)
  }

  /** Whether the stack's objects, if it has any, are where this connection leads. */
  isReachedBy(connection: Connection<C> | undefined, signal: AbortSignal): Promise<boolean> {
    return leadsToObjects(this.shop, connection, { signal, abandon: signal })
  }

  /** The input that has what the spec's URLs served for this `fetchId`, unless `retry` is a new request. */
  fetchedInput(fetchId: string, retry: string | undefined): StackInput | undefined {
    const { state } = this.shop
    const { id, revision } = state.head.fetched ?? {}
    const retried = retry && !state.head.handled.retry?.includes(retry)
    const current = id === fetchId && !retried ? revision : undefined
    return current !== undefined && state.hasRevision(current) ? state.revision(current) : undefined
  }

  want(desire: Desire<C>): void {
    if (this.stopped) return
    const { shop } = this
    const atCreation = !this.agenda && this.takeCharge(desire)
    const agenda = (this.agenda ??= new Agenda(shop, desire))
    if (desire.policy.drift.mode === 'Disabled' && agenda.desire.policy.drift.mode !== 'Disabled') {
      shop.state.head.drift = undefined
      shop.state.touchHead()
    }
    if (desire.deleting) this.expectDeletion()
    if (desire.generation !== agenda.desire.generation) this.shownBefore = undefined
    const earlierInput = agenda.inputs.current?.key
    agenda.desire = desire
    agenda.inputs.take(desire)
    // Validation binds every template, and so finds the hidden parameters.
    if (shop.state.secrets.noticeDesire(desire, agenda.inputs.current)) agenda.inputs.fault(desire.cloud !== undefined)
    const proposed = (): string[] => agenda.proposed()
    const answered = shop.state.head.released
      ? []
      : takeRequests({ shop, desire, inputs: agenda.inputs, proposed }, atCreation)
    const redirected = answered.length > 0 || agenda.inputs.current?.key !== earlierInput
    if (redirected && shop.state.journal.isFull && !shop.state.journal.deleting) {
      return this.die(new Fenced('what the full store cannot take is dropped, so that new input can take over'))
    }
    if (answered.includes('retry') || answered.includes('approve')) this.blocked.clear()
    if (atCreation && !desire.deleting) shop.state.touchHead()
    if (agenda.inputs.current) {
      if (!answered.includes('retry'))
        noteRereading(shop.state, this.shownBefore, agenda.inputs.current, desire.fetchId !== undefined)
      this.shownBefore = undefined
    }
    agenda.inputs.keepFetched(desire)
    this.deliver(desire.signals ?? [])
    this.advance()
    if (earlierInput !== agenda.inputs.current?.key) shop.state.secrets.save(this.unmaskedView())
    this.commit().catch((error: unknown) => this.die(error))
  }

  /** Nothing more is created from now on. No job starts until a Desire says that the stack is being deleted. */
  expectDeletion(): void {
    const { journal } = this.shop.state
    if (!journal.deleting) this.running?.brake.pull('superseded')
    journal.expectDeletion()
  }

  view(): StackView {
    return this.shop.state.secrets.maskView(this.unmaskedView())
  }

  private unmaskedView(): StackView {
    const { state, clock } = this.shop
    const { head } = state
    const { agenda, block, busy, durable } = this
    const effort = agenda?.effort
    const now = clock.now()
    const { situation, failure } = standingOf({
      state,
      desire: durable.takingBack ? undefined : agenda?.desire,
      block,
      busy,
      effort,
      now,
    })
    return {
      generation: agenda?.desire.generation,
      situation,
      failure,
      stackId: durable.exists ? head.stackId : undefined,
      cloud: head.cloud,
      revision: { desired: agenda?.inputs.current?.revision, applied: head.applied },
      stackStatus: head.status,
      stackStatusReason: head.reason,
      progress: effort?.progress() ?? head.progress,
      outputs: state.outputs?.values,
      outputErrors: state.outputs?.errors ?? new Map(),
      resources: resourceRows(state, effort?.run.waits, now),
      events: [...state.events],
      plan: head.plan && { id: head.plan.id, changes: head.plan.changes },
      drift: head.drift,
      requests: durable.answers,
      hooks: head.operation?.waiting.map((waiting) => ({ ...waiting })) ?? [],
      snapshots: head.snapshots.map(({ name, time, status }) => ({ name, time, status })),
      heard: durable.heard,
      released: durable.released,
      abandoned: durable.abandoned,
    }
  }

  /** Stops at the next safe point and stores what is known. Whoever loads the state next goes on from there. */
  async stop(): Promise<void> {
    this.halt('stopped')
    await this.running?.ended
    await this.shop.state.flush().catch(() => undefined)
  }

  /** Stops as a crash would: nothing from now on is stored. `stop` still tells when the work has ended. */
  desert(): void {
    this.shop.state.journal.seal()
    this.halt('stopped')
  }

  /** Gives whether the stack is new to this HeatStack. */
  private takeCharge({ deleting }: Desire<C>): boolean {
    const { shop } = this
    const { head, fresh } = shop.state
    const { owner, takeBack: given = head.abandoned && !deleting ? 'abandoned' : undefined } = this.custody
    if (given) takeBack(shop, given === 'restored')
    if (given)
      this.durable = { ...this.durable, released: false, abandoned: false, takingBack: true, answers: new Map() }
    if (head.owner !== owner && !fresh) shop.state.touchHead()
    head.owner = owner
    return fresh || given === 'abandoned'
  }

  private deliver(signals: readonly Signal[]): void {
    const news = signals.filter(({ id }) => !this.heard.includes(id))
    this.heard = signals.map(({ id }) => id)
    if (news.length === 0) return
    const switchboard = new Switchboard(this.shop)
    for (const signal of news) switchboard.deliver(signal)
    this.shop.bell.ring()
  }

  private halt(cause: 'stopped' | 'fenced'): void {
    this.stopped = true
    this.alarm.abort()
    this.leaveSeat()
    this.shop.state.journal.close()
    this.running?.brake.pull(cause)
  }

  private die(error: unknown): void {
    if (this.stopped) return
    this.halt('fenced')
    this.onStop(this.shop.state.secrets.maskError(error))
  }

  private publishable(): Durable {
    const { answers, released = false, abandoned } = this.shop.state.head
    return {
      exists: true,
      heard: this.heard,
      released,
      abandoned: abandoned !== undefined,
      answers: new Map(REQUESTS.flatMap((name) => (answers[name] ? [[name, answers[name]]] : []))),
    }
  }

  private async commit(): Promise<void> {
    const { state } = this.shop
    // A stack that was deleted before it had any state needs none.
    const needless = !this.durable.exists && this.agenda?.desire.deleting === true && state.all().length === 0
    const next = { ...this.publishable(), exists: !needless }
    if (!needless) await state.flush()
    this.durable = next
    this.shop.onChange()
  }

  private advance(): void {
    const { agenda, running } = this
    const { state } = this.shop
    if (this.stopped || !agenda || (state.journal.deleting && !agenda.desire.deleting)) return
    // Read first, so that what falls due while this runs still gets an alarm.
    const began = this.shop.clock.now()
    const jobs = agenda.jobs()
    if (this.stopped) return
    const next = this.pick(jobs)
    if (state.head.plan && !agenda.proposed().includes(state.head.plan.subject)) {
      state.head.plan = undefined
      state.touchHead()
    }
    if (!running) {
      for (const id of this.blocked.keys()) if (!jobs.some((job) => job.id === id)) this.blocked.delete(id)
      if (next) this.start(next)
      else agenda.inputs.rest()
      if (!next || next.quiet) this.leaveSeat()
    } else if (next?.id !== running.job.id) {
      running.brake.pull(state.head.operation?.cancelled ? 'cancelled' : 'superseded')
    }
    this.busy = [this.running?.job, next].some((job) => job && !job.quiet)
    this.setAlarm(agenda, began)
    this.shop.onChange()
  }

  /** The first job that can run. Notes the block, if any, that keeps a more urgent one from it. */
  private pick(jobs: readonly Job[]): Job | undefined {
    const now = this.shop.clock.now()
    const urgent = this.running && !this.running.job.quiet ? this.running.job.id : undefined
    this.block = undefined
    for (const job of jobs) {
      const blocked = this.blocked.get(job.id)
      const block = job.block ?? blocked?.block
      if (!block) return job
      if (!job.quiet) this.block ??= block
      // Trying again is no reason to interrupt other work.
      if (blocked && blocked.until <= now && (urgent === undefined || urgent === job.id)) return job
      // A check still runs, so that a request for one is answered.
      if (!block.yields) return jobs.find(({ id }) => id === 'check')
    }
    return undefined
  }

  private start(job: Job): void {
    const brake = new Brake(this.shop.clock)
    const ended = this.see(job, brake).then(
      () => {
        this.running = undefined
        this.advance()
      },
      (error: unknown) => this.die(error),
    )
    this.running = { job, brake, ended: ended.finally(() => brake.finish()) }
  }

  private async see(job: Job, brake: Brake): Promise<void> {
    const { state, clock } = this.shop
    const seated = job.demanding ? this.takeSeat() : undefined
    await this.commit()
    let block: Block | void = undefined
    try {
      if (seated && !brake.signal.aborted) await Promise.race([seated, once(brake.signal, 'abort')])
      if (!brake.signal.aborted) block = await job.run(brake)
    } catch (error) {
      if (!(error instanceof Interrupted) && !brake.signal.aborted) block = blockOf(error)
    }
    const before = this.blocked.get(job.id)
    if (block) {
      const failures = (before?.failures ?? 0) + 1
      const until = block.retry ? clock.now() + backoff(failures, ...block.retry) : Infinity
      this.blocked.set(job.id, { block, failures, until })
      const { reason, message } = block.situation
      if (block.failure && block.failure !== state.head.failure && before?.block.situation.message !== message) {
        state.record('', reason === 'Invalid' ? 'VALIDATE_FAILED' : 'CONNECT_FAILED', message, true)
      }
    } else this.blocked.delete(job.id)
    state.secrets.save(this.unmaskedView())
    await this.commit()
    if (!this.durable.exists) return
    state.pruneRevisions()
    await state.flush()
  }

  /** Undefined if there is no need to wait. A stack that waits keeps no parsed templates in memory. */
  private takeSeat(): Promise<void> | undefined {
    if (this.seat) return this.seat.given
    this.seat = this.askForSeat?.()
    if (this.seat?.given) this.agenda?.inputs.rest()
    return this.seat?.given
  }

  private leaveSeat(): void {
    this.seat?.leave()
    this.seat = undefined
  }

  private setAlarm(agenda: Agenda<C>, now: number): void {
    const { clock } = this.shop
    // While a job runs, the alarm only refreshes what the view says about long waits.
    const times = this.running
      ? [now + LONG_WAIT / 2]
      : [...agenda.alarms(), ...[...this.blocked.values()].map(({ until }) => until)]
    const next = Math.min(...times.filter((time) => time !== undefined).filter((time) => time > now))
    this.alarm.abort('set again')
    this.alarm = new AbortController()
    if (next === Infinity) return
    clock.sleep(next - clock.now(), this.alarm.signal).then(
      () => this.advance(),
      () => undefined,
    )
  }
}
