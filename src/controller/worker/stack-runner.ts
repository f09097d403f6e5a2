import { getHeapStatistics } from 'node:v8'
import { STACK_FINALIZER } from '../../api/names.ts'
import { type DataKind, keyOf, type ObjectName, parseKey } from '../../kube/objects.ts'
import { inboxName } from '../../store/inbox-secret.ts'
import { segmentName } from '../../store/segment.ts'
import type { ControllerContext } from '../reconcile/context.ts'
import { storedOutputs } from '../reconcile/create-engine.ts'
import { storedOwned } from '../reconcile/object-owners.ts'
import { releaseOrphanedState } from '../reconcile/orphans.ts'
import { Reconciler, type ReconcilerListeners } from '../reconcile/reconciler.ts'
import { IdleStacks } from '../scheduling/idle-stacks.ts'
import { LoadQueue } from '../scheduling/load-queue.ts'
import type { ToWorker } from '../threads/messages.ts'
import type { ObjectStub, WatchedStack } from '../watch/watched-objects.ts'
import { WorkQueue } from '../watch/work-queue.ts'
import type { WorkerContext } from './context.ts'
import type { Send } from './forwarding.ts'

/** Counting the queue takes time in proportion to its length. */
const USAGE_DELAY_MILLIS = 100
const USAGE_INTERVAL_MILLIS = 10_000

/** Runs the stacks that the main thread gives to this worker, with one Reconciler for each. */
export class StackRunner {
  readonly #context: ControllerContext
  readonly #send: Send
  readonly #queue: WorkQueue
  readonly #loads = new LoadQueue((key) => this.#queue.add(key))
  readonly #idle: IdleStacks
  readonly #reconcilers = new Map<string, Reconciler>()
  /** The keys of the stacks that are to stop. The main thread sends no `run` for one until it has. */
  readonly #stopping = new Set<string>()
  readonly #possibleOrphans = new Set<string>()
  /** The keys of the new HeatStacks that have not had a turn yet. */
  readonly #arrived = new Set<string>()
  #usageDue = false
  #closing = false

