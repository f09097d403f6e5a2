import { setTimeout as sleep } from 'node:timers/promises'
import { HEAT_STACKS, type HeatStack, statusOf } from '../../api/heat-stack.ts'
import { type Spec, specSchema } from '../../api/spec.ts'
import type { Status } from '../../api/status.ts'
import { hasCode, type KubeClient, KubeError } from '../../kube/client.ts'
import { KubeconfigError } from '../../kube/kubeconfig/error.ts'
import { type Metadata, pathOf } from '../../kube/objects.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { UserError } from '../user-error.ts'
import type { KubectlFlags } from '../text/shell.ts'
import { listAbandoned } from './abandoned.ts'

const PAUSE_MILLIS = 1000
const MAX_FAILURES = 30
const WATCH_SECONDS = 60

/** The API server's record of the fields that one writer has set. */
interface ManagedFields {
  readonly manager?: string
  readonly operation?: string
  readonly fieldsV1?: unknown
}

/** A HeatStack as it is in the cluster. */
export interface LiveStack {
  readonly metadata: Metadata & { readonly managedFields?: readonly ManagedFields[] }
  readonly spec: Spec
  readonly status: Status
}

export function toLiveStack(object: HeatStack): LiveStack {
  // The API server has validated it, and a field of a later release must survive an update.
  const spec = (object.spec ?? specSchema.parse({ template: { inline: '' } })) as Spec
  return { metadata: object.metadata, spec, status: statusOf(object) }
}

export interface ClusterSettings {
  /** Several Clusters may share one, such as one for each namespace. Whoever made it closes it. */
  readonly client: KubeClient
  readonly namespace: string
  /** The names of the kubeconfig context and of the API server, for messages. */
  readonly context: string
  readonly server: string
  /** The flags that select this cluster, for the commands that messages suggest. */
  readonly kubectlFlags: KubectlFlags
  /** The private address ranges that a spec's URLs and clouds may be in. */
  readonly allowedNetworks: readonly string[]
}

/** Reads and writes the HeatStacks of one namespace. */
export class Cluster {
  readonly client: KubeClient
  readonly namespace: string
  readonly context: string
  readonly kubectlFlags: KubectlFlags
  readonly allowedNetworks: readonly string[]
  readonly #server: string

  constructor({ client, namespace, context, server, kubectlFlags, allowedNetworks }: ClusterSettings) {
    this.client = client
    this.namespace = namespace
    this.context = context
    this.kubectlFlags = { ...kubectlFlags, namespace }
    this.allowedNetworks = allowedNetworks
    this.#server = server
  }

  /** The same cluster and client, for another namespace. */
  inNamespace(namespace: string): Cluster {
    const { client, context, kubectlFlags, allowedNetworks } = this
    return new Cluster({ client, namespace, context, server: this.#server, kubectlFlags, allowedNetworks })
  }

  async find(name: string): Promise<LiveStack | undefined> {
    const object = await this.client.find<HeatStack>(this.#path(name))
    return object && toLiveStack(object)
  }

  async get(name: string): Promise<LiveStack> {
    const stack = await this.find(name)
    if (stack) return stack
    if ((await listAbandoned(this.client, this.namespace))?.some((abandoned) => abandoned.name === name)) {
      throw new UserError(
        `${name} is abandoned: it has resources and state, but no HeatStack. A new one of that name takes them back; ` +
          '`delete` destroys them, and `abandon` lists them.',
      )
    }
    const others = await this.list().catch((error: unknown) => (hasCode(error, 403) ? [] : Promise.reject(error)))
    const names = others.map(({ metadata }) => metadata.name)
    throw new UserError(`there is no HeatStack "${name}" in namespace ${this.namespace}.${didYouMean(name, names)}`)
  }

  async list(allNamespaces = false, labelSelector?: string): Promise<LiveStack[]> {
    const path = allNamespaces ? pathOf(HEAT_STACKS) : this.#path()
    const stacks: LiveStack[] = []
    for await (const { items } of this.client.pages<HeatStack>(path, { query: { labelSelector } })) {
      stacks.push(...items.map(toLiveStack))
    }
    return stacks
  }

  async create(manifest: object): Promise<LiveStack> {
    return toLiveStack(await this.client.create(this.#path(), manifest))
  }

  /** A merge patch. It fails if the stack has meanwhile been deleted and made again. */
  async patch({ metadata: { name, uid } }: LiveStack, spec: object, annotations: object = {}): Promise<LiveStack> {
    return toLiveStack(await this.client.patch(this.#path(name), { metadata: { uid, annotations }, spec }))
  }

  /** Fails if someone else has changed the spec since it was read. */
  async replaceSpec({ metadata: { name, uid, generation } }: LiveStack, spec: object): Promise<LiveStack> {
    const operations = [
      { op: 'test', path: '/metadata/uid', value: uid },
      { op: 'test', path: '/metadata/generation', value: generation },
      { op: 'replace', path: '/spec', value: spec },
    ]
    try {
      return toLiveStack(await this.client.patch(this.#path(name), operations))
    } catch (error) {
      if (!hasCode(error, 422) || (await this.get(name)).metadata.generation === generation) throw error
      throw new UserError(`someone else has just changed ${name}, so nothing was done; run the command again`)
    }
  }

  delete({ metadata: { name, uid } }: LiveStack): Promise<void> {
    return this.client.delete(this.#path(name), uid)
  }

  /** Yields the stack now and after each change. Ends when it has been deleted, or when the signal aborts. */
  async *watch({ metadata: { name, uid } }: LiveStack, signal?: AbortSignal): AsyncGenerator<LiveStack> {
    for (let failures = 0; !signal?.aborted; await sleep(PAUSE_MILLIS)) {
      try {
        const now = await this.find(name)
        if (now?.metadata.uid !== uid) return
        failures = 0
        yield now
        const { resourceVersion } = now.metadata
        const query = { fieldSelector: `metadata.name=${name}`, resourceVersion, timeoutSeconds: `${WATCH_SECONDS}` }
        for await (const event of this.client.watch<HeatStack>(this.#path(), { query, signal })) {
          if (event.type === 'ERROR') break
          yield toLiveStack(event.object)
          if (event.type === 'DELETED') return
        }
      } catch (error) {
        // An API server may restart, and a user who may not watch can still poll.
        if (++failures > MAX_FAILURES) throw error
      }
    }
  }

  /** Turns a refusal by the API server, or a network error, into a UserError. Any other error is returned as it is. */
  toUserError(error: unknown): unknown {
    if (hasCode(error, 404) && error.reason === '') {
      return new UserError('this cluster does not know HeatStacks; install the operator, with its CRD')
    }
    if (error instanceof KubeError || error instanceof KubeconfigError) return new UserError(error.message)
    const cause: unknown = error instanceof AggregateError ? error.errors[0] : error
    if (cause instanceof DOMException && cause.name === 'TimeoutError')
      return new UserError(`no answer from ${this.#server}`)
    const isNetworkError = cause instanceof Error && 'code' in cause && typeof cause.code === 'string'
    if (!isNetworkError || cause instanceof TypeError) return error
    return new UserError(`cannot reach Kubernetes at ${this.#server}: ${cause.message}`)
  }

  #path(name?: string): string {
    return pathOf(HEAT_STACKS, { namespace: this.namespace, name })
  }
}
