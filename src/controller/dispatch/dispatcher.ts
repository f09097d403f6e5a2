import type { Readiness } from '../../engine/model/stack-status.ts'
import type { KubeClient } from '../../kube/client.ts'
import { type DataKind, keyOf, type ObjectName, parseKey } from '../../kube/objects.ts'
import type { Lease } from '../lease/lease.ts'
import type { Workload } from '../metrics/metrics.ts'
import type { ToWorker, WorkerKind } from '../threads/messages.ts'
import { type ObjectStub, onlySummary, unpack, type WatchedStack } from '../watch/watched-objects.ts'
import { Watches } from '../watch/watches.ts'
import { type Depth, WorkQueue } from '../watch/work-queue.ts'
import { CrashBackoff, type Wait, wasInterrupted } from './crash-backoff.ts'
import { isLarge } from './large-stacks.ts'
import { overCap } from './stack-cap.ts'
import { writeWaitingStatus } from './waiting-status.ts'
import { WorkerPool } from './worker-pool.ts'
import type { WorkerThread, WorkerThreadOptions } from './worker-thread.ts'

/** Keeps a worker that cannot even start from being started in a tight loop. */
const RESTART_MILLIS = 1000

const AWAITING_ISOLATION: Readiness = {
  kind: 'working',
  reason: 'ProgressingWithRetry',
  message:
    'A worker thread died while it ran this stack, perhaps for lack of memory. The stack is tried again in a worker ' +
    'of its own, as soon as another stack has left that worker.',
}

export interface DispatcherOptions extends Pick<WorkerThreadOptions, 'flags' | 'config' | 'log' | 'metrics'> {
  readonly client: KubeClient
  readonly lease: Lease | undefined
}

/** The worker that runs a stack. */
interface Placement {
  readonly uid: string
  readonly worker: WorkerThread
}

/**
 * Watches the cluster on the main thread, gives each stack to a worker, and passes on what the watches see. A stack
 * moves only once its old worker has stopped it and stored its state, or has died.
 */
export class Dispatcher {
  readonly #options: DispatcherOptions
  readonly #watches: Watches
  readonly #pool: WorkerPool
  readonly #crashes: CrashBackoff
  readonly #queue: WorkQueue
  readonly #placements = new Map<string, Placement>()
  /** By key, the uid of a stack that has proved heavy. It stays so until the process ends, so it moves only once. */
  readonly #heavy = new Map<string, string>()
  /** The keys of the stacks that no worker may run yet. */
  readonly #waiting = new Set<string>()
  /** Stacks in namespaces that are not listed yet, where a dependency that is not there may only be late. */
  readonly #early = new Map<string, ObjectName>()
  #started = false
  #stopped = false

