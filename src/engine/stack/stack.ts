import type { StackInput } from '../../hot/core/definition.ts'
import { Notifier } from '../../runtime/notifier.ts'
import { leadsToObjects } from '../context/connect.ts'
import type { StackContext } from '../context/stack-context.ts'
import { stacksIn } from '../machine/move-records.ts'
import { hasEnded, operationOf } from '../machine/stack-record.ts'
import type { Connection, DesiredState, Policy, Signal } from '../model/desired-state.ts'
import { IgnoredChanges } from '../model/ignored-changes.ts'
import { stackDigest } from '../model/marker.ts'
import type { ObjectOwner } from '../model/object-owners.ts'
import type { StackView } from '../model/stack-status.ts'
import { Fenced } from '../model/state-store.ts'
import { relatedStacks } from '../moves/other-stacks.ts'
import { UnfinishedMoves } from '../moves/unfinished-moves.ts'
import { ownedIn } from '../state/owned-objects.ts'
import { SignalRouter } from '../state/signal-router.ts'
import { State } from '../state/state.ts'
import { takeBack } from './abandonment.ts'
import { unansweredValue } from './answers.ts'
import { BackgroundLoop } from './background-loop.ts'
import { eventSinkWork } from './event-sinks.ts'
import type { LiveStack } from './facts.ts'
import type { StackOptions } from './options.ts'
import { takeRequests } from './requests.ts'
import type { Rest, StackMemory } from './rest.ts'
import { Resync } from './resync.ts'
import { Revisions } from './revisions.ts'
import { Scheduler } from './scheduler.ts'
import { signalWork } from './signal-actions.ts'
import { noteRereading } from './upgrade.ts'
import { type Durable, durableOf, viewOf } from './view.ts'

/** How long a stack that has ended waits for its last events to reach their sinks. */
const LAST_EVENTS_MILLIS = 10_000

interface RunningStack {
  readonly live: LiveStack
  readonly scheduler: Scheduler
  readonly signalActions: BackgroundLoop
  readonly eventSinks: BackgroundLoop
}

/** One stack's life: it is told what is desired, and runs one job at a time until there is nothing left to do. */
export class Stack<C> {
  readonly #context: StackContext
  readonly #options: Pick<StackOptions<C>, 'owner' | 'takeBack' | 'acquireSlot' | 'onStop'>
  #running: RunningStack | undefined
  /** The ids of the desired state's signals that have been delivered. */
  #handledSignals: readonly string[] = []
  #stopped = false
  readonly #stopping = new AbortController()
  /** What the status showed of state in format 1, until the first input or a new spec comes. */
  #shownBefore: StackOptions<C>['fetched']
  #durable: Durable
  #lastEvents: Promise<void> | undefined
  readonly #memory: StackMemory | undefined
  /** How many commits are waiting for their write. */
  #commits = 0

  /** Throws StateDamaged. */
  constructor(options: StackOptions<C>) {
    const { name, catalogue, limits, clock, random, signalUrl, onChange, findOwners, otherStacks } = options
    const { owner, takeBack, acquireSlot, onStop, fetched, memory } = options
    const { onEvent: publish } = options
    const onEvent: typeof publish = (event, notable) => {
      publish(event, notable)
      this.#running?.eventSinks.wake()
    }
    const state = new State({ ...options, onEvent })
    const digest = options.digest ?? stackDigest('', '', name)
    const policy = (): Policy | undefined => this.#running?.live.desired.policy
    const own = { digest, state, policy, notifier: new Notifier(), ignoredChanges: new IgnoredChanges() }
    this.#context = { name, catalogue, limits, clock, random, signalUrl, onChange, findOwners, otherStacks, ...own }
    this.#options = { owner, takeBack, acquireSlot, onStop }
    if (fetched && !state.record.fetched) state.dispatch({ kind: 'sources-fetched', fetched })
    this.#shownBefore = fetched
    const { stackId, serial } = state.record
    this.#memory = memory?.stackId === stackId && memory.serial === serial ? memory : undefined
    this.#durable = { ...durableOf(state.record, []), exists: !state.fresh }
  }

  /** The credentials that last worked, for deleting a stack whose Secret is gone. */
  get savedCredentials(): string | undefined {
    return this.#context.state.record.credentials
  }

  /** The other stacks that it has moves with, and those that the signal URLs of its resources name. */
  get movedWith(): string[] {
    const { state, name } = this.#context
    if (!state.record.moves) return []
    const origins = state
      .all()
      .flatMap(({ token, origin }) => (token && origin && origin.stack !== name ? origin.stack : []))
    return [...new Set([...stacksIn(state.record.moves), ...origins])].toSorted()
  }

