import type { ObjectOwner } from '../../engine/model/object-owners.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { OverflowWorker } from './worker-thread.ts'
import { CrashBackoff, wasInterrupted } from './crash-backoff.ts'
import { WaitingStack } from './waiting-status.ts'
import type { Lease } from '../lease/lease.ts'
import { storedOwned } from '../reconcile/object-owners.ts'
import { keyOf, type ObjectName } from '../../kube/objects.ts'
import type { Workload } from '../metrics/metrics.ts'
import { storedOutputs } from '../reconcile/create-engine.ts'
import { releaseOrphanedState } from '../reconcile/orphans.ts'
import { Reconciler } from '../reconcile/reconciler.ts'
import type { ControllerContext } from '../reconcile/context.ts'
import { inboxName } from '../../store/inbox-secret.ts'
import { References } from '../watch/references.ts'
import { overCap } from './stack-cap.ts'
import { type ObjectStub, type WatchedStack, Watches } from '../watch/watches.ts'
import { WorkQueue } from '../watch/work-queue.ts'

export interface OperatorOptions extends Omit<ControllerContext, 'watches' | 'references' | 'outputsOf' | 'ownedBy'> {
  /** Empty for all. */
  readonly namespaces: readonly string[]
  readonly selector: string | undefined
  /** For each namespace. */
  readonly maxStacks: number
  readonly lease?: Lease
  /** Takes over the stacks that prove costly. */
  readonly overflow?: OverflowWorker
  /** The uids of the stacks to run, where another Operator has the rest. */
  readonly only?: ReadonlySet<string>
}

/** Turns what the watches see into work for one Reconciler a stack. */
export class Operator {
  readonly #dependencies: ControllerContext
  readonly #reconcilers = new Map<string, Reconciler>()
  readonly #held = new Map<string, WaitingStack>()
  readonly #queue: WorkQueue
  readonly #crashes: CrashBackoff
  readonly #maxStacks: number
  readonly #lease: Lease | undefined
  readonly #overflow: OverflowWorker | undefined
  readonly #only: ReadonlySet<string> | undefined
  /** Until a namespace is listed, a dependency that is not there may only be late. */
  readonly #early = new Map<string, ObjectName>()
  #started = false
  #stopped = false

