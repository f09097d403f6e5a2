import { setTimeout as sleep } from 'node:timers/promises'
import { backoff } from '../runtime/backoff.ts'
import { systemRandom } from '../runtime/system-clock.ts'
import { hasCode, type KubeClient, KubeError } from './client.ts'
import { ObjectMap } from './object-map.ts'
import { type Collection, keyOf, type KubeObject, type ObjectName, pathOf } from './objects.ts'

const WATCH_SECONDS = 30
/** How far past its own time-out a watch may run before it counts as stalled. */
const OVERRUN = 1.2
const FIRST_BACKOFF_MILLIS = 200
const LONGEST_BACKOFF_MILLIS = 5000
/** How long a start waits for a namespace that is slow to list. */
const START_MILLIS = 10_000

export type Log = Readonly<Record<'debug' | 'warn' | 'error', (fields: object, message: string) => void>>

export interface InformerOptions<Served, Kept> {
  readonly client: KubeClient
  readonly log: Log
  readonly collection: Collection
  /** Empty for all. */
  readonly namespaces: readonly string[]
  readonly selector?: string
  readonly metadataOnly?: boolean
  readonly watchSeconds?: number
  /** The part of an object that is worth its memory. */
  keep(object: Served): Kept
  /** One of the two is undefined for an object that is new or gone. */
  onChange(name: ObjectName, now: Kept | undefined, before: Kept | undefined): void
  /** A namespace, or the whole cluster, has been listed for the first time. */
  onListed?(): void
}

/** The API server's 404 for a collection that it does not know has no words of its own. */
function causeOf(error: unknown): string {
  const isUnknown = hasCode(error, 404) && error.reason === ''
  return isUnknown ? 'the cluster does not know this collection; install its CRD' : String(error)
}

/** A copy of a collection, kept current by a list and a watch that come back from any failure. */
export class Informer<Served extends KubeObject, Kept extends KubeObject> {
  readonly #options: InformerOptions<Served, Kept>
  readonly #objects = new ObjectMap<Kept>()
  /** These two hold namespaces, or undefined for the whole cluster. */
  readonly #listed = new Set<string | undefined>()
  readonly #failing = new Set<string | undefined>()
  /** The namespaces that the list and the watch of the whole cluster leave to their own. */
  readonly #separate = new Set<string>()

  constructor(options: InformerOptions<Served, Kept>) {
    this.#options = options
  }

  get(name: ObjectName): Kept | undefined {
    return this.#objects.get(name)
  }

  list(namespace?: string): Kept[] {
    return this.#objects.list(namespace)
  }

  /** Whether this is one of its namespaces and has yet to be listed, so that an object's absence means nothing. */
  isPending(namespace: string): boolean {
    const { namespaces } = this.#options
    if (namespaces.length === 0) return !this.#listed.has(this.#separate.has(namespace) ? namespace : undefined)
    return namespaces.includes(namespace) && !this.#listed.has(namespace)
  }

