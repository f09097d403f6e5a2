import { clip } from '../../api/clip.ts'
import type { HeatStack } from '../../api/heat-stack.ts'
import type { Status } from '../../api/status.ts'
import { isTerminating } from '../../kube/namespace.ts'
import type { ControllerContext } from './context.ts'
import { STALL_MILLIS } from './stall-timer.ts'
import type { StackSummary } from '../watch/watched-objects.ts'
import { holdsUpCommit } from '../argocd/sync-rules.ts'

const POLL_MILLIS = 2000
/** A try that is deleting resources may succeed, so it gets longer. */
const LONGEST_TRY_MILLIS = 600_000
/** Without the Application, nothing says whether a sync waits, so the delete gets longer. */
const UNSEEN_SYNC_MILLIS = 600_000
const CAUSE_LENGTH = 400

export type StalledDeleteContext = Pick<ControllerContext, 'applications' | 'cache' | 'client' | 'log'>

interface HoldUp {
  readonly cause: string
  /** The Application shows it. Otherwise that cannot be read. */
  readonly isSeen: boolean
}

/** Why a delete does not end by itself, if that is so. `dependents` are the stacks that refer to this one. */
export function stallOfDelete(
  { conditions = [], failure }: Pick<Status, 'conditions' | 'failure'>,
  dependents: readonly Pick<StackSummary, 'deleting' | 'halted'>[],
): string | undefined {
  const ready = conditions.find(({ type, status }) => type === 'Ready' && status === 'False')
  if (!ready) return undefined
  const isStalled =
    !conditions.some(({ type }) => type === 'Reconciling') ||
    (ready.reason === 'ProgressingWithRetry' && failure !== undefined) ||
    ready.reason === 'SourceNotReady' ||
    (ready.reason === 'DependencyNotReady' && dependents.some(({ deleting, halted }) => !deleting || halted))
  return isStalled ? `${ready.reason}: ${clip(ready.message, CAUSE_LENGTH)}` : undefined
}

function isDeletingResources({ stackStatus, resources = [] }: Status): boolean {
  return stackStatus === 'DELETE_IN_PROGRESS' && resources.some(({ status }) => status === 'DELETE_IN_PROGRESS')
}

/**
 * Finds out when one stack's delete has stalled and keeps Argo CD from applying a commit, or may. Argo CD does not ask the
 * health check about an object that is being deleted, so only the HeatStack's removal ends that wait.
 */
export class StalledDelete {
  /** Set once the stack is to be abandoned. */
  abandonBecause: string | undefined
  readonly #context: StalledDeleteContext
  readonly #status: () => Status
  readonly #wake: () => void
  #object: HeatStack | undefined
  #timer: NodeJS.Timeout | undefined
  #since: number | undefined
  #isSeen: boolean | undefined

  constructor(context: StalledDeleteContext, status: () => Status, wake: () => void) {
    this.#context = context
    this.#status = status
    this.#wake = wake
  }

  notice(object: HeatStack): void {
    if (!object.metadata.deletionTimestamp) return
    // A new spec may end the stall.
    if (object.metadata.generation !== this.#object?.metadata.generation) this.#since = undefined
    this.#object = object
    if (object.application && !this.#timer) this.#pollLater()
  }

  close(): void {
    this.#object = undefined
    clearTimeout(this.#timer)
  }

  #pollLater(): void {
    this.#timer = setTimeout(() => void this.#poll(), POLL_MILLIS).unref()
  }

  async #poll(): Promise<void> {
    const object = this.#object
    if (!object) return
    const because = await this.#reasonToAbandon(object).catch((error: unknown): undefined => {
      const { namespace, name } = object.metadata
      this.#context.log.warn({ namespace, stack: name, error: String(error) }, "cannot read Argo CD's Application")
      this.#since = undefined
    })
    if (!this.#object) return
    if (because === undefined) return this.#pollLater()
    this.abandonBecause = because
    this.#wake()
  }

  async #reasonToAbandon(object: HeatStack): Promise<string | undefined> {
    const holdUp = await this.#holdUp(object)
    if (holdUp?.isSeen !== this.#isSeen) this.#since = undefined
    this.#isSeen = holdUp?.isSeen
    if (!holdUp) return undefined
    const millis = performance.now() - (this.#since ??= performance.now())
    if (holdUp.isSeen) {
      const patience = isDeletingResources(this.#status()) ? LONGEST_TRY_MILLIS : STALL_MILLIS
      if (millis < patience) return undefined
      return `its delete has stalled and keeps Argo CD from syncing a commit (${holdUp.cause})`
    }
    if (millis < UNSEEN_SYNC_MILLIS) return undefined
    // The state would go with the namespace, and nothing could then finish the delete.
    if (await isTerminating(this.#context.client, object.metadata.namespace)) {
      this.#since = undefined
      return undefined
    }
    return (
      'its delete has been stalled for 10 minutes, and may keep Argo CD, whose Application the operator cannot read, ' +
      `from syncing a commit (${holdUp.cause})`
    )
  }

  async #holdUp(object: HeatStack): Promise<HoldUp | undefined> {
    const { applications, cache } = this.#context
    const { namespace, name, generation } = object.metadata
    const status = this.#status()
    if (status.observedGeneration !== generation) return undefined
    const mayHaveDependents = status.conditions?.some(({ reason }) => reason === 'DependencyNotReady')
    const others = mayHaveDependents ? cache.summaries.list(namespace) : []
    const cause = stallOfDelete(
      status,
      others.filter(({ dependencies }) => dependencies.includes(name)),
    )
    if (cause === undefined || !object.application) return undefined
    const tracking = await applications.tracking(object)
    if (!tracking) return object.application.isGuess ? undefined : { cause, isSeen: false }
    return holdsUpCommit(tracking.application, tracking.stack) ? { cause, isSeen: true } : undefined
  }
}