  constructor(shared: WorkerContext, send: Send) {
    const running = (name: ObjectName): Reconciler | undefined => this.#reconcilers.get(keyOf(name))
    this.#context = {
      ...shared,
      outputsOf: async (name) => running(name)?.outputs ?? storedOutputs(shared, name),
      ownedBy: async (name, ids) => running(name)?.ownedObjects(ids) ?? storedOwned(shared, name, ids),
    }
    this.#send = send
    this.#queue = new WorkQueue(
      (key) => this.#work(key),
      (key, error) => {
        shared.metrics.reconcileFailed()
        shared.log.warn({ stack: key, error: String(error) }, 'reconcile failed; it will be retried')
      },
    )
    this.#idle = new IdleStacks(shared.unloadMillis, (key) => this.#closing || this.#queue.has(key))
    this.#queue.onDepthChange = (): void => this.#reportUsageSoon()
    setInterval(() => this.#reportUsageSoon(), USAGE_INTERVAL_MILLIS).unref()
  }

  receive(message: Exclude<ToWorker, { kind: 'close' }>): void {
    switch (message.kind) {
      case 'run':
        return this.#run(message.stack)
      case 'stop':
        this.#reconcilers.get(keyOf(message.name))?.notice(undefined)
        this.#stopping.add(keyOf(message.name))
        return this.#queue.add(keyOf(message.name))
      case 'check-orphan':
        this.#possibleOrphans.add(keyOf(message.name))
        return this.#queue.add(keyOf(message.name))
      case 'summary':
        this.#context.cache.summaries.set(message.name, message.summary)
        this.#tellGivers(message.name)
        return this.#context.references.notify('HeatStack', message.name)
      case 'listed':
        return this.#context.cache.listed.resolve(true)
      case 'data':
        return this.#onData(message.dataKind, message.name, message.stub)
    }
  }

  /** Operations that are running stop where they are. Whoever reads the state next resumes them. */
  async close(): Promise<void> {
    this.#closing = true
    const stopped = this.#queue.stop()
    for (const reconciler of this.#reconcilers.values()) reconciler.notice(undefined)
    await stopped
    const closed = [...this.#reconcilers.values()].map((reconciler) => reconciler.close())
    this.#context.cache.listed.resolve(false)
    await Promise.all(closed)
  }

  #run(stack: WatchedStack): void {
    const key = keyOf(stack.metadata)
    const reconciler = this.#reconcilers.get(key)
    if (!reconciler && !stack.metadata.finalizers?.includes(STACK_FINALIZER)) this.#arrived.add(key)
    if (reconciler) reconciler.notice(stack)
    else this.#reconcilers.set(key, new Reconciler(this.#context, stack, this.#listenersOf(key)))
    this.#possibleOrphans.delete(key)
    this.#queue.add(key)
  }

  #listenersOf(key: string): ReconcilerListeners {
    return { wake: () => this.#queue.add(key), onIdle: () => this.#loads.leave(key) }
  }

  #onData(kind: DataKind, name: ObjectName, now: ObjectStub | undefined): void {
    const { cache, references } = this.#context
    const before = cache.stubs[kind].get(name)
    cache.stubs[kind].set(name, now)
    references.notify(kind, name)
    const of = (now ?? before)?.of
    if (of?.role !== 'state') return
    const stack = { namespace: name.namespace, name: of.stack }
    const reconciler = this.#reconcilers.get(keyOf(stack))
    if (name.name === inboxName(stack).name) return reconciler?.noticeInbox(now === undefined)
    reconciler?.noticeState(before?.metadata.uid === now?.metadata.uid ? undefined : before?.metadata.uid)
    this.#tellGivers(stack)
    return references.notify('State', stack)
  }

  #tellGivers(taker: ObjectName): void {
    const { cache } = this.#context
    const named = cache.summaries.get(taker)?.takes.flatMap(({ stack }) => stack ?? []) ?? []
    const movedWith = cache.stubs.Secret.get(segmentName(taker, 0))?.movedWith ?? []
    for (const giver of cache.takers.set(taker, [...named, ...movedWith]))
      this.#reconcilers.get(keyOf(giver))?.noticeTaker()
  }

  async #work(key: string): Promise<number | undefined> {
    const name = parseKey(key)
    const { scheduler } = this.#context
    if (this.#mustWait(key)) return undefined
    await (this.#arrived.delete(key) ? scheduler.admit(name.namespace) : scheduler.take(name.namespace))
    if (this.#closing) return undefined
    const reconciler = this.#reconcilers.get(key)
    if (this.#stopping.has(key)) {
      await reconciler?.close()
      this.#loads.leave(key)
      this.#idle.delete(key)
      this.#reconcilers.delete(key)
      this.#stopping.delete(key)
      this.#send({ kind: 'stopped', name })
    } else if (reconciler) return this.#reconcile(key, reconciler)
    else if (this.#possibleOrphans.delete(key)) {
      await releaseOrphanedState(this.#context, name).catch((error: unknown) => {
        this.#possibleOrphans.add(key)
        throw error
      })
    }
    return undefined
  }

  /** If so, the LoadQueue adds the key again when its turn comes. */
  #mustWait(key: string): boolean {
    const reconciler = this.#reconcilers.get(key)
    const lane = reconciler?.lane
    if (!lane || this.#stopping.has(key) || this.#loads.enter(key, lane)) return false
    reconciler.wasQueued = true
    return true
  }

  /** A stack keeps a place in the LoadQueue while it is busy, or while a changed source that woke it settles. */
  async #reconcile(key: string, reconciler: Reconciler): Promise<number | undefined> {
    const isRoutine = reconciler.lane === 'routine' || this.#loads.isChanged(key)
    this.#idle.add(key, reconciler)
    try {
      return await reconciler.reconcile()
    } finally {
      if (isRoutine && (reconciler.isBusy || reconciler.isSettling)) this.#loads.stay(key)
      else if (!reconciler.isBusy) this.#loads.leave(key)
    }
  }

  #reportUsageSoon(): void {
    if (this.#usageDue) return
    this.#usageDue = true
    setTimeout(() => {
      this.#usageDue = false
      const { depth } = this.#queue
      const queue = { ...depth, running: depth.running + this.#loads.waiting }
      this.#send({ kind: 'usage', usage: { queue, heapBytes: getHeapStatistics().used_heap_size } })
    }, USAGE_DELAY_MILLIS)
  }
}
