import type { Logger } from 'pino'
import { z } from 'zod'
import type { CloudAccess, Connection, InputNotReady } from '../../engine/model/desired-state.ts'
import { Failure } from '../../engine/model/failure.ts'
import type { ObjectOwner } from '../../engine/model/object-owners.ts'
import { Fenced } from '../../engine/model/state-store.ts'
import type { Readiness } from '../../engine/model/stack-status.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { labelAbandoned, inheritState } from './abandoned-state.ts'
import { HEAT_STACKS, type HeatStack, policyOf, requestsOf, requestValue } from '../../api/heat-stack.ts'
import { STACK_FINALIZER } from '../../api/names.ts'
import { type Spec, specSchema } from '../../api/spec.ts'
import { backoff } from '../../runtime/backoff.ts'
import { systemRandom } from '../../runtime/system-clock.ts'
import { UidRequest } from './restored-state.ts'
import { deletionContext, isOrphaning } from './deletion-context.ts'
import { removeHiddenValues } from './hidden-values.ts'
import { isUninstalling } from '../../api/crd-state.ts'
import { setFinalizer } from '../../kube/finalizers.ts'
import { keyOf } from '../../kube/objects.ts'
import { OperationTimer } from '../metrics/operation-timer.ts'
import type { Listeners } from './create-engine.ts'
import type { ControllerContext } from './context.ts'
import { loadStack, type OwnStack, type LoadedStack } from './load-stack.ts'
import { SignalConsumer } from './signal-consumer.ts'
import { fetchIdOf, SourceWatcher } from './source-watcher.ts'
import { destroyState } from '../../store/destroy.ts'
import { segmentName } from '../../store/segment.ts'
import { EventRecorder } from '../status/event-recorder.ts'
import { Publisher } from '../status/publisher.ts'

const FIRST_RESTART_MILLIS = 200
const LONGEST_RESTART_MILLIS = 60_000
const READING: InputNotReady = { reason: 'SourceNotReady', message: 'A source has changed, and is being read' }

function retrying(error: unknown): Readiness {
  const message = error instanceof Error ? error.message : String(error)
  return { kind: 'working', reason: 'ProgressingWithRetry', message }
}

/** Feeds one HeatStack, by uid, to the engine, and publishes what the engine says. */
export class Reconciler {
  readonly uid: string
  readonly #dependencies: ControllerContext
  readonly #wake: () => void
  readonly #log: Logger
  readonly #recorder: EventRecorder
  readonly #publisher: Publisher
  readonly #inputs: SourceWatcher
  readonly #claim: UidRequest
  readonly #startOver: UidRequest
  readonly #operations: OperationTimer
  #object: HeatStack
  #session: LoadedStack | undefined
  #signalConsumer: SignalConsumer | undefined
  #outdated = false
  #restart = { count: 0, at: 0 }
  #guarded = false
  #deleteAllowed = false
  #finished = false
  #inherits = false
  /** Kubernetes may take its `orphan` finalizer off at any moment. */
  #orphaned: boolean

  constructor(dependencies: ControllerContext, object: HeatStack, wake: () => void) {
    const { namespace, name, uid } = object.metadata
    this.uid = uid
    this.#dependencies = dependencies
    this.#object = object
    this.#wake = wake
    this.#log = dependencies.log.child({ namespace, stack: name })
    this.#recorder = new EventRecorder(dependencies.client, this.#log, object.metadata)
    this.#publisher = new Publisher(dependencies, object, this.#recorder, wake)
    this.#inputs = new SourceWatcher(dependencies, { namespace, name }, wake)
    this.#claim = new UidRequest('claim', object)
    this.#startOver = new UidRequest('start-over', object)
    this.#orphaned = isOrphaning(object)
    this.#operations = new OperationTimer(dependencies.meter, this.#publisher.status)
  }

  get outputs(): TermDict | undefined {
    return this.#session?.stack?.view().outputs
  }