  constructor(options: DispatcherOptions) {
    const { client, log, flags, lease, metrics } = options
    this.#options = options
    this.#watches = new Watches({
      client,
      log,
      namespaces: flags.namespace,
      selector: flags.selector,
      onStack: (name): void => this.#onStack(name),
      onSummary: (name, now): void => this.#pool.broadcast({ kind: 'summary', name, summary: now && onlySummary(now) }),
      onStub: (kind, name, now, before): void => this.#onStub(kind, name, now, before),
      onListed: (): void => this.#wakeEarly(),
    })
    this.#pool = new WorkerPool({
      ...options,
      leaseDeadline: lease?.deadline.memory,
      snapshot: (): Iterable<ToWorker> => this.#snapshot(),
      onHeavyStack: (name): void => this.#onHeavyStack(name),
      onDeath: (worker, error): void => this.#onWorkerDeath(worker, error),
    })
    this.#crashes = new CrashBackoff({
      client,
      log,
      latest: (name) => this.#watches.stacks.get(name),
      onSurvived: (name): void => this.#wake(name),
    })
    this.#queue = new WorkQueue(
      (key) => this.#dispatch(key),
      (key, error) => {
        metrics.reconcileFailed()
        log.warn({ stack: key, error: String(error) }, 'reconcile failed; it will be retried')
      },
    )
    if (lease) lease.onEarlierLeadersChange = (): void => this.#wakeAll()
  }

  get workload(): Workload {
    const { stacks, summaries, stubs, failingNamespaces } = this.#watches
    const usages = this.#pool.workers.map(({ usage }) => usage)
    const depths = [this.#queue.depth, ...usages.map(({ queue }) => queue)]
    const total = (state: keyof Depth): number => depths.reduce((sum, depth) => sum + depth[state], 0)
    return {
      stacks: stacks.list().filter((stack) => this.#isOurs(stack)),
      queue: { running: total('running'), retrying: total('retrying'), scheduled: total('scheduled') },
      workerHeapBytes: usages.reduce((sum, { heapBytes }) => sum + heapBytes, 0),
      failingNamespaces,
      unmatchedStacks: summaries.list().filter(({ metadata }) => this.#options.lease?.hasLeader(metadata) === false)
        .length,
      abandonedStacks: stubs.Secret.list().filter(({ abandoned }) => abandoned).length,
    }
  }

  /** Resolves once the cluster has been read and work has begun, or the signal is aborted. */
  async start(signal: AbortSignal): Promise<void> {
    await Promise.all([this.#pool.start('light').untilReady(), this.#watches.start(signal)])
    if (signal.aborted) return
    this.#started = true
    this.#wakeEarly()
  }

  /** Operations that are running stop where they are. Whoever reads the state next resumes them. */
  async stop(): Promise<void> {
    this.#stopped = true
    await Promise.all([this.#queue.stop(), this.#pool.close()])
    await this.#crashes.endAll()
  }

  get #isListed(): boolean {
    return this.#started && this.#watches.hasCaughtUp
  }

  #isOurs({ metadata }: WatchedStack): boolean {
    return !this.#options.lease?.isLeftToAnother(metadata)
  }

  /** Undefined unless this process is to run it. */
  #latest(name: ObjectName): WatchedStack | undefined {
    const object = this.#watches.stacks.get(name)
    return object && this.#isOurs(object) ? object : undefined
  }

  #wake(name: ObjectName): void {
    if (this.#mayDispatch(name)) this.#queue.add(keyOf(name))
    else this.#early.set(keyOf(name), name)
  }

  #mayDispatch(name: ObjectName): boolean {
    if (this.#started) return this.#watches.isListed(name.namespace)
    if (!this.#watches.isListedAhead(name.namespace)) return false
    return this.#watches.stacks.get(name)?.hasWork === true || this.#placements.has(keyOf(name))
  }

  #wakeAll(): void {
    for (const { metadata } of this.#watches.stacks.list()) this.#wake(metadata)
  }

  #wakeEarly(): void {
    if (this.#isListed) this.#pool.broadcast({ kind: 'listed' })
    const names = [...this.#early.values()].filter((name) => this.#mayDispatch(name))
    for (const name of names) this.#early.delete(keyOf(name))
    const hasWork = (name: ObjectName): number => Number(this.#watches.stacks.get(name)?.hasWork === true)
    // State that was listed before its HeatStack looked like an orphan, and most of it may be other shards'.
    const own = names.filter((name) => !this.#isOfOtherShard(name))
    for (const name of own.toSorted((a, b) => hasWork(b) - hasWork(a))) this.#wake(name)
  }

  #isOfOtherShard(name: ObjectName): boolean {
    const { stacks, summaries } = this.#watches
    return !stacks.get(name) && summaries.get(name) !== undefined && !this.#placements.has(keyOf(name))
  }

  #wakeWaiting(namespace?: string): void {
    for (const key of this.#waiting)
      if (namespace === undefined || key.startsWith(`${namespace}/`)) this.#queue.add(key)
  }

  #onStack(name: ObjectName): void {
    this.#wake(name)
    if (!this.#watches.stacks.get(name)) this.#wakeWaiting(name.namespace)
  }

  #onStub(dataKind: DataKind, name: ObjectName, now: ObjectStub | undefined, before: ObjectStub | undefined): void {
    this.#pool.broadcast({ kind: 'data', dataKind, name, stub: now?.of && now })
    if (now) this.#checkStateSecret(now, before)
  }

  #checkStateSecret({ of, metadata, abandoned }: ObjectStub, before: ObjectStub | undefined): void {
    if (of?.role !== 'state') return
    const stack = { namespace: metadata.namespace, name: of.stack }
    const deleted = metadata.deletionTimestamp && !before?.metadata.deletionTimestamp
    // The label must be there exactly while the HeatStack is not.
    const mislabelled = abandoned === (this.#watches.summaries.get(stack) !== undefined)
    if (deleted || mislabelled) this.#wake(stack)
  }

  *#snapshot(): Iterable<ToWorker> {
    const { summaries, stubs } = this.#watches
    for (const summary of summaries.list().map(onlySummary)) yield { kind: 'summary', name: summary.metadata, summary }
    for (const dataKind of ['ConfigMap', 'Secret'] as const) {
      for (const stub of stubs[dataKind].list())
        if (stub.of) yield { kind: 'data', dataKind, name: stub.metadata, stub }
    }
    if (this.#isListed) yield { kind: 'listed' }
  }

  #onHeavyStack(name: ObjectName): void {
    const placement = this.#placements.get(keyOf(name))
    if (placement) this.#heavy.set(keyOf(name), placement.uid)
    this.#wake(name)
  }

  #onWorkerDeath(worker: WorkerThread, error: unknown): void {
    const keys = this.#keysOn(worker)
    const suspectKey = keys.find((key) => key === worker.activeStack.key) ?? keys[0]
    const suspect = suspectKey === undefined ? undefined : this.#latest(parseKey(suspectKey))
    const { namespace, name } = suspect?.metadata ?? {}
    this.#options.log.error({ worker: worker.kind, namespace, stack: name, err: error }, 'a worker thread died')
    for (const key of keys) this.#placements.delete(key)
    if (suspect) void this.#crashes.killedWorker(suspect)
    setTimeout(() => {
      for (const key of keys) this.#wake(parseKey(key))
      this.#wakeWaiting()
      for (const stub of this.#watches.stubs.Secret.list()) this.#checkStateSecret(stub, undefined)
    }, RESTART_MILLIS).unref()
  }

  #keysOn(worker: WorkerThread): string[] {
    return [...this.#placements].flatMap(([key, placement]) => (placement.worker === worker ? key : []))
  }

  /** Gives the time until it should run again, if it should. */
  async #dispatch(key: string): Promise<number | undefined> {
    const name = parseKey(key)
    const object = this.#latest(name)
    const placement = this.#placements.get(key)
    this.#waiting.delete(key)
    if (placement && object?.metadata.uid === placement.uid && this.#workerKindFor(object) === placement.worker.kind) {
      placement.worker.send({ kind: 'run', stack: object })
      return undefined
    }
    if (placement) await this.#withdraw(name, placement)
    const latest = this.#latest(name)
    if (!latest || (placement && placement.uid !== latest.metadata.uid)) await this.#crashes.forget(name)
    if (latest) return this.#place(latest, placement?.uid === latest.metadata.uid)
    this.#heavy.delete(key)
    if (!this.#stopped) this.#pool.acquire('light').send({ kind: 'check-orphan', name })
    return undefined
  }

  #workerKindFor(object: WatchedStack): WorkerKind {
    const { metadata } = object
    const suspected = this.#crashes.isSuspected(object)
    const hasSecret = (name: ObjectName): boolean => this.#watches.stubs.Secret.get(name) !== undefined
    if (suspected || isLarge(object, hasSecret)) this.#heavy.set(keyOf(metadata), metadata.uid)
    if (suspected) return 'isolated'
    return this.#heavy.get(keyOf(metadata)) === metadata.uid ? 'heavy' : 'light'
  }

  async #withdraw(name: ObjectName, { worker }: Placement): Promise<void> {
    await worker.stop(name)
    this.#placements.delete(keyOf(name))
    if (worker.kind !== 'light' && this.#keysOn(worker).length === 0) this.#pool.release(worker)
    if (worker.kind === 'isolated') this.#wakeWaiting()
  }

  /** Gives a stack that no worker runs to one, or says in its status why not. `moving` is for one that was just stopped. */
  async #place(object: WatchedStack, moving: boolean): Promise<number | undefined> {
    const { namespace, name, uid } = object.metadata
    const key = keyOf(object.metadata)
    const kind = this.#workerKindFor(object)
    const wait = this.#reasonToWait(object, kind)
    if (wait) {
      this.#waiting.add(key)
      await writeWaitingStatus(this.#options.client, unpack(object), wait.readiness)
      return wait.millis
    }
    if (kind === 'heavy' && this.#isIsolating()) return void this.#waiting.add(key)
    // Merely loading a large stack may take the process past its memory limit.
    if (kind === 'isolated' || (!moving && (kind === 'heavy' || wasInterrupted(object))))
      await this.#crashes.begin(object)
    const latest = this.#latest(object.metadata)
    if (this.#stopped) return undefined
    if (latest?.metadata.uid !== uid || (kind !== 'light' && this.#isIsolating())) return 0
    if (kind === 'isolated') await this.#replaceHeavyWorker()
    if (this.#stopped) return undefined
    if (kind !== 'light') this.#options.log.info({ namespace, stack: name }, `running the stack on the ${kind} worker`)
    const worker = this.#pool.acquire(kind)
    this.#placements.set(key, { uid, worker })
    worker.send({ kind: 'run', stack: latest })
    return undefined
  }

  /** The heavy and the isolated worker may each need half of the memory, so heavy stacks wait while one is isolated. */
  async #replaceHeavyWorker(): Promise<void> {
    this.#pool.start('isolated')
    const heavy = await this.#pool.end('heavy')
    for (const key of heavy ? this.#keysOn(heavy) : []) {
      this.#placements.delete(key)
      this.#wake(parseKey(key))
    }
  }

  #reasonToWait(object: WatchedStack, kind: WorkerKind): Wait | undefined {
    const { maxStacksPerNamespace } = this.#options.flags
    const capped = overCap(object, this.#watches.stacks.list(object.metadata.namespace), maxStacksPerNamespace)
    if (capped) return { readiness: capped }
    const queued = kind === 'isolated' && this.#isIsolating()
    return this.#crashes.wait(object) ?? (queued ? { readiness: AWAITING_ISOLATION } : undefined)
  }

  #isIsolating(): boolean {
    return this.#pool.workers.some(({ kind }) => kind === 'isolated')
  }
}
