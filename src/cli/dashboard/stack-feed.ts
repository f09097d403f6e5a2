import { setTimeout as sleep } from 'node:timers/promises'
import { HEAT_STACKS, type HeatStack } from '../../api/heat-stack.ts'
import { listAbandoned } from '../../client/cluster/abandoned.ts'
import { type Cluster, toLiveStack } from '../../client/cluster/cluster.ts'
import { hasCode } from '../../kube/client.ts'
import { Informer } from '../../kube/informer.ts'
import { keyOf, type KubeObject, pathOf } from '../../kube/objects.ts'
import { abandonedSummary, type StackSummary, summaryOf } from './session/summary.ts'

const BATCH_MILLIS = 200
const RETRY_MILLIS = 2000
/** Abandoned stacks are Secrets, which are not watched. They are also listed whenever a HeatStack goes. */
const ABANDONED_MILLIS = 30_000
/** A watch that has come back counts as working once it ends or has an event. */
const WATCH_SECONDS = 10

export interface FeedState {
  readonly context: string
  /** The kubeconfig's, or that of `-n`. */
  readonly namespace: string
  readonly listed: boolean
  /** Why the rows are missing or out of date. */
  readonly problem?: { readonly forbidden: boolean; readonly message: string }
}

/** The first has every row. */
export interface FeedUpdate {
  readonly state: FeedState
  readonly changed: readonly StackSummary[]
  /** As `namespace/name`. */
  readonly removed: readonly string[]
}

/** The stacks that the user may see, kept current by one watch for all open pages. */
export class StackFeed {
  readonly #cluster: Cluster
  readonly #only: string | undefined
  readonly #listeners = new Set<(update: FeedUpdate) => void>()
  readonly #live = new Map<string, StackSummary>()
  readonly #dirty = new Set<string>()
  #abandoned = new Map<string, StackSummary>()
  #abandonedDue = 0
  #state: FeedState

  constructor(cluster: Cluster, onlyNamespace: string | undefined) {
    this.#cluster = cluster
    this.#only = onlyNamespace
    this.#state = { context: cluster.context, namespace: cluster.namespace, listed: false }
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: (update: FeedUpdate) => void): () => void {
    listener({ state: this.#state, changed: [...new Map([...this.#abandoned, ...this.#live]).values()], removed: [] })
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await this.#watch(await this.#visibleNamespaces(), signal)
      } catch (error) {
        const explained = this.#cluster.toUserError(error)
        const message = explained instanceof Error ? explained.message : String(explained)
        this.#publish({ problem: { forbidden: hasCode(error, 401, 403), message } })
        await sleep(RETRY_MILLIS, undefined, { signal }).catch(() => undefined)
      }
    }
  }

  async #tryListing(namespace: string | undefined): Promise<void> {
    // No object has this name, so the answer only tells whether the user may list. Without the version, the API server
    // may search etcd for it and decode every HeatStack.
    const options = { query: { fieldSelector: 'metadata.name=-', resourceVersion: '0' }, metadataOnly: true }
    await this.#cluster.client.pages(pathOf(HEAT_STACKS, { namespace }), options).next()
  }

  /** Empty for the whole cluster. Throws the API server's refusal if there is none. */
  async #visibleNamespaces(): Promise<string[]> {
    const { client, namespace: own } = this.#cluster
    const unlessForbidden = (error: unknown): undefined => {
      if (!hasCode(error, 403)) throw error
    }
    const mayList = (namespace?: string): Promise<boolean | undefined> =>
      this.#tryListing(namespace).then(() => true, unlessForbidden)
    if (this.#only === undefined) {
      if (await mayList()) return []
      const all = (await client.select('/api/v1/namespaces', '').catch(unlessForbidden)) ?? []
      const allowed = await Promise.all(all.map(async ({ metadata: { name } }) => ((await mayList(name)) ? name : [])))
      if (allowed.flat().length > 0) return allowed.flat()
    }
    await this.#tryListing(own)
    return [own]
  }

  async #watch(namespaces: readonly string[], signal: AbortSignal): Promise<void> {
    let lastError = ''
    const remember = (fields: object): void => {
      if ('error' in fields) lastError = String(fields.error).replace(/^\w*Error: /, '')
    }
    const informer = new Informer<HeatStack, KubeObject & { readonly summary: StackSummary }>({
      client: this.#cluster.client,
      log: { debug: remember, warn: remember, error: remember },
      collection: HEAT_STACKS,
      namespaces,
      watchSeconds: WATCH_SECONDS,
      keep: (object) => {
        const { namespace, name, uid, resourceVersion } = object.metadata
        return { metadata: { namespace, name, uid, resourceVersion }, summary: summaryOf(toLiveStack(object)) }
      },
      onChange: (name, now) => {
        this.#dirty.add(keyOf(name))
        if (now) return void this.#live.set(keyOf(name), now.summary)
        this.#live.delete(keyOf(name))
        this.#abandonedDue = 0
      },
    })
    let listed = false
    void (async (): Promise<void> => {
      await informer.start(signal)
      this.#publish({})
      // The search of all Secrets would slow the list of HeatStacks down.
      await this.#listAbandoned(namespaces)
      this.#publish({ listed: (listed = true) })
    })()
    while (!signal.aborted) {
      if (listed && Date.now() >= this.#abandonedDue) void this.#listAbandoned(namespaces)
      const problem = informer.failing.length > 0 ? { forbidden: false, message: lastError } : undefined
      this.#publish({ listed, problem })
      await sleep(BATCH_MILLIS)
    }
  }

  async #listAbandoned(namespaces: readonly string[]): Promise<void> {
    this.#abandonedDue = Date.now() + ABANDONED_MILLIS
    const scopes = namespaces.length > 0 ? namespaces : [undefined]
    // The watch reports a cluster that does not answer.
    const lists = await Promise.all(scopes.map((each) => listAbandoned(this.#cluster.client, each))).catch(
      () => undefined,
    )
    if (!lists) return
    const found = new Map(lists.flatMap((list) => list ?? []).map((stack) => [keyOf(stack), abandonedSummary(stack)]))
    for (const key of [...this.#abandoned.keys(), ...found.keys()]) this.#dirty.add(key)
    this.#abandoned = found
  }

  #publish(change: Partial<FeedState>): void {
    const state = { ...this.#state, ...change }
    if (this.#dirty.size === 0 && JSON.stringify(state) === JSON.stringify(this.#state)) return
    const rowAt = (key: string): StackSummary | undefined => this.#live.get(key) ?? this.#abandoned.get(key)
    const keys = [...this.#dirty]
    const update = {
      state,
      changed: keys.flatMap((key) => rowAt(key) ?? []),
      removed: keys.filter((key) => !rowAt(key)),
    }
    this.#dirty.clear()
    this.#state = state
    for (const listener of this.#listeners) listener(update)
  }
}
