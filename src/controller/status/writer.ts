import { isDeepStrictEqual } from 'node:util'
import { HEAT_STACKS, type HeatStack, statusOf } from '../../api/heat-stack.ts'
import type { Status } from '../../api/status.ts'
import { type KubeClient, KubeError } from '../../kube/client.ts'
import { pathOf } from '../../kube/objects.ts'
import { fromWire, toWire } from '../../kube/json.ts'

/** A large spec leaves less room for status. etcd's refusal reaches us as a plain 500. */
export function isTooLarge(error: unknown): boolean {
  return error instanceof KubeError && (error.code === 413 || /too large|larger than max/.test(error.message))
}

/** The only writer of one HeatStack's status. */
export class StatusWriter {
  readonly #client: KubeClient
  #latest: HeatStack
  /** Of `#latest`, once it has been asked for. */
  #status: Status | undefined

  constructor(client: KubeClient, object: HeatStack) {
    this.#client = client
    this.#latest = object
  }

  get status(): Status {
    return (this.#status ??= statusOf(this.#latest))
  }

  /** The watch may still be behind our own last write. */
  notice(object: HeatStack): void {
    if (Number(object.metadata.resourceVersion) >= Number(this.#latest.metadata.resourceVersion)) this.#take(object)
  }

  /** False if it was there already. */
  async write(status: Status): Promise<boolean> {
    const value = fromWire(toWire(status))
    if (isDeepStrictEqual(value, this.#latest.status)) return false
    const { metadata } = this.#latest
    const patch = [
      { op: 'test', path: '/metadata/uid', value: metadata.uid },
      { op: 'add', path: '/status', value },
    ]
    const stored = await this.#client.patch(`${pathOf(HEAT_STACKS, metadata)}/status`, patch, { metadataOnly: true })
    this.#take({ metadata: { ...metadata, resourceVersion: stored.metadata.resourceVersion }, status: value })
    return true
  }

  #take(object: HeatStack): void {
    this.#latest = object
    this.#status = undefined
  }
}
