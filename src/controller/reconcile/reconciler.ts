import { isDeepStrictEqual } from 'node:util'
import type { Logger } from 'pino'
import { z } from 'zod'
import { type HeatStack, policyOf, requestsOf, requestValue, statusOf } from '../../api/heat-stack.ts'
import { type Spec, specSchema } from '../../api/spec.ts'
import type { InputNotReady } from '../../engine/model/desired-state.ts'
import type { ObjectOwner } from '../../engine/model/object-owners.ts'
import type { Readiness } from '../../engine/model/stack-status.ts'
import type { TermDict } from '../../hot/value/value.ts'
import { keyOf } from '../../kube/objects.ts'
import { segmentName } from '../../store/segment.ts'
import { OperationTimer } from '../metrics/operation-timer.ts'
import { StateRenewal } from '../renewal/state-renewal.ts'
import type { Lane } from '../scheduling/load-queue.ts'
import { EventRecorder } from '../status/event-recorder.ts'
import { Publisher } from '../status/publisher.ts'
import { unpack, type WatchedStack } from '../watch/watched-objects.ts'
import { inheritState, labelAbandoned } from './abandoned-state.ts'
import type { ControllerContext } from './context.ts'
import { HeavyStackDetector } from './heavy-stack-detector.ts'
import type { LoadedStack, OwnStack } from './load-stack.ts'
import { RestingStack, shortestRestUntil } from './resting-stack.ts'
import { UidRequest } from './restored-state.ts'
import type { Fetched } from './source-reader.ts'
import { SourceWatcher } from './source-watcher.ts'
import { StackDeletion } from './stack-deletion.ts'
import { StackFinalizer } from './stack-finalizer.ts'
import { StackLoader } from './stack-loader.ts'

const READING: InputNotReady = { reason: 'SourceNotReady', message: 'A source has changed, and is being read' }
/** A status costs the API server more than any other request, so a burst of new stacks writes one each if it can. */
const QUEUED_FIRST_STATUS_MILLIS = 10_000

export interface ReconcilerListeners {
  /** `reconcile` is to be called. */
  readonly wake: () => void
  /** The engine has ended what it was busy with. */
  readonly onIdle: () => void
}

function retrying(error: unknown): Readiness {
  const message = error instanceof Error ? error.message : String(error)
  return { kind: 'working', reason: 'ProgressingWithRetry', message }
}

/** Changes with anything that a user can ask of a stack. */
function requestVersionOf({ metadata }: HeatStack): string {
  return JSON.stringify([metadata.generation, metadata.deletionTimestamp, metadata.annotations])
}

/**
 * Turns one HeatStack, by uid, into the engine's desired state, and publishes what the engine says. It is small until its
 * first `reconcile`, and again after `rest`.
 */
export class Reconciler {
  activeAt = 0
  /** It has had to wait for its turn to be loaded. */
  wasQueued = false
  readonly #context: ControllerContext
  readonly #wake: () => void
  readonly #log: Logger
  readonly #recorder: EventRecorder
  readonly #sources: SourceWatcher
  readonly #finalizer: StackFinalizer
  readonly #loader: StackLoader
  readonly #deletion: StackDeletion
  readonly #renewal: StateRenewal
  readonly #claim: UidRequest
  readonly #startOver: UidRequest
  /** Only on the light worker. */
  readonly #detector: HeavyStackDetector | undefined
  #watched: WatchedStack
  /** These three are made when they are needed. */
  #unpacked: HeatStack | undefined
  #openPublisher: Publisher | undefined
  #operations: OperationTimer | undefined
  /** It has not been reconciled since it was made, or since `rest`. */
  #isUnloaded = true
  /** A signal or another stack is waiting for it to be loaded. */
  #isAwaited: boolean
  /** From `rest` until an engine has taken over again. */
  #resting: RestingStack | undefined
  #engineStopped: Promise<unknown> | undefined
  #wasBusy = false
  /** Abandoned state under its name has been found to be in its cloud. */
  #inherits = false

