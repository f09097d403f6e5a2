import { LRUCache } from 'lru-cache'
import type { Cluster, LiveStack } from '../../../client/cluster/cluster.ts'
import { phaseOf } from '../../../client/cluster/phase.ts'
import { readStackDetails, type StackDetails } from '../../../client/inspect/stack-details.ts'
import { readStaticGraph } from '../../../client/inspect/static-graph.ts'
import { UserError } from '../../../client/user-error.ts'
import type { ObjectName } from '../../../kube/objects.ts'

type Sources = Awaited<ReturnType<typeof readStaticGraph>>

/** State can change while status stays the same, but hardly does in a stack that is ready. */
const KEPT_MILLIS = { ready: 30_000, other: 3000 }

export class NotFound extends UserError {}

/** The user's cluster. One page asks several questions of a stack, so what is slow to read is kept for a moment. */
export class Session {
  readonly cluster: Cluster

  readonly #details = new LRUCache<string, StackDetails, LiveStack>({
    max: 4,
    ttl: KEPT_MILLIS.other,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => readStackDetails(this.in(context.metadata), context),
  })

  readonly #sources = new LRUCache<string, Sources, LiveStack>({
    max: 4,
    ttl: 30_000,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => readStaticGraph(this.in(context.metadata), context),
  })

  constructor(cluster: Cluster) {
    this.cluster = cluster
  }

  in({ namespace }: Pick<ObjectName, 'namespace'>): Cluster {
    return this.cluster.inNamespace(namespace)
  }

  /** With `uid`, it refuses another stack that has taken the name since the page was drawn. */
  async live({ namespace, name, uid }: ObjectName & { readonly uid?: string }): Promise<LiveStack> {
    const stack = await this.in({ namespace }).find(name)
    if (!stack) throw new NotFound(`there is no HeatStack "${name}" in namespace ${namespace}`)
    if (uid === undefined || uid === stack.metadata.uid) return stack
    throw new UserError(`${name} has been deleted and made again meanwhile, so nothing was done`)
  }

  async details(name: ObjectName): Promise<StackDetails> {
    const stack = await this.live(name)
    const ttl = phaseOf(stack) === 'ready' ? KEPT_MILLIS.ready : KEPT_MILLIS.other
    return this.#details.forceFetch(`${stack.metadata.uid} ${stack.metadata.resourceVersion}`, { context: stack, ttl })
  }

  /** What the spec asks for, as far as the user may read it. */
  sources(stack: LiveStack): Promise<Sources> {
    const { metadata, spec, status } = stack
    const key = JSON.stringify([metadata.uid, metadata.generation, status.revision?.desired, status.failure?.source])
    return this.#sources.forceFetch(key, { context: { metadata, spec, status } })
  }
}
