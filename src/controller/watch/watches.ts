import { isDeepStrictEqual } from 'node:util'
import type { Logger } from 'pino'
import { HEAT_STACKS, type HeatStack } from '../../api/heat-stack.ts'
import type { KubeClient } from '../../kube/client.ts'
import { Informer } from '../../kube/informer.ts'
import { DATA_COLLECTIONS, type DataKind, type KubeObject, type ObjectName } from '../../kube/objects.ts'
import { namespacesWithWork } from './namespaces-with-work.ts'
import {
  type ObjectStub,
  type StackSummary,
  toStub,
  toSummary,
  toWatchedStack,
  type WatchedStack,
} from './watched-objects.ts'

/** The API server takes about a millisecond to list a HeatStack. With more than this, it pays to look for work first. */
const MANY_STACKS = 250

export interface WatchOptions {
  readonly client: KubeClient
  readonly log: Logger
  readonly namespaces: readonly string[]
  readonly selector: string | undefined
  /** A HeatStack that matches the selector has changed. */
  onStack(name: ObjectName): void
  /** Any HeatStack has changed in a way that other stacks may depend on. */
  onSummary(name: ObjectName, now: StackSummary | undefined): void
  onStub(kind: DataKind, name: ObjectName, now: ObjectStub | undefined, before: ObjectStub | undefined): void
  /** `isListed` may have become true of a namespace. */
  onListed(): void
}

type Watch = Pick<Informer<KubeObject, KubeObject>, 'start' | 'listAhead' | 'isPending' | 'failing'>

function compared({ metadata, dependencies, deleting, notReady, halted, adopts, takes, cloud }: StackSummary): unknown {
  return [metadata.uid, dependencies, deleting, notReady, halted, adopts, takes, cloud]
}

/** Any change to a Ready stack counts, since its secret outputs can change without its summary showing it. */
function mattersToOthers(now: StackSummary | undefined, before: StackSummary | undefined): boolean {
  return now?.notReady === undefined || !before || !isDeepStrictEqual(compared(now), compared(before))
}

/** The process's watches, on the main thread. Of ConfigMaps and Secrets they hold only names and versions. */
export class Watches {
  readonly stacks: Informer<HeatStack, WatchedStack>
  /** All HeatStacks, also those that the selector leaves to another process. */
  readonly summaries: Pick<Informer<HeatStack, StackSummary>, 'get' | 'list' | keyof Watch>
  readonly stubs: Readonly<Record<DataKind, Informer<KubeObject, ObjectStub>>>
  readonly #all: readonly Watch[]
  readonly #options: WatchOptions
  readonly #ahead = new Set<string>()
  readonly #manyStacks = Promise.withResolvers<void>()

  constructor(options: WatchOptions) {
    const { client, log, namespaces, selector } = options
    this.#options = options
    let changes = 0
    const shared = { client, log, namespaces, onListed: (): void => options.onListed() }
    const heatStacks = { ...shared, collection: HEAT_STACKS }
    const onSummary = (name: ObjectName, now: StackSummary | undefined, before: StackSummary | undefined): void => {
      if (++changes === MANY_STACKS) this.#manyStacks.resolve()
      if (mattersToOthers(now, before)) options.onSummary(name, now)
    }
    this.stacks = new Informer({
      ...heatStacks,
      selector,
      keep: toWatchedStack,
      onChange: (name, now, before): void => {
        if (!selector) onSummary(name, now, before)
        options.onStack(name)
      },
    })
    this.summaries = selector ? new Informer({ ...heatStacks, keep: toSummary, onChange: onSummary }) : this.stacks
    const stubs = (kind: DataKind): Informer<KubeObject, ObjectStub> =>
      new Informer({
        ...shared,
        collection: DATA_COLLECTIONS[kind],
        metadataOnly: true,
        keep: toStub,
        onChange: (name, now, before): void => options.onStub(kind, name, now, before),
      })
    this.stubs = { ConfigMap: stubs('ConfigMap'), Secret: stubs('Secret') }
    this.#all = [...new Set([this.stacks, this.summaries, this.stubs.ConfigMap, this.stubs.Secret])]
  }

  /** Resolves once all that can be listed has been, or the signal is aborted. */
  async start(signal: AbortSignal): Promise<void> {
    const started = new AbortController()
    if (this.#options.namespaces.length === 0) void this.#listWorkAhead(signal, started.signal)
    await Promise.all(this.#all.map((watch) => watch.start(signal)))
    started.abort()
  }

  /** Whether the namespace seemed to have work, and has been listed without waiting for the others. */
  isListedAhead(namespace: string): boolean {
    return this.#ahead.has(namespace) && this.isListed(namespace)
  }

  /** Whether each namespace that was to be listed ahead has been, which may be after all the others. */
  get hasCaughtUp(): boolean {
    return this.#ahead.values().every((namespace) => this.isListed(namespace))
  }

  isListed(namespace: string): boolean {
    return !this.#all.some((watch) => watch.isPending(namespace))
  }

  /** How many namespaces cannot be listed or watched. The whole cluster counts as one. */
  get failingNamespaces(): number {
    return new Set(this.#all.flatMap((watch) => watch.failing)).size
  }

  async #listWorkAhead(signal: AbortSignal, started: AbortSignal): Promise<void> {
    const { client, log, selector } = this.#options
    await this.#manyStacks.promise
    if (started.aborted) return
    try {
      for await (const namespace of namespacesWithWork(client, selector, started)) {
        if (started.aborted) return
        this.#ahead.add(namespace)
        for (const watch of this.#all) watch.listAhead(namespace, signal)
      }
    } catch (error) {
      if (!started.aborted) log.debug({ error: String(error) }, 'cannot look for namespaces with work')
    }
  }
}
