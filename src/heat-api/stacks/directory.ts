import { EventEmitter, once } from 'node:events'
import { HEAT_STACKS, type HeatStack } from '../../api/heat-stack.ts'
import type { KubeClient } from '../../kube/client.ts'
import { Informer, type Log } from '../../kube/informer.ts'
import { keyOf, type KubeObject, type ObjectName, pathOf } from '../../kube/objects.ts'
import { heatStackName, STACK_ID_LABEL, STACK_NAME, UUID } from './names.ts'
import type { ProjectNamespaces } from './namespaces.ts'
import { type LiveStack, type ProjectStack, type StackSummary, summarise } from './summary.ts'

/** How long a write waits for this replica's watch, so that a list right after it shows it. */
const WATCH_LAG_MILLIS = 2000

export interface DirectoryOptions {
  readonly client: KubeClient
  readonly log: Log
  readonly namespaces: ProjectNamespaces
  /** Empty for all. */
  readonly watched: readonly string[]
  onGone(stack: StackSummary): void
}

/** The stacks of the projects that are served. Lists come from a watch, and one stack from the API server. */
export class StackDirectory {
  readonly #client: KubeClient
  readonly #namespaces: ProjectNamespaces
  readonly #informer: Informer<HeatStack, StackSummary>
  readonly #changes = new EventEmitter().setMaxListeners(0)

  constructor(options: DirectoryOptions) {
    const { client, log, namespaces, watched } = options
    this.#client = client
    this.#namespaces = namespaces
    this.#informer = new Informer({
      client,
      log,
      collection: HEAT_STACKS,
      namespaces: watched,
      keep: summarise,
      onChange: (name, now, before): void => {
        if (before && before.metadata.uid !== now?.metadata.uid) options.onGone(before)
        this.#changes.emit(keyOf(name))
      },
    })
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#informer.start(signal)
  }

  /** Whatever project it is in. */
  watched(name: ObjectName): StackSummary | undefined {
    return this.#informer.get(name)
  }

  /** Without a namespace, those of every project. */
  list(namespace?: string): ProjectStack[] {
    return this.#informer.list(namespace).flatMap((stack) => this.#inProject(stack) ?? [])
  }

  async read(name: ObjectName): Promise<LiveStack | undefined> {
    const object = await this.#client.findShared<HeatStack>(pathOf(HEAT_STACKS, name))
    const stack = object && this.#inProject(summarise(object))
    return stack && { ...stack, object }
  }

  /** Names are compared without regard to case, as in Heat. */
  async byName(namespace: string, name: string): Promise<LiveStack | undefined> {
    const isNamed = (stack: ProjectStack | undefined): boolean => stack?.name.toLowerCase() === name.toLowerCase()
    const own = STACK_NAME.test(name) ? await this.read({ namespace, name: heatStackName(name) }) : undefined
    if (isNamed(own)) return own
    const other = this.list(namespace).find(isNamed)
    const live = other && (await this.read(other.metadata))
    return isNamed(live) ? live : undefined
  }

  /** Looks in `namespace` first, and with `everywhere` in every other. */
  async byId(namespace: string | undefined, id: string, everywhere: boolean): Promise<LiveStack | undefined> {
    if (!UUID.test(id)) return undefined
    const hasId = (stack: ProjectStack | undefined): boolean => stack?.id === id
    const known =
      (namespace === undefined ? undefined : this.list(namespace).find(hasId)) ??
      (everywhere ? this.list().find(hasId) : undefined)
    // Another replica may only just have made it.
    const [found] = known
      ? [known]
      : namespace === undefined
        ? []
        : await this.#client.select(pathOf(HEAT_STACKS, { namespace }), `${STACK_ID_LABEL}=${id}`)
    const live = found && (await this.read(found.metadata))
    return hasId(live) ? live : undefined
  }

  /** Resolves at the HeatStack's next change, or after this long. */
  async untilChanged(name: ObjectName, millis: number): Promise<void> {
    await once(this.#changes, keyOf(name), { signal: AbortSignal.timeout(millis) }).catch(() => undefined)
  }

  /** Resolves once the watch has this version or a later one. */
  async untilWatched({ metadata }: KubeObject): Promise<void> {
    const isBehind = (): boolean =>
      Number(this.watched(metadata)?.metadata.resourceVersion ?? 0) < Number(metadata.resourceVersion)
    for (const end = performance.now() + WATCH_LAG_MILLIS; isBehind() && performance.now() < end;)
      await this.untilChanged(metadata, 100)
  }

  #inProject(stack: StackSummary): ProjectStack | undefined {
    const projectId = this.#namespaces.projectOf(stack.metadata.namespace)
    return projectId !== undefined && (stack.projectId ?? projectId) === projectId ? { ...stack, projectId } : undefined
  }
}
