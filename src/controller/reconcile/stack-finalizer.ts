import { HEAT_STACKS, type HeatStack } from '../../api/heat-stack.ts'
import { STACK_FINALIZER } from '../../api/names.ts'
import type { CloudAccess, Connection } from '../../engine/model/desired-state.ts'
import { Failure } from '../../engine/model/failure.ts'
import type { KubeClient } from '../../kube/client.ts'
import { setFinalizer } from '../../kube/finalizers.ts'

/** The operator's finalizer on one HeatStack. Nothing is made in the cloud without it. */
export class StackFinalizer {
  readonly #client: KubeClient
  readonly #latest: () => HeatStack
  /** The version of the HeatStack that is known to have it. */
  #presentOn: HeatStack | undefined
  #removed = false

  constructor(client: KubeClient, latest: () => HeatStack) {
    this.#client = client
    this.#latest = latest
  }

  /** Adds it if it is missing. False if the HeatStack is gone, is going without it, or has been let go by `remove`. */
  async ensure(): Promise<boolean> {
    const object = this.#latest()
    if (this.#removed) return false
    if (this.#presentOn === object) return true
    const stored = await setFinalizer(this.#client, HEAT_STACKS, object, { finalizer: STACK_FINALIZER, present: true })
    const present = stored?.metadata.finalizers?.includes(STACK_FINALIZER) === true
    if (present) this.#presentOn = object
    return present
  }

  /** The engine also calls the cloud on its own timers, perhaps just after `kubectl replace` stripped the finalizer. */
  ensureBeforeConnecting<C>(access: CloudAccess<C>): CloudAccess<C> {
    const connect = async (signal: AbortSignal): Promise<Connection<C>> => {
      if (await this.ensure().catch(() => false)) return access.connect(signal)
      throw new Failure('Transport', "cannot put the operator's finalizer back on the HeatStack")
    }
    return { credentials: access.credentials, connect }
  }

  async remove(object: HeatStack): Promise<void> {
    await setFinalizer(this.#client, HEAT_STACKS, object, { finalizer: STACK_FINALIZER, present: false })
    this.#removed = true
  }
}