  /** The namespaces whose last list or watch failed. Undefined stands for the whole cluster. */
  get failing(): (string | undefined)[] {
    return [...this.#failing]
  }

  /**
   * Resolves once some namespace has been listed and each other has been listed, has failed or is slow. Watches until
   * the signal is aborted, which also resolves it.
   */
  async start(signal: AbortSignal): Promise<void> {
    const { namespaces } = this.#options
    const scopes = namespaces.length > 0 ? namespaces : [undefined]
    const started = Promise.withResolvers<void>()
    let waited = false
    const check = (): void => {
      const tried = waited || scopes.every((scope) => this.#listed.has(scope) || this.#failing.has(scope))
      if (tried && scopes.some((scope) => this.#listed.has(scope))) started.resolve()
    }
    const timer = setTimeout(() => {
      waited = true
      check()
    }, START_MILLIS)
    for (const scope of scopes) void this.#follow(scope, signal, check).then(started.resolve)
    await started.promise
    clearTimeout(timer)
  }

  /**
   * Gives a namespace a list and a watch of its own, so that it need not wait for the first list of the whole cluster.
   * Does nothing once it has been listed.
   */
  listAhead(namespace: string, signal: AbortSignal): void {
    if (this.#options.namespaces.length > 0 || this.#listed.has(undefined) || this.#separate.has(namespace)) return
    this.#separate.add(namespace)
    void this.#follow(namespace, signal, () => undefined)
  }

  #covers(scope: string | undefined, { namespace }: ObjectName): boolean {
    return scope !== undefined || !this.#separate.has(namespace)
  }

  async #follow(namespace: string | undefined, signal: AbortSignal, onAttempt: () => void): Promise<void> {
    const { log, collection } = this.#options
    const cursor = { version: '' }
    let failures = 0
    let wasSilent = false
    while (!signal.aborted) {
      const began = performance.now()
      try {
        if (wasSilent && cursor.version && (await this.#isAhead(namespace, cursor.version))) cursor.version = ''
        cursor.version ||= await this.#list(namespace, signal)
        onAttempt()
        const before = cursor.version
        await this.#watch(namespace, cursor, signal)
        wasSilent = cursor.version === before
        this.#failing.delete(namespace)
      } catch (error) {
        if (signal.aborted) return
        wasSilent = !(error instanceof KubeError)
        // 410: the version is too old. 504: it is too new, after etcd was restored.
        if (hasCode(error, 404, 410, 504)) cursor.version = ''
        if (!hasCode(error, 410)) this.#failing.add(namespace)
        const level = hasCode(error, 410) ? 'debug' : 'warn'
        log[level]({ namespace, collection: collection.plural, error: causeOf(error) }, 'watch interrupted')
        onAttempt()
      }
      if (performance.now() - began > LONGEST_BACKOFF_MILLIS) failures = 0
      else
        await sleep(backoff(++failures, FIRST_BACKOFF_MILLIS, LONGEST_BACKOFF_MILLIS, systemRandom), undefined, {
          signal,
        }).catch(() => {})
    }
  }

  /**
   * Whether etcd has been restored to before this version. The API server need not refuse a watch from a version that
   * it has not reached, and may send nothing, not even a bookmark.
   */
  async #isAhead(namespace: string | undefined, version: string): Promise<boolean> {
    const { client, collection } = this.#options
    // No object has this name, so the answer is only the current version.
    const options = { query: { fieldSelector: 'metadata.name=-' }, metadataOnly: true }
    const { value: page } = await client.pages(pathOf(collection, { namespace }), options).next()
    return Number(version) > Number(page?.metadata.resourceVersion)
  }

  async #list(namespace: string | undefined, signal: AbortSignal): Promise<string> {
    const { client, collection, selector, metadataOnly } = this.#options
    const query = { labelSelector: selector }
    const seen = new Set<string>()
    let version = ''
    for await (const page of client.pages<Served>(pathOf(collection, { namespace }), { query, metadataOnly })) {
      signal.throwIfAborted()
      version = page.metadata.resourceVersion
      for (const item of page.items) {
        seen.add(keyOf(item.metadata))
        if (this.#covers(namespace, item.metadata)) this.#put(item)
      }
    }
    for (const { metadata } of this.list(namespace))
      if (!seen.has(keyOf(metadata)) && this.#covers(namespace, metadata)) this.#remove(metadata)
    this.#failing.delete(namespace)
    if (!this.#listed.has(namespace)) {
      this.#listed.add(namespace)
      this.#options.onListed?.()
    }
    return version
  }

  async #watch(namespace: string | undefined, cursor: { version: string }, signal: AbortSignal): Promise<void> {
    const { client, collection, selector, metadataOnly, watchSeconds = WATCH_SECONDS } = this.#options
    const query = {
      labelSelector: selector,
      resourceVersion: cursor.version,
      allowWatchBookmarks: 'true',
      timeoutSeconds: `${watchSeconds}`,
    }
    const stop = new AbortController()
    const stalled = setTimeout(() => stop.abort(new Error('the watch went silent')), watchSeconds * 1000 * OVERRUN)
    signal.addEventListener('abort', () => stop.abort(), { signal: stop.signal })
    try {
      const path = pathOf(collection, { namespace })
      for await (const event of client.watch<Served>(path, { query, metadataOnly, signal: stop.signal })) {
        if (event.type === 'ERROR') throw new KubeError(500, event.object)
        this.#failing.delete(namespace)
        cursor.version = event.object.metadata.resourceVersion
        if (event.type === 'BOOKMARK' || !this.#covers(namespace, event.object.metadata)) continue
        if (event.type === 'DELETED') this.#remove(event.object.metadata)
        else this.#put(event.object)
      }
    } finally {
      clearTimeout(stalled)
      stop.abort()
    }
  }

  #put(served: Served): void {
    const { namespace, name, resourceVersion } = served.metadata
    const before = this.get(served.metadata)
    if (before?.metadata.resourceVersion === resourceVersion) return
    this.#isolate(served.metadata, () => {
      const kept = this.#options.keep(served)
      this.#objects.set({ namespace, name }, kept)
      this.#options.onChange({ namespace, name }, kept, before)
    })
  }

  #remove({ namespace, name }: ObjectName): void {
    const before = this.get({ namespace, name })
    if (!before) return
    this.#objects.set({ namespace, name }, undefined)
    this.#isolate(before.metadata, () => this.#options.onChange({ namespace, name }, undefined, before))
  }

  /** One object that cannot be handled must not end the watch for all the others. */
  #isolate(name: ObjectName, handle: () => void): void {
    try {
      handle()
    } catch (error) {
      this.#options.log.error({ object: keyOf(name), err: error }, 'cannot handle an object')
    }
  }
}
