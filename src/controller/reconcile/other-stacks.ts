import { HEAT_STACKS } from '../../api/heat-stack.ts'
import { MOVED_WITH_ANNOTATION } from '../../api/names.ts'
import { Failure } from '../../engine/model/failure.ts'
import { stackDigest } from '../../engine/model/marker.ts'
import type { OtherStacks } from '../../engine/model/moves.ts'
import type { Changes, StateStore, WriteOptions } from '../../engine/model/state-store.ts'
import { hasCode, type KubeClient } from '../../kube/client.ts'
import { type ObjectName, pathOf, SECRETS } from '../../kube/objects.ts'
import { destroyState } from '../../store/destroy.ts'
import { loadState, type StoredState } from '../../store/load.ts'
import { segmentName } from '../../store/segment.ts'
import type { ControllerContext } from './context.ts'

type OthersContext = Pick<ControllerContext, 'client' | 'limits' | 'cache' | 'clusterName' | 'log'>

function unreachable(error: unknown): never {
  throw new Failure(
    'Transport',
    `the state of another stack cannot be read: ${error instanceof Error ? error.message : String(error)}`,
  )
}

/** What a stack's engine needs for moves between stacks. It works through stored state, so any thread or process may run the other. */
export function otherStacksOf(
  context: OthersContext,
  self: ObjectName,
  onRead: (other: ObjectName) => void,
): OtherStacks {
  const { client, limits, cache, clusterName, log } = context
  const { namespace } = self

  const load = async (name: string): Promise<StoredState & { kind: 'readable' }> => {
    onRead({ namespace, name })
    const state = await loadState(client, { namespace, name }, { limits, readOnly: true }).catch(unreachable)
    if (state.kind === 'readable' && !state.store.isCopy) return state
    const why = state.kind === 'readable' ? 'It is a restored copy that nobody has claimed.' : state.message
    throw new Failure('Template', `spec.moved needs the state of HeatStack ${name}. ${why}`)
  }

  const statusOf: OtherStacks['statusOf'] = (name) => {
    const summary = cache.summaries.get({ namespace, name })
    if (summary) return summary.notReady === 'Progressing' && !summary.deleting ? 'busy' : 'idle'
    return cache.stubs.Secret.get(segmentName({ namespace, name }, 0))?.abandoned ? 'abandoned' : 'idle'
  }

  return {
    takers: () =>
      cache.takers.of(self).map((name) => ({
        name,
        entries: cache.summaries.get({ namespace, name })?.takes.filter(({ stack }) => stack === self.name) ?? [],
      })),
    read: async (name) => (await load(name)).documents,
    statusOf,
    digestOf: (name) => stackDigest(clusterName, namespace, name),
    async openAbandoned(name) {
      if (statusOf(name) !== 'abandoned') return undefined
      const { documents, store } = await load(name)
      // The watches may lag. A HeatStack that is made after this check finds its first write fenced, or fences ours.
      const hasHeatStack = async (): Promise<boolean> =>
        (await client.find(pathOf(HEAT_STACKS, { namespace, name }), { metadataOnly: true }).catch(unreachable)) !==
        undefined
      if (documents.size === 0 || (await hasHeatStack())) return undefined
      const destroy = async (): Promise<void> => {
        if (await hasHeatStack()) return
        await store
          .fence()
          .then(() => destroyState(client, { namespace, name }))
          .catch(unreachable)
        log.info({ namespace, stack: name, to: self.name }, 'removed abandoned state whose resources have all moved')
      }
      return { documents, store, destroy }
    },
  }
}

/** The annotation by which other stacks, and the signal endpoint, find the stack that resources have moved to. */
export class MovedWithAnnotation {
  readonly #client: KubeClient
  readonly #secret: ObjectName
  #written: string

  constructor({ client, cache }: Pick<OthersContext, 'client' | 'cache'>, stack: ObjectName) {
    this.#client = client
    this.#secret = segmentName(stack, 0)
    this.#written = cache.stubs.Secret.get(this.#secret)?.movedWith.join(',') ?? ''
  }

  async set(names: readonly string[]): Promise<void> {
    const value = names.join(',')
    if (value === this.#written) return
    const body = { metadata: { annotations: { [MOVED_WITH_ANNOTATION]: value || null } } }
    try {
      await this.#client.patch(pathOf(SECRETS, this.#secret), body, { metadataOnly: true })
      this.#written = value
    } catch (error) {
      // The write that makes the Secret is still to come.
      if (!hasCode(error, 404)) throw error
    }
  }

  /** The annotation is written before the state that it leads to. */
  setBeforeWrites(store: StateStore, names: () => readonly string[]): StateStore {
    const write = async (changes: Changes, options?: WriteOptions): Promise<void> => {
      await this.set(names())
      await store.write(changes, options)
    }
    return { write, fence: (): Promise<void> => store.fence() }
  }
}
