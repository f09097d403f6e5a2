import type { TermDict } from '../hot/value.ts'
import type { Annex } from './annex/annex.ts'
import { keyOf, type ObjectName } from './kube/objects.ts'
import type { Workload } from './metrics/metrics.ts'
import { storedOutputs } from './open-stack.ts'
import { releaseOrphanedState } from './orphans.ts'
import { Reconciler } from './reconciler.ts'
import type { Services } from './services.ts'
import { inboxName } from './signals/inbox-secret.ts'
import { Subscriptions } from './sources/subscriptions.ts'
import { type Trace, Watches } from './watches.ts'
import { WorkQueue } from './work-queue.ts'

export interface OperatorOptions extends Omit<Services, 'watches' | 'subscriptions' | 'outputsOf'> {
  /** Empty for all. */
  readonly namespaces: readonly string[]
  readonly selector: string | undefined
  /** Takes over the stacks that prove costly. */
  readonly annex?: Annex
  /** The uids of the stacks to run, where another Operator has the rest. */
  readonly only?: ReadonlySet<string>
}

/** Turns what the watches see into work for one Reconciler a stack. */
export class Operator {
  readonly #services: Services
  readonly #reconcilers = new Map<string, Reconciler>()
  readonly #queue: WorkQueue
  readonly #annex: Annex | undefined
  readonly #only: ReadonlySet<string> | undefined
  #stopped = false
  /** Until everything is listed, a dependency that is not there may only be late. */
  #early: Set<string> | undefined = new Set()

  constructor(options: OperatorOptions) {
    this.#annex = options.annex
    this.#only = options.only
    const subscriptions = new Subscriptions()
    const watches = new Watches({
      ...options,
      onStack: (name): void => {
        this.#reconcilers.get(keyOf(name))?.notice(watches.stacks.get(name))
        this.wake(name)
      },
      onReferent: (kind, name): void => subscriptions.notify(kind, name),
      onTrace: (now, before): void => this.#onTrace(now, before),
    })
    this.#services = { ...options, watches, subscriptions, outputsOf: (name) => this.#outputsOf(name) }
    this.#queue = new WorkQueue(
      (key) => this.#work(key),
      (key, error) => {
        options.meter.reconcileFailed()
        options.log.warn({ stack: key, error: String(error) }, 'reconcile failed; it will be retried')
      },
    )
  }

  get workload(): Workload {
    return { stacks: this.#services.watches.stacks.list(), queue: this.#queue.depth }
  }

  /** Resolves once the cluster has been read and work has begun, or the signal is aborted. */
  async start(signal: AbortSignal): Promise<void> {
    await this.#services.watches.start(signal)
    if (signal.aborted) return
    const early = this.#early ?? []
    this.#early = undefined
    for (const key of early) this.#queue.add(key)
  }

  /** Operations that are running stop where they are; whoever reads the state next resumes them. */
  async stop(): Promise<void> {
    this.#stopped = true
    const stopped = this.#queue.stop()
    for (const reconciler of this.#reconcilers.values()) reconciler.notice(undefined)
    await stopped
    await Promise.all([...this.#reconcilers.values()].map((reconciler) => reconciler.close()))
  }

  wake(name: ObjectName): void {
    if (this.#early) this.#early.add(keyOf(name))
    else this.#queue.add(keyOf(name))
  }

  #onTrace(now: Trace | undefined, before: Trace | undefined): void {
    const trace = now ?? before
    if (trace?.of?.role !== 'state') return
    const stack = { namespace: trace.metadata.namespace, name: trace.of.stack }
    const goneUid = before?.metadata.uid === now?.metadata.uid ? undefined : before?.metadata.uid
    const reconciler = this.#reconcilers.get(keyOf(stack))
    if (trace.metadata.name === inboxName(stack).name) reconciler?.noticeInbox(now === undefined)
    else reconciler?.noticeState(goneUid)
    if (now?.metadata.deletionTimestamp && !before?.metadata.deletionTimestamp) this.wake(stack)
  }

  async #outputsOf(name: ObjectName): Promise<TermDict | undefined> {
    return this.#reconcilers.get(keyOf(name))?.outputs ?? storedOutputs(this.#services, name)
  }

  async #work(key: string): Promise<number | undefined> {
    const [namespace = '', name = ''] = key.split('/')
    const stack = { namespace, name }
    await this.#services.turns.take(namespace)
    if (this.#stopped) return undefined
    const watched = this.#services.watches.stacks.get(stack)
    const object = watched && this.#only?.has(watched.metadata.uid) === false ? undefined : watched
    if (this.#annex?.keeps(stack, object?.metadata.uid)) return undefined
    let reconciler = this.#reconcilers.get(key)
    if (reconciler && (reconciler.uid !== object?.metadata.uid || reconciler.isCostly)) {
      this.#reconcilers.delete(key)
      await reconciler.close()
      if (reconciler.uid === object?.metadata.uid && !this.#stopped) this.#annex?.take(object.metadata)
      return 0
    }
    if (!object) {
      if (!this.#only) await releaseOrphanedState(this.#services, stack)
      return undefined
    }
    reconciler ??= new Reconciler(this.#services, object, () => this.wake(stack), this.#annex?.allowances)
    this.#reconcilers.set(key, reconciler)
    return reconciler.reconcile()
  }
}
