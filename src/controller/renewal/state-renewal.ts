import { nameHash, STATE_FINALIZER, STATE_LABEL } from '../../api/names.ts'
import type { Limits } from '../../hot/core/limits.ts'
import type { KubeClient } from '../../kube/client.ts'
import { isTerminating } from '../../kube/namespace.ts'
import { type KubeObject, type ObjectName, pathOf, SECRETS } from '../../kube/objects.ts'
import { destroyState } from '../../store/destroy.ts'
import { inboxName } from '../../store/inbox-secret.ts'
import { moveState } from '../../store/move.ts'
import { segmentName } from '../../store/segment.ts'
import type { EventRecorder } from '../status/event-recorder.ts'
import type { ClusterCache } from '../watch/cluster-cache.ts'

/** In settle times. The HeatStack's own deletion often follows, and then nothing needs to be done. */
const DELAY = 10

const DELETED =
  "Someone has deleted a Secret of this stack's state. Only its finalizer keeps it, and backup tools skip it, so the " +
  'operator moves the state to new Secrets.'

interface RenewalContext {
  readonly client: KubeClient
  readonly cache: ClusterCache
  readonly limits: Limits
  readonly settleMillis: number
}

function isDeleted({ metadata }: KubeObject): boolean {
  return metadata.deletionTimestamp !== undefined
}

/**
 * Replaces state Secrets that were deleted and are held only by their finalizer. A deletion cannot be taken back and the
 * names are needed again, so the state moves to a temporary name and back.
 */
export class StateRenewal {
  readonly #context: RenewalContext
  readonly #stack: ObjectName
  readonly #temporary: ObjectName
  readonly #recorder: Pick<EventRecorder, 'warn'>
  readonly #wake: () => void
  #timer: NodeJS.Timeout | undefined
  #noticedAt: number | undefined
  #warned = false
  /** The state may be under the temporary name, which the cache shows late. */
  #unfinished = false

  constructor(
    context: RenewalContext,
    { namespace, name }: ObjectName,
    recorder: Pick<EventRecorder, 'warn'>,
    wake: () => void,
  ) {
    this.#context = context
    this.#stack = { namespace, name }
    this.#temporary = { namespace, name: `${name}.renewal-${nameHash(name)}` }
    this.#recorder = recorder
    this.#wake = wake
  }

  /** Call it before the state is loaded. It also finishes a renewal that a crash cut short. `unload` stops the engine. */
  async run(atRest: boolean, unload: () => Promise<void>): Promise<void> {
    const { client, cache, limits } = this.#context
    const first = segmentName(this.#temporary, 0)
    if (cache.stubs.Secret.get(first) && (await client.find(pathOf(SECRETS, first), { metadataOnly: true })))
      this.#unfinished = true
    const begins = !this.#unfinished && this.#isDue() && atRest && (await this.#isPossible())
    if (!begins && !this.#unfinished) return
    await unload()
    this.#unfinished = true
    if (begins) await moveState(client, this.#stack, this.#temporary, limits)
    const { kind } = await moveState(client, this.#temporary, this.#stack, limits)
    // What is left there is a part of a copy.
    if (kind === 'absent') await destroyState(client, this.#temporary)
    this.#unfinished = false
    this.#noticedAt = undefined
  }

  close(): void {
    clearTimeout(this.#timer)
  }

  /** It runs at every reconcile, so it looks the Secrets up by name and lists none. */
  #hasDeletedSecret(): boolean {
    const secrets = this.#context.cache.stubs.Secret
    for (let index = 0, secret; (secret = secrets.get(segmentName(this.#stack, index))); index++) {
      if (isDeleted(secret)) return true
    }
    const inbox = secrets.get(inboxName(this.#stack))
    return inbox !== undefined && isDeleted(inbox)
  }

  #isDue(): boolean {
    const { settleMillis } = this.#context
    clearTimeout(this.#timer)
    if (!this.#hasDeletedSecret()) {
      this.#noticedAt = undefined
      this.#warned = false
      return false
    }
    const delay = Math.max(DELAY * settleMillis, 1000)
    this.#timer = setTimeout(this.#wake, delay).unref()
    this.#noticedAt ??= performance.now()
    return performance.now() - this.#noticedAt >= delay - 1
  }

  async #isPossible(): Promise<boolean> {
    const { client } = this.#context
    const { namespace, name } = this.#stack
    const secrets = await client.select(pathOf(SECRETS, { namespace }), `${STATE_LABEL}=${nameHash(name)}`)
    if (!secrets.some(isDeleted) || (await isTerminating(client, namespace))) return false
    if (!this.#warned) this.#recorder.warn('StateDeleted', DELETED)
    this.#warned = true
    // Another finalizer would keep an emptied Secret, and its name, for as long as it likes.
    return secrets.every(({ metadata }) => (metadata.finalizers ?? []).every((each) => each === STATE_FINALIZER))
  }
}