  holdings(ids: ReadonlySet<string>): ObjectOwner[] | undefined {
    return this.#session?.stack?.holdings(keyOf(this.#object.metadata), ids)
  }

  /** Called as soon as the watch tells, even in the middle of `reconcile`. */
  notice(object: HeatStack | undefined): void {
    const current = object?.metadata.uid === this.uid ? object : undefined
    this.#inputs.notice(current)
    this.#guarded = false
    if (!current) return
    const before = this.#object
    this.#object = current
    this.#publisher.notice(current)
    this.#claim.notice(current)
    this.#startOver.notice(current)
    this.#orphaned ||= isOrphaning(current)
    if (current.metadata.deletionTimestamp) this.#session?.stack?.expectDeletion()
    if (current.metadata.generation === before.metadata.generation) this.#hurryCancel(current, before)
  }

  /** One of the state's Secrets has changed; `goneUid` is set if it was deleted. */
  noticeState(goneUid: string | undefined): void {
    const session = this.#session
    if (session?.kind === 'own' && !(goneUid && session.store.hasSecret(goneUid))) return
    this.#outdated = true
    this.#wake()
  }

  noticeInbox(gone: boolean): void {
    this.#signalConsumer?.notice(gone)
  }

  /** Gives the time until it should run again, if it should. */
  async reconcile(): Promise<number | undefined> {
    const object = this.#object
    try {
      return await this.#reconcile(object)
    } catch (error) {
      const given = this.#session?.kind === 'own' ? this.#session.desired?.generation : undefined
      if (given !== object.metadata.generation) this.#pronounce(object, retrying(error))
      throw error
    }
  }