  constructor(context: ControllerContext, object: WatchedStack, { wake, onIdle }: ReconcilerListeners) {
    const { client, cache, limits, onHeavyStack } = context
    const { namespace, name } = object.metadata
    this.#context = context
    this.#watched = object
    this.#isAwaited = cache.takers.of(object.metadata).length > 0
    this.#wake = wake
    this.#log = context.log.child({ namespace, stack: name })
    this.#recorder = new EventRecorder(client, this.#log, object.metadata)
    this.#sources = new SourceWatcher(context, object, wake)
    this.#finalizer = new StackFinalizer(client, () => this.#watched)
    this.#claim = new UidRequest('claim', object)
    this.#startOver = new UidRequest('start-over', object)
    this.#deletion = new StackDeletion(context, this.#recorder, () => this.#publisher, wake)
    this.#deletion.notice(object)
    this.#renewal = new StateRenewal(context, object.metadata, this.#recorder, wake)
    this.#detector = onHeavyStack && new HeavyStackDetector(limits, () => onHeavyStack({ namespace, name }))
    this.#loader = new StackLoader(context, this.#log, {
      onChange: (): void => {
        this.activeAt = performance.now()
        this.#openPublisher?.touch()
        if (this.#wasBusy && !this.isBusy) onIdle()
        this.#wasBusy = this.isBusy
      },
      onEvent: (event, notable): void => {
        this.#recorder.engineEvent(event, notable)
        this.#operations?.notice(event)
        this.#detector?.notice(event)
      },
      onOutdated: wake,
    })
  }

  get isBusy(): boolean {
    return this.#loader.loaded?.stack?.busy === true
  }

  /** The engine has input, and other input may soon replace it. */
  get isSettling(): boolean {
    const { loaded } = this.#loader
    return loaded?.kind === 'own' && loaded.desired?.deleting === false && this.#sources.unsettled
  }

  /** Where it must wait before its next `reconcile`, if it must. */
  get lane(): Lane | undefined {
    if (!this.#isUnloaded || this.#isAwaited) return undefined
    return this.#watched.hasWork ? 'work' : 'routine'
  }

  get outputs(): TermDict | undefined {
    return this.#loader.loaded?.stack?.outputs
  }

  ownedObjects(ids: ReadonlySet<string>): ObjectOwner[] | undefined {
    return this.#loader.loaded?.stack?.owned(keyOf(this.#watched.metadata), ids) ?? this.#resting?.owned(ids)
  }

  /** Called as soon as the watch tells, even in the middle of `reconcile`. Undefined says that `close` will follow. */
  notice(object: WatchedStack | undefined): void {
    this.#sources.notice(object)
    if (!object) return
    const before = this.#watched
    this.#watched = object
    this.#unpacked = undefined
    this.#openPublisher?.notice(this.#object)
    for (const part of [this.#claim, this.#startOver, this.#deletion]) part.notice(object)
    if (object.metadata.deletionTimestamp) this.#loader.loaded?.stack?.expectDeletion()
    if (object.metadata.generation === before.metadata.generation) this.#forwardCancel(object, before)
  }

  noticeState(goneUid: string | undefined): void {
    // Any other change is most likely its own last write, which the watch shows late.
    if (goneUid || !this.#isUnloaded) this.#loader.noticeState(goneUid)
  }

  /** A stack that takes resources from this one has changed. */
  noticeTaker(): void {
    this.#loadAtOnce()
    this.#loader.noticeOtherStack()
  }

  noticeInbox(gone: boolean): void {
    this.#loadAtOnce()
    this.#loader.noticeInbox(gone)
  }

  /** Gives the time until it should run again, if it should. */
  async reconcile(): Promise<number | undefined> {
    this.#isUnloaded = false
    this.#isAwaited = false
    await this.#engineStopped
    const object = this.#object
    try {
      return await this.#reconcile(object)
    } catch (error) {
      const { loaded } = this.#loader
      const given = (loaded?.kind === 'own' ? loaded.desired?.generation : undefined) ?? this.#resting?.generation
      if (given !== object.metadata.generation) this.#showReadiness(object, retrying(error))
      throw error
    } finally {
      this.activeAt = performance.now()
    }
  }

  /** Unloads the stack, unless it has something to do or to publish. Never call it during `reconcile`. */
  rest(): boolean {
    const { loaded, isIdle } = this.#loader
    const publisher = this.#openPublisher
    const { metadata } = this.#watched
    if (loaded?.kind !== 'own' || !isIdle || !publisher?.isIdle || this.#sources.unsettled) return false
    if (!loaded.desired || loaded.desired.generation !== metadata.generation) return false
    const rest = loaded.stack.rest(keyOf(metadata), shortestRestUntil(this.#context))
    // The next publisher starts from what the watch has shown.
    if (!rest || !isDeepStrictEqual(publisher.status, statusOf(this.#object))) return false
    const outputsTo = specSchema.safeParse(this.#object.spec).data?.outputsTo
    this.#resting = new RestingStack(this.#context, metadata, rest, outputsTo, this.#wake)
    this.#engineStopped = Promise.all([publisher.close(), this.#loader.unload()])
    this.#openPublisher = undefined
    this.#unpacked = undefined
    this.#isUnloaded = true
    this.wasQueued = false
    this.#log.debug('unloaded the idle stack')
    return true
  }

  /** The orderly stop. Once it resolves, another worker or process may load the stack. */
  async close(): Promise<void> {
    this.#sources.close()
    this.#renewal.close()
    this.#deletion.close()
    this.#endRest()
    await Promise.all([this.#engineStopped, this.#unload()])
    await Promise.all([this.#openPublisher?.close(), this.#recorder.flush()])
  }

  get #object(): HeatStack {
    return (this.#unpacked ??= unpack(this.#watched))
  }

  get #publisher(): Publisher {
    return (this.#openPublisher ??= new Publisher(this.#context, this.#object, this.#recorder, this.#wake))
  }

  #loadAtOnce(): void {
    if (!this.#isUnloaded) return
    this.#isAwaited = true
    this.#wake()
  }

  #endRest(): void {
    this.#resting?.close()
    this.#resting = undefined
  }

  async #reconcile(object: HeatStack): Promise<number | undefined> {
    const deleting = object.metadata.deletionTimestamp !== undefined
    if (!(await this.#finalizer.ensure())) return this.#unload()
    if (deleting && !(await this.#deletion.isAllowed(object))) return this.#abandonForUninstall(object)
    const isBusy = deleting || this.#publisher.status.stackStatus?.endsWith('_IN_PROGRESS') === true
    const isOwn = this.#loader.loaded?.kind === 'own' || this.#resting !== undefined
    await this.#renewal.run(!isBusy && isOwn, () => this.#unload())
    if (this.#loader.isOutdated || this.#isAskedToTakeOver(object)) await this.#unload()
    const { millisUntilReload } = this.#loader
    if (millisUntilReload > 0) return millisUntilReload
    const loaded = this.#loader.loaded ?? (await this.#load(object))
    const spec = specSchema.safeParse(object.spec)
    if (loaded.kind !== 'own') this.#endRest()
    if (loaded.stack && !deleting) await this.#removeAbandonedLabel(object)
    if (deleting && this.#deletion.isDoneInCloud(object, loaded, spec.data)) await this.#finishDeletion(object, loaded)
    else if (loaded.kind === 'abandoned' && spec.success && !spec.data.paused)
      return this.#inherit(object, spec.data, loaded)
    else if (loaded.kind !== 'own') this.#showReadiness(object, loaded.readiness)
    else if (spec.success) return this.#setDesired(object, spec.data, loaded)
    else this.#showReadiness(object, { kind: 'stalled', reason: 'Invalid', message: z.prettifyError(spec.error) })
    return undefined
  }

  #load(object: HeatStack): Promise<LoadedStack> {
    this.#operations ??= new OperationTimer(this.#context.metrics, this.#publisher.status)
    return this.#loader.load(object, {
      status: this.#publisher.status,
      claimed: this.#claim.isOpen(object),
      startsOver: this.#startOver.isOpen(object),
      inherits: this.#inherits,
      memory: this.#resting?.memory,
    })
  }

  async #unload(): Promise<undefined> {
    await Promise.all([this.#loader.loaded && this.#publisher.pause(), this.#loader.unload()])
  }

  #isAskedToTakeOver(object: HeatStack): boolean {
    const kind = this.#loader.loaded?.kind
    if (kind === 'lost' && this.#startOver.isOpen(object)) return true
    return (kind === 'copy' || kind === 'lost' || kind === 'abandoned') && this.#claim.isOpen(object)
  }

  async #removeAbandonedLabel({ metadata }: HeatStack): Promise<void> {
    const { client, cache } = this.#context
    if (cache.stubs.Secret.get(segmentName(metadata, 0))?.abandoned) await labelAbandoned(client, metadata, false)
  }

  async #inherit(
    object: HeatStack,
    spec: Spec,
    { abandonedStack }: LoadedStack & { kind: 'abandoned' },
  ): Promise<number | undefined> {
    const inheritance = await inheritState(
      this.#context,
      object.metadata,
      abandonedStack,
      await this.#sources.forLogin(spec),
    )
    if (inheritance.kind === 'waiting') {
      this.#showReadiness(object, inheritance.readiness)
      return inheritance.retryMillis
    }
    this.#inherits = true
    await this.#unload()
    return 0
  }

  async #setDesired(object: HeatStack, spec: Spec, loaded: OwnStack): Promise<number | undefined> {
    const { generation = 0, deletionTimestamp } = object.metadata
    const deleting = deletionTimestamp !== undefined
    const { stack } = loaded
    const fetched: Fetched = () => stack.fetchedInput(requestsOf(object))
    const deletion = deleting ? await this.#deletion.contextFor(object, spec) : undefined
    const resolved = deleting
      ? await this.#sources.forDeletion(spec, stack.savedCredentials)
      : await this.#sources.current(object, spec, fetched)
    // A newer object is waiting, and its annotations may already have reached the engine.
    if (!resolved || requestVersionOf(object) !== requestVersionOf(this.#watched)) return 0
    this.#context.activeStack.set(object.metadata)
    if (resolved.input && this.#detector?.admits(resolved.input, this.#isReadyAt(generation)) === false)
      return undefined
    const cloud = resolved.cloud && this.#finalizer.ensureBeforeConnecting(resolved.cloud)
    const asked = {
      policy: policyOf(spec),
      tags: spec.tags,
      requests: requestsOf(object),
      signals: this.#loader.signals,
    }
    loaded.desired = { ...resolved, ...asked, cloud, generation, deleting, deletion }
    stack.setDesired(loaded.desired)
    this.#endRest()
    for (const request of [this.#claim, this.#startOver]) request.markUsed(object)
    const firstMillis = this.wasQueued ? QUEUED_FIRST_STATUS_MILLIS : undefined
    this.#publisher.show({ stack, firstMillis, outputs: deleting ? undefined : { to: spec.outputsTo } })
    return deleting ? undefined : this.#sources.nextMillis
  }

  #isReadyAt(generation: number): boolean {
    const { observedGeneration, conditions = [] } = this.#publisher.status
    return observedGeneration === generation && conditions.some(({ reason }) => reason === 'Succeeded')
  }

  /** A cancel does not wait for a slow download to end the current reconcile. `notReady` makes it cover that input too. */
  #forwardCancel(object: HeatStack, before: HeatStack): void {
    const cancel = requestValue(object, 'cancel')
    const { loaded } = this.#loader
    if (!cancel || cancel === requestValue(before, 'cancel') || loaded?.kind !== 'own' || !loaded.desired) return
    const { requests, deleting } = loaded.desired
    const awaited = !deleting &&
      this.#sources.unsettled && { notReady: READING, generation: object.metadata.generation ?? 0 }
    loaded.desired = { ...loaded.desired, ...awaited, requests: new Map(requests).set('cancel', cancel) }
    loaded.stack.setDesired(loaded.desired)
  }

  /** Sets the conditions in place of the engine, which has not been given this generation. */
  #showReadiness(object: HeatStack, readiness: Readiness): void {
    const override = { generation: object.metadata.generation ?? 0, readiness }
    this.#publisher.show({ stack: this.#loader.loaded?.stack, override, claim: this.#claim.answer(object) })
  }

  async #abandonForUninstall(object: HeatStack): Promise<undefined> {
    await this.#unload()
    this.#log.warn('the CRD is being deleted: the stack is abandoned and its state kept')
    await labelAbandoned(this.#context.client, object.metadata, true)
    await this.#finalizer.remove(object)
  }

  async #finishDeletion(object: HeatStack, loaded: LoadedStack): Promise<void> {
    await this.#unload()
    // The stack's very first write may have been on its way.
    if (loaded.kind === 'own' && !this.#deletion.isDoneInCloud(object, loaded, undefined)) return this.#wake()
    await this.#deletion.cleanUp(object, loaded)
    await this.#finalizer.remove(object)
    this.#log.info('released')
  }
}
