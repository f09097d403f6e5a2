import { isDeepStrictEqual } from 'node:util'
import type { Logger } from 'pino'
import { dependenciesOf, HEAT_STACKS, type HeatStack, statusOf } from '../../api/heat-stack.ts'
import { ABANDONED_LABEL, GROUP, OUTPUTS_LABEL, STACK_ANNOTATION, STATE_LABEL } from '../../api/names.ts'
import { specSchema } from '../../api/spec.ts'
import type { Status } from '../../api/status.ts'
import { trackedBy } from '../../api/tracking.ts'
import type { KubeClient } from '../../kube/client.ts'
import { Informer } from '../../kube/informer.ts'
import { DATA_COLLECTIONS, type DataKind, type KubeObject, type Metadata, type ObjectName } from '../../kube/objects.ts'

/** What stacks need to know about each other. */
export interface StackSummary extends KubeObject {
  readonly standing: {
    readonly dependencies: readonly string[]
    readonly deleting: boolean
    /** Undefined when the stack is Ready. */
    readonly notReady: string | undefined
  }
  /** The ids in `spec.adopt.resources`. */
  readonly adopts: readonly string[]
  readonly cloud: Status['cloud']
}

/** A HeatStack that this process runs. */
export interface WatchedStack extends HeatStack, StackSummary {
  /** The GitOps tool that tracks it. */
  readonly trackedBy: string | undefined
}

/** A ConfigMap or Secret without its contents. */
export interface ObjectStub extends KubeObject {
  /** Set on those that the operator made. */
  readonly of?: { readonly stack: string; readonly role: 'state' | 'outputs' }
  /** Set on the first Secret of state that has no HeatStack. */
  readonly abandoned: boolean
}

export interface WatchOptions {
  readonly client: KubeClient
  readonly log: Logger
  readonly namespaces: readonly string[]
  readonly selector: string | undefined
  /** A HeatStack that this process runs. */
  onStack(name: ObjectName): void
  /** Something that stacks may refer to. */
  onReferent(kind: DataKind | 'HeatStack', name: ObjectName): void
  onTrace(now: ObjectStub | undefined, before: ObjectStub | undefined): void
  /** `isListed` may have become true of a namespace. */
  onListed(): void
}

type Watch = Pick<Informer<KubeObject, KubeObject>, 'start' | 'isPending' | 'failing'>

function essentials(metadata: Metadata): Metadata {
  const { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp } = metadata
  return { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp }
}

function toSummary(object: HeatStack): StackSummary {
  const spec = specSchema.safeParse(object.spec).data
  const { observedGeneration, conditions, cloud } = statusOf(object)
  const ready = conditions?.find(({ type }) => type === 'Ready')
  const current = observedGeneration === object.metadata.generation ? ready : undefined
  const standing = {
    dependencies: spec ? dependenciesOf(spec) : [],
    deleting: object.metadata.deletionTimestamp !== undefined,
    notReady: current?.status === 'True' ? undefined : (current?.reason ?? 'Progressing'),
  }
  const metadata = { ...essentials(object.metadata), labels: object.metadata.labels }
  return { metadata, standing, adopts: Object.values(spec?.adopt?.resources ?? {}), cloud }
}

function toStack(object: HeatStack): WatchedStack {
  const { generation, finalizers, annotations = {} } = object.metadata
  const ours = Object.entries(annotations).filter(([key]) => key.startsWith(`${GROUP}/`))
  const summary = toSummary(object)
  const metadata = { ...summary.metadata, generation, finalizers, annotations: Object.fromEntries(ours) }
  return {
    ...summary,
    metadata,
    spec: object.spec,
    status: object.status,
    trackedBy: trackedBy(object.metadata),
  }
}

function toStub({ metadata }: KubeObject): ObjectStub {
  const stack = metadata.annotations?.[STACK_ANNOTATION]
  const role = metadata.labels?.[STATE_LABEL] ? 'state' : metadata.labels?.[OUTPUTS_LABEL] ? 'outputs' : undefined
  const abandoned = metadata.labels?.[ABANDONED_LABEL] === 'true'
  return { metadata: essentials(metadata), of: stack && role ? { stack, role } : undefined, abandoned }
}

/** The operator's picture of the cluster. Of ConfigMaps and Secrets it holds only names and versions. */
export class Watches {
  readonly stacks: Informer<HeatStack, WatchedStack>
  /** All HeatStacks, also those that the selector leaves to another process. */
  readonly summaries: Pick<Informer<HeatStack, StackSummary>, 'get' | 'list' | keyof Watch>
  readonly stubs: Readonly<Record<DataKind, Informer<KubeObject, ObjectStub>>>
  readonly #all: readonly Watch[]

  constructor(options: WatchOptions) {
    const { client, log, namespaces, selector } = options
    const shared = { client, log, namespaces, onListed: (): void => options.onListed() }
    const heatStacks = { ...shared, collection: HEAT_STACKS }
    const onSummary = (name: ObjectName, now: StackSummary | undefined, before: StackSummary | undefined): void => {
      // A Ready stack's secret outputs can change without its standing showing it.
      const quiet = now?.standing.notReady !== undefined && isDeepStrictEqual(now.standing, before?.standing)
      if (!quiet) options.onReferent('HeatStack', name)
    }
    this.stacks = new Informer({
      ...heatStacks,
      selector,
      keep: toStack,
      onChange: (name, now, before): void => {
        options.onStack(name)
        if (!selector) onSummary(name, now, before)
      },
    })
    this.summaries = selector ? new Informer({ ...heatStacks, keep: toSummary, onChange: onSummary }) : this.stacks
    const stubs = (kind: DataKind): Informer<KubeObject, ObjectStub> =>
      new Informer({
        ...shared,
        collection: DATA_COLLECTIONS[kind],
        metadataOnly: true,
        keep: toStub,
        onChange: (name, now, before): void => {
          options.onReferent(kind, name)
          if (now?.of ?? before?.of) options.onTrace(now, before)
        },
      })
    this.stubs = { ConfigMap: stubs('ConfigMap'), Secret: stubs('Secret') }
    this.#all = [...new Set([this.stacks, this.summaries, this.stubs.ConfigMap, this.stubs.Secret])]
  }

  /** Resolves once all that can be listed has been, or the signal is aborted. */
  async start(signal: AbortSignal): Promise<void> {
    await Promise.all(this.#all.map((watch) => watch.start(signal)))
  }

  isListed(namespace: string): boolean {
    return !this.#all.some((watch) => watch.isPending(namespace))
  }

  /** How many namespaces cannot be listed or watched. The whole cluster counts as one. */
  get failingNamespaces(): number {
    return new Set(this.#all.flatMap((watch) => watch.failing)).size
  }

  /** The objects that the operator made for a stack. */
  madeFor(stack: ObjectName, kind: DataKind, role: 'state' | 'outputs'): ObjectStub[] {
    return this.stubs[kind].list(stack.namespace).filter(({ of }) => of?.stack === stack.name && of.role === role)
  }
}