  owned(name: string, ids: ReadonlySet<string>): ObjectOwner[] {
    return ownedIn(this.#context.state, name, ids)
  }

  /** Whether the stack's objects, if it has any, are where this connection leads. */
  isReachedBy(connection: Connection<C> | undefined, signal: AbortSignal): Promise<boolean> {
    return leadsToObjects(this.#context, connection, { signal, forceSignal: signal })
  }

  /** The input that has what the spec's URLs served and its `fetchId`, unless `retry` or `update` is a new request. */
  fetchedInput(requests: DesiredState['requests']): { readonly id: string; readonly input: StackInput } | undefined {
    const { state } = this.#context
    const { id, revision } = state.record.fetched ?? {}
    const retried = (['retry', 'update'] as const).some(
      (name) => unansweredValue(state, { requests }, name) !== undefined,
    )
    if (!id || retried || revision === undefined || !state.hasRevision(revision)) return undefined
    return { id, input: state.revision(revision) }
  }

  setDesired(desired: DesiredState<C>): void {
    if (this.#stopped) return
    const { state } = this.#context
    const isFirst = !this.#running
    const isNew = isFirst && this.#takeCharge(desired)
    const { live, scheduler, signalActions, eventSinks } = (this.#running ??= this.#begin(desired))
    const { revisions, desired: before } = live
    const modeBefore = (isFirst ? this.#memory?.driftMode : undefined) ?? before.policy.drift.mode
    if (desired.policy.drift.mode === 'Disabled' && modeBefore !== 'Disabled') {
      state.dispatch({ kind: 'drift-set', drift: undefined })
    }
    if (desired.deleting) this.expectDeletion()
    else state.dispatch({ kind: 'tags-set', tags: desired.tags ?? [] })
    if (desired.deleting && desired.policy.deletionPolicy === 'Abandon' && !hasEnded(state.record))
      state.dispatch({ kind: 'abandon-requested' })
    if (desired.generation !== before.generation) this.#shownBefore = undefined
    const earlierInput = revisions.current?.key
    live.desired = desired
    revisions.take(desired)
    const input = revisions.current
    // Validation binds every template, and so finds the hidden parameters.
    if (state.secrets.noticeDesire(desired, input)) revisions.errorOfInput(desired.cloud !== undefined)
    const answered = hasEnded(state.record) ? [] : takeRequests(live, isNew)
    const redirected = answered.length > 0 || input?.key !== earlierInput
    if (redirected && state.writer.isFull && !state.writer.deleting) {
      return this.#fail(new Fenced('what the full store cannot take is dropped, so that new input can take over'))
    }
    if (answered.some((name) => name === 'retry' || name === 'update' || name === 'approve')) scheduler.unblock()
    if (input) {
      if (!answered.includes('retry') && !answered.includes('update'))
        noteRereading(state, this.#shownBefore, input, desired.fetchId !== undefined)
      this.#shownBefore = undefined
    }
    revisions.keepFetched(desired)
    this.#deliver(desired.signals ?? [])
    signalActions.wake()
    eventSinks.wake()
    scheduler.schedule()
    if (earlierInput !== input?.key) state.secrets.save(this.#unmaskedView())
    this.#commit().catch((error: unknown) => this.#fail(error))
    if (isFirst) this.otherStacksChanged()
  }

  /** A stack that this one may have moves with has changed its spec, its status or its state. */
  otherStacksChanged(): void {
    if (!this.#running || this.#stopped) return
    const { live, scheduler } = this.#running
    const onRead = (hasOperated: boolean): void => {
      // What another stack's operation did may change this one's plan.
      const mayReplan = (kind: string): boolean => hasOperated && (kind === 'start' || kind === 'start-delete')
      scheduler.unblock(({ kind }) => kind === 'finish-moves' || mayReplan(kind))
      scheduler.schedule()
    }
    if (relatedStacks(this.#context).length > 0)
      live.moves.refresh(this.#stopping.signal, onRead).catch((error: unknown) => this.#fail(error))
  }

  /** Nothing more is created from now on. No job starts until the desired state says that the stack is being deleted. */
  expectDeletion(): void {
    const { writer } = this.#context.state
    if (!writer.deleting) this.#running?.scheduler.interrupt()
    writer.expectDeletion()
  }

  /** These three are parts of `view`, which takes long to make for a large stack. */
  get outputs(): StackView['outputs'] {
    const { outputs, secrets } = this.#context.state
    return outputs && secrets.markOutputs(outputs.values)
  }

  get handledSignals(): StackView['handledSignals'] {
    return this.#durable.handledSignals
  }

  get released(): StackView['released'] {
    return this.#durable.released
  }

  /** An action that shows in the conditions is running. */
  get busy(): boolean {
    return this.#running?.scheduler.busy === true
  }

  view(): StackView {
    return this.#context.state.secrets.maskView(this.#unmaskedView())
  }

  /**
   * What to keep if the stack is stopped now and loaded again when it is needed. Undefined unless it has nothing to do
   * before `idleUntil`, and would lose nothing. `name` is as for `owned`.
   */
  rest(name: string, idleUntil: number): Rest | undefined {
    if (!this.#running) return undefined
    const { state } = this.#context
    const { live, scheduler } = this.#running
    const until = scheduler.idleUntil
    if (until === undefined || until <= idleUntil || this.#hasLooseEnds(this.#running)) return undefined
    const { stackId, serial } = state.record
    const { memory: resync, correctable } = live.resync
    return {
      until,
      memory: { stackId, serial, driftMode: live.desired.policy.drift.mode, resync, correctable },
      owned: this.owned(name, new Set(state.all().map(({ id }) => id))),
    }
  }

  /** Stops at the next safe point and stores what is known. Whoever loads the state next goes on from there. */
  async stop(): Promise<void> {
    await this.#halt('stopped')
    await this.#context.state.flush().catch(() => undefined)
  }

  #hasLooseEnds({ live, signalActions, eventSinks }: RunningStack): boolean {
    const { record, writer } = this.#context.state
    if (this.#stopped || this.#commits > 0 || writer.writeError !== undefined || writer.deleting) return true
    if (signalActions.running || eventSinks.running || live.desired.signals?.length) return true
    if (operationOf(record) || hasEnded(record) || this.#shownBefore) return true
    return relatedStacks(this.#context).length > 0
  }

  #unmaskedView(): StackView {
    return viewOf(this.#context, this.#durable, this.#running?.live, this.#running?.scheduler)
  }

  /** Gives whether the stack is new to this HeatStack. */
  #takeCharge({ deleting }: DesiredState<C>): boolean {
    const { state } = this.#context
    const isAbandoned = state.record.phase.kind === 'abandoned'
    const { owner, takeBack: from = isAbandoned && !deleting ? 'abandoned' : undefined } = this.#options
    if (from) {
      takeBack(this.#context, from === 'restored')
      this.#durable = { ...this.#durable, released: false, abandoned: false, takingBack: true, answers: new Map() }
    }
    if (state.fresh || state.record.owner !== owner) state.dispatch({ kind: 'owner-set', owner })
    return state.fresh || from === 'abandoned'
  }

  #begin(desired: DesiredState<C>): RunningStack {
    const context = this.#context
    const inherited = operationOf(context.state.record) !== undefined
    const live = {
      context,
      desired,
      inherited,
      revisions: new Revisions(context),
      resync: new Resync(context, this.#memory?.resync),
      moves: new UnfinishedMoves(context),
    }
    live.resync.correctable = this.#memory?.correctable ?? []
    const scheduler = new Scheduler(live, {
      acquireSlot: this.#options.acquireSlot,
      commit: () => this.#commit(),
      commitJob: () => this.#commitJob(),
      fail: (error) => this.#fail(error),
    })
    const host = { stopping: this.#stopping.signal, fail: (error: unknown): void => this.#fail(error) }
    const signalActions = new BackgroundLoop(live, signalWork(live), host)
    return { live, scheduler, signalActions, eventSinks: new BackgroundLoop(live, eventSinkWork(live), host) }
  }

  #deliver(signals: readonly Signal[]): void {
    const fresh = signals.filter(({ id }) => !this.#handledSignals.includes(id))
    this.#handledSignals = signals.map(({ id }) => id)
    if (fresh.length === 0) return
    const router = new SignalRouter(this.#context)
    for (const signal of fresh) router.deliver(signal)
    this.#context.notifier.notify()
  }

  async #halt(cause: 'stopped' | 'fenced'): Promise<void> {
    this.#stopped = true
    this.#stopping.abort()
    this.#context.state.writer.close()
    const { scheduler, signalActions, eventSinks } = this.#running ?? {}
    await Promise.all([scheduler?.stop(cause), signalActions?.running, eventSinks?.running])
  }

  #fail(error: unknown): void {
    if (this.#stopped) return
    void this.#halt('fenced')
    this.#options.onStop(this.#context.state.secrets.maskError(error))
  }

  async #commit(): Promise<void> {
    const { state, onChange } = this.#context
    // Once it is released, its state and its credentials go.
    if (state.record.eventSinks && hasEnded(state.record))
      await (this.#lastEvents ??= this.#running?.eventSinks.finish(LAST_EVENTS_MILLIS))
    // A stack that was deleted before it had any state needs none.
    const needless = !this.#durable.exists && this.#running?.live.desired.deleting === true && state.all().length === 0
    const durable = { ...durableOf(state.record, this.#handledSignals), exists: !needless }
    this.#commits++
    try {
      if (!needless) await state.flush()
    } finally {
      this.#commits--
    }
    this.#durable = durable
    onChange()
  }

  async #commitJob(): Promise<void> {
    const { state } = this.#context
    state.secrets.save(this.#unmaskedView())
    await this.#commit()
    if (!this.#durable.exists) return
    state.pruneRevisions()
    await state.flush()
  }
}
