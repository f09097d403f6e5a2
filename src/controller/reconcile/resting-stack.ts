import type { Spec } from '../../api/spec.ts'
import type { Rest, StackMemory } from '../../engine/index.ts'
import type { ObjectOwner } from '../../engine/model/object-owners.ts'
import type { Metadata } from '../../kube/objects.ts'
import type { ControllerContext } from './context.ts'

/** A stack is loaded this long before it is due, so that those which are due together can share their reads. */
const LEAD_MILLIS = 10_000
/** Node fires a longer timer at once. A stack that is loaded too early is only unloaded again. */
const LONGEST_TIMER = 2 ** 31 - 1

type RestContext = Pick<ControllerContext, 'references' | 'unloadMillis'>

function leadOf({ unloadMillis }: RestContext): number {
  return Math.min(LEAD_MILLIS, unloadMillis)
}

/** A stack that would have to be loaded again before this time is not worth unloading. */
export function shortestRestUntil(context: RestContext): number {
  return Date.now() + 2 * leadOf(context)
}

/** Stands in for a stack's engine and publisher while they are unloaded, and says when they are needed again. */
export class RestingStack {
  readonly memory: StackMemory
  /** The one that the engine had been given. */
  readonly generation: number | undefined
  readonly #owned: readonly ObjectOwner[]
  readonly #context: RestContext
  readonly #wake: () => void
  readonly #timer: NodeJS.Timeout | undefined

  constructor(context: RestContext, stack: Metadata, rest: Rest, outputsTo: Spec['outputsTo'], wake: () => void) {
    this.memory = rest.memory
    this.generation = stack.generation
    this.#owned = rest.owned
    this.#context = context
    this.#wake = wake
    if (rest.until !== Infinity)
      this.#timer = setTimeout(wake, Math.min(rest.until - leadOf(context) - Date.now(), LONGEST_TIMER))
    const { namespace } = stack
    if (outputsTo?.configMap) context.references.add(wake, 'ConfigMap', { namespace, name: outputsTo.configMap })
    if (outputsTo?.secret) context.references.add(wake, 'Secret', { namespace, name: outputsTo.secret })
  }

  owned(ids: ReadonlySet<string>): ObjectOwner[] {
    return this.#owned.filter(({ id }) => ids.has(id))
  }

  close(): void {
    clearTimeout(this.#timer)
    this.#context.references.clear(this.#wake)
  }
}