  constructor(options: OperatorOptions) {
    this.#overflow = options.overflow
    this.#only = options.only
    this.#maxStacks = options.maxStacks
    this.#lease = options.lease
    const references = new References()
    const watches = new Watches({
      ...options,
      onStack: (name): void => {
        this.#reconcilers.get(keyOf(name))?.notice(watches.stacks.get(name))
        this.wake(name)
        if (!watches.stacks.get(name)) this.#wakeHeld(name.namespace)
      },
      onReferent: (kind, name): void => references.notify(kind, name),
      onTrace: (now, before): void => this.#onTrace(now, before),
      onListed: (): void => this.#wakeEarly(),
    })
    this.#dependencies = {
      ...options,
      watches,
      references,
      outputsOf: (name) => this.#outputsOf(name),
      ownedBy: (name, ids) => this.#ownedBy(name, ids),
    }
    this.#queue = new WorkQueue(
      (key) => this.#work(key),
      (key, error) => {
        options.meter.reconcileFailed()
        options.log.warn({ stack: key, error: String(error) }, 'reconcile failed; it will be retried')
      },
    )
    this.#crashes = new CrashBackoff({ ...options, latest: (name) => watches.stacks.get(name) })
    if (this.#overflow) this.#overflow.onCrash = (name): void => this.#onAnnexCrash(name)
    if (this.#lease) this.#lease.onEarlierLeadersChange = (): void => this.#wakeAll()
  }

  get workload(): Workload {
    const { stacks, summaries: peers, stubs: traces, failingNamespaces } = this.#dependencies.watches
    return {
      stacks: stacks.list().filter((stack) => this.#isOurs(stack)),
      queue: this.#queue.depth,
      failingNamespaces,
      unmatchedStacks: peers.list().filter(({ metadata }) => this.#lease?.hasLeader(metadata) === false).length,
      abandonedStacks: traces.Secret.list().filter(({ abandoned }) => abandoned).length,
    }
  }

  /** Resolves once the cluster has been read and work has begun, or the signal is aborted. */
  async start(signal: AbortSignal): Promise<void> {
    await this.#dependencies.watches.start(signal)
    if (signal.aborted) return
    this.#started = true
    this.#wakeEarly()
  }

  /** Operations that are running stop where they are; whoever reads the state next resumes them. */
  async stop(): Promise<void> {
    this.#stopped = true
    const stopped = this.#queue.stop()
    for (const reconciler of this.#reconcilers.values()) reconciler.notice(undefined)
    const closed = stopped.then(() =>
      Promise.all([...this.#reconcilers.values(), ...this.#held.values()].map((each) => each.close())),
    )
    await Promise.all([closed, this.#overflow?.close()])
    await this.#crashes.endAll()
  }

  wake(name: ObjectName): void {
    if (this.#started && this.#dependencies.watches.isListed(name.namespace)) this.#queue.add(keyOf(name))
    else this.#early.set(keyOf(name), name)
  }

  #wakeAll(): void {
    for (const { metadata } of this.#dependencies.watches.stacks.list()) this.wake(metadata)
  }

  #wakeEarly(): void {
    if (!this.#started) return
    const names = [...this.#early.values()]
    this.#early.clear()
    for (const name of names) this.wake(name)
  }

  #wakeHeld(namespace: string): void {
    for (const key of this.#held.keys()) if (key.startsWith(`${namespace}/`)) this.#queue.add(key)
  }

  #onAnnexCrash(name: ObjectName): void {
    this.#crashes.crashed(name)
    this.wake(name)
  }

  #isOurs({ metadata }: WatchedStack): boolean {
    return this.#only ? this.#only.has(metadata.uid) : !this.#lease?.isLeftToAnother(metadata)
  }

  #onTrace(now: ObjectStub | undefined, before: ObjectStub | undefined): void {
    const trace = now ?? before
    if (trace?.of?.role !== 'state') return
    const stack = { namespace: trace.metadata.namespace, name: trace.of.stack }
    const goneUid = before?.metadata.uid === now?.metadata.uid ? undefined : before?.metadata.uid
    const reconciler = this.#reconcilers.get(keyOf(stack))
    if (trace.metadata.name === inboxName(stack).name) reconciler?.noticeInbox(now === undefined)
    else reconciler?.noticeState(goneUid)
    const deleted = now?.metadata.deletionTimestamp && !before?.metadata.deletionTimestamp
    // The label must be there exactly while the HeatStack is not.
    const mislabelled = now?.abandoned === (this.#dependencies.watches.summaries.get(stack) !== undefined)
    if (deleted || mislabelled) this.wake(stack)
  }

  async #ownedBy(name: ObjectName, ids: ReadonlySet<string>): Promise<ObjectOwner[]> {
    return this.#reconcilers.get(keyOf(name))?.holdings(ids) ?? storedOwned(this.#dependencies, name, ids)
  }

  async #outputsOf(name: ObjectName): Promise<TermDict | undefined> {
    return this.#reconcilers.get(keyOf(name))?.outputs ?? storedOutputs(this.#dependencies, name)
  }

  async #work(key: string): Promise<number | undefined> {
    const [namespace = '', name = ''] = key.split('/')
    const stack = { namespace, name }
    await this.#dependencies.scheduler.take(namespace)
    if (this.#stopped) return undefined
    const watched = this.#dependencies.watches.stacks.get(stack)
    const object = watched && this.#isOurs(watched) ? watched : undefined
    if (this.#overflow?.keeps(stack, object?.metadata.uid)) return undefined
    const reconciler = this.#reconcilers.get(key)
    if (reconciler && reconciler.uid !== object?.metadata.uid) {
      this.#reconcilers.delete(key)
      await reconciler.close()
      if (reconciler.uid === object?.metadata.uid) await this.#moveToAnnex(object)
      else await this.#crashes.end(stack)
      return 0
    }
    if (reconciler) return reconciler.reconcile()
    if (object) return this.#admit(object)
    await Promise.all([this.#endHold(key), this.#crashes.end(stack)])
    if (!this.#only) await releaseOrphanedState(this.#dependencies, stack)
    return undefined
  }

  async #moveToAnnex(object: WatchedStack): Promise<void> {
    await this.#crashes.begin(object)
    if (!this.#stopped) this.#overflow?.take(object.metadata)
  }

  /** Starts to run a stack, or says why not. The second thread's stacks have been admitted by the first. */
  async #admit(object: WatchedStack): Promise<number | undefined> {
    const { namespace, name, uid } = object.metadata
    const stack = { namespace, name }
    const key = keyOf(stack)
    const { stacks } = this.#dependencies.watches
    if (!this.#only) {
      const delay = this.#crashes.delay(object)
      const readiness = overCap(object, stacks.list(namespace), this.#maxStacks) ?? delay?.readiness
      if (!readiness || this.#held.get(key)?.uid !== uid) await this.#endHold(key)
      if (readiness) {
        const held = this.#held.get(key) ?? new WaitingStack(this.#dependencies, object)
        this.#held.set(key, held)
        held.show(object, readiness)
        return delay?.millis
      }
      if (wasInterrupted(object)) await this.#crashes.begin(object)
    }
    // A Reconciler hears only of the changes that come after it is made.
    const latest = stacks.get(stack)
    if (latest?.metadata.uid !== uid || this.#stopped) return 0
    const reconciler = new Reconciler(this.#dependencies, latest, () => this.wake(stack))
    this.#reconcilers.set(key, reconciler)
    return reconciler.reconcile()
  }

  async #endHold(key: string): Promise<void> {
    const held = this.#held.get(key)
    this.#held.delete(key)
    await held?.close()
  }
}