  async close(): Promise<void> {
    this.#inputs.close()
    await this.#endSession()
    await Promise.all([this.#publisher.close(), this.#recorder.flush()])
  }

  async #reconcile(object: HeatStack): Promise<number | undefined> {
    const deleting = object.metadata.deletionTimestamp !== undefined
    if (this.#finished || !(await this.#guard()) || (deleting && !(await this.#mayDelete(object)))) {
      await this.#endSession()
      return undefined
    }
    if (this.#outdated || this.#isAskedToTakeCharge(object)) await this.#endSession()
    if (performance.now() < this.#restart.at) return this.#restart.at - performance.now()
    const session = (this.#session ??= await this.#beginSession(object))
    const spec = specSchema.safeParse(object.spec)
    if (session.stack && !deleting) await this.#unlabel(object)
    if (deleting && this.#leavesNothingToDo(object, session, spec.data)) await this.#finish(object, session)
    else if (session.kind === 'abandoned' && spec.success && !spec.data.paused)
      return this.#succeed(object, spec.data, session)
    else if (session.kind !== 'own') this.#pronounce(object, session.readiness)
    else if (spec.success) return this.#feed(object, spec.data, session)
    else this.#pronounce(object, { kind: 'holding', reason: 'Invalid', message: z.prettifyError(spec.error) })
    return undefined
  }

  #isAskedToTakeCharge(object: HeatStack): boolean {
    const kind = this.#session?.kind
    if (kind === 'lost' && this.#startOver.isOpen(object)) return true
    return (kind === 'copy' || kind === 'lost' || kind === 'abandoned') && this.#claim.isOpen(object)
  }

  async #unlabel({ metadata }: HeatStack): Promise<void> {
    const { client, watches } = this.#dependencies
    if (watches.stubs.Secret.get(segmentName(metadata, 0))?.abandoned) await labelAbandoned(client, metadata, false)
  }

  async #succeed(
    object: HeatStack,
    spec: Spec,
    { left }: LoadedStack & { kind: 'abandoned' },
  ): Promise<number | undefined> {
    const succession = await inheritState(this.#dependencies, object.metadata, left, await this.#inputs.forLogin(spec))
    if (succession.kind === 'waiting') {
      this.#pronounce(object, succession.readiness)
      return succession.retryMillis
    }
    this.#inherits = true
    await this.#endSession()
    return 0
  }

  async #feed(object: HeatStack, spec: Spec, session: OwnStack): Promise<number | undefined> {
    const { generation = 0, deletionTimestamp } = object.metadata
    const deleting = deletionTimestamp !== undefined
    const { stack } = session
    const fetched = (): StackInput | undefined =>
      stack.fetchedInput(fetchIdOf(object.metadata), requestValue(object, 'retry'))
    const deletion = deleting
      ? await deletionContext(this.#dependencies.client, object, spec, this.#orphaned)
      : undefined
    const resolved = deleting
      ? await this.#inputs.forDeletion(spec, stack.savedCredentials)
      : await this.#inputs.current(object, spec, fetched)
    // A newer object is waiting, and its annotations may already have reached the engine.
    if (!resolved || this.#askedOf(object) !== this.#askedOf(this.#object)) return 0
    const cloud = resolved.cloud && this.#behindFinalizer(resolved.cloud)
    const asked = { policy: policyOf(spec), requests: requestsOf(object), signals: this.#signalConsumer?.feed.signals }
    session.desired = { ...resolved, ...asked, cloud, generation, deleting, deletion }
    stack.setDesired(session.desired)
    const outputs = deleting ? undefined : { to: spec.outputsTo }
    for (const request of [this.#claim, this.#startOver]) request.markUsed(object)
    this.#publisher.show({ stack: session, outputs })
    return deleting ? undefined : this.#inputs.nextMillis
  }

  #askedOf({ metadata }: HeatStack): string {
    return JSON.stringify([metadata.generation, metadata.deletionTimestamp, metadata.annotations])
  }

  /** A cancel does not wait for a slow download to end the current reconcile. The obstacle makes it cover that input. */
  #hurryCancel(object: HeatStack, before: HeatStack): void {
    const cancel = requestValue(object, 'cancel')
    const session = this.#session
    if (!cancel || cancel === requestValue(before, 'cancel') || session?.kind !== 'own' || !session.desired) return
    const { requests, deleting } = session.desired
    const awaited = !deleting &&
      this.#inputs.unsettled && { notReady: READING, generation: object.metadata.generation ?? 0 }
    session.desired = { ...session.desired, ...awaited, requests: new Map(requests).set('cancel', cancel) }
    session.stack.setDesired(session.desired)
  }

  #pronounce(object: HeatStack, readiness: Readiness): void {
    const verdict = { generation: object.metadata.generation ?? 0, readiness }
    const claim = this.#claim.answer(object)
    this.#publisher.show({ stack: this.#session?.stack, override: verdict, claim })
  }

  /** Puts our finalizer on the object. False if it is gone, or going without one. */
  async #guard(): Promise<boolean> {
    if (this.#guarded) return true
    const object = this.#object
    const finalizer = STACK_FINALIZER
    const stored = await setFinalizer(this.#dependencies.client, HEAT_STACKS, object, { finalizer, present: true })
    const guarded = stored?.metadata.finalizers?.includes(finalizer) === true
    this.#guarded = guarded && object === this.#object
    return guarded
  }

  /** The engine also calls the cloud on its own timers, perhaps just after `kubectl replace` stripped the finalizer. */
  #behindFinalizer(access: CloudAccess<Cloud>): CloudAccess<Cloud> {
    const connect = async (signal: AbortSignal): Promise<Connection<Cloud>> => {
      if (await this.#guard().catch(() => false)) return access.connect(signal)
      throw new Failure('Transport', "cannot put the operator's finalizer back on the HeatStack")
    }
    return { credentials: access.credentials, connect }
  }

  /** Deleting the CRD deletes every HeatStack, which must not delete every cloud resource. */
  async #mayDelete(object: HeatStack): Promise<boolean> {
    if (this.#deleteAllowed) return true
    this.#deleteAllowed = !(await isUninstalling(this.#dependencies.client, object.metadata))
    if (this.#deleteAllowed) return true
    await this.#endSession()
    this.#log.warn('the CRD is being deleted: the stack is abandoned and its state kept')
    await labelAbandoned(this.#dependencies.client, object.metadata, true)
    await this.#letGo(object)
    return false
  }

  #leavesNothingToDo(object: HeatStack, session: LoadedStack, spec: Spec | undefined): boolean {
    if (session.kind === 'own') return session.store.isEmpty || session.stack.view().released
    if (session.kind !== 'damaged' && session.kind !== 'unsupported') return true
    const abandons = spec?.deletionPolicy === 'Abandon' || spec?.dryRun === true || this.#orphaned
    return abandons || Boolean(requestValue(object, 'force-delete'))
  }

  /** After a crash anywhere in here, the next reconcile finds released state or none, and comes back here. */
  async #finish(object: HeatStack, session: LoadedStack): Promise<void> {
    await this.#endSession()
    // The stack's very first write may have been on its way.
    if (session.kind === 'own' && !this.#leavesNothingToDo(object, session, undefined)) return this.#wake()
    if (session.kind !== 'own') {
      this.#recorder.warn('Abandoned', `Nothing in the cloud is deleted (${session.readiness.reason}).`)
    }
    const view = session.kind === 'own' ? session.stack.view() : undefined
    if (view?.abandoned) this.#recorder.warn('Abandoned', view.stackStatusReason ?? '')
    await Promise.all([this.#orphaned || this.#publisher.removeOutputs(), this.#recorder.flush()])
    const forgotten = requestValue(object, 'forget') === this.uid && session.kind !== 'abandoned'
    const kept = view ? view.abandoned : session.kind !== 'damaged' && session.kind !== 'lost' && !forgotten
    await (kept
      ? labelAbandoned(this.#dependencies.client, object.metadata, true)
      : destroyState(this.#dependencies.client, object.metadata))
    if (view && !kept) await removeHiddenValues(this.#dependencies.client, object.metadata)
    await this.#letGo(object)
    this.#log.info('released')
  }

  async #letGo(object: HeatStack): Promise<void> {
    await setFinalizer(this.#dependencies.client, HEAT_STACKS, object, { finalizer: STACK_FINALIZER, present: false })
    this.#finished = true
  }

  async #beginSession(object: HeatStack): Promise<LoadedStack> {
    this.#outdated = false
    this.#signalConsumer?.close()
    const signalConsumer = new SignalConsumer(
      this.#dependencies.client,
      this.#log,
      object.metadata,
      () => this.#session,
    )
    this.#signalConsumer = signalConsumer
    const listeners: Listeners = {
      onChange: () => {
        this.#publisher.touch()
        signalConsumer.feed.stackChanged()
      },
      onEvent: (event, notable) => {
        this.#recorder.engineEvent(event, notable)
        this.#operations.notice(event)
      },
      onStop: (error) => this.#onEngineStop(error),
    }
    const custody = {
      status: this.#publisher.status,
      claimed: this.#claim.isOpen(object),
      startsOver: this.#startOver.isOpen(object),
      inherits: this.#inherits,
    }
    const session = await loadStack(this.#dependencies, object, custody, listeners, signalConsumer)
    if (session.kind === 'own') session.store.onWrite = (bytes): void => this.#dependencies.meter.stateWritten(bytes)
    return session
  }

  async #endSession(): Promise<void> {
    this.#signalConsumer?.close()
    const session = this.#session
    if (!session) return
    this.#session = undefined
    await Promise.all([this.#publisher.pause(), session.stack?.stop()])
  }

  #onEngineStop(error: unknown): void {
    const now = performance.now()
    const count = now - this.#restart.at > 2 * LONGEST_RESTART_MILLIS ? 0 : this.#restart.count
    this.#restart = {
      count: count + 1,
      at: now + backoff(count + 1, FIRST_RESTART_MILLIS, LONGEST_RESTART_MILLIS, systemRandom),
    }
    if (error instanceof Fenced) this.#log.warn({ error: error.message }, 'reading the state again')
    else this.#log.error({ err: error }, 'the engine stopped; reading the state again')
    this.#outdated = true
    this.#wake()
  }
}
