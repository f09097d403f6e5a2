import type { InboxStore } from '../signals/inbox.ts'
import { GROUP, nameHash, nameStem, STACK_ANNOTATION, STATE_FINALIZER, STATE_LABEL } from '../api/names.ts'
import { hasCode, type KubeClient } from '../kube/client.ts'
import { type DataObject, type ObjectName, pathOf, SECRETS } from '../kube/objects.ts'

export function inboxName({ namespace, name }: ObjectName): ObjectName {
  return { namespace, name: `heatstack-inbox-${nameStem(name)}-${nameHash(name)}` }
}

/** A Secret with one key for each signal. It is labelled and guarded as state, so it lives and goes with the state. */
export class InboxSecret implements InboxStore {
  readonly #client: KubeClient
  readonly #stack: ObjectName
  readonly #path: string

  constructor(client: KubeClient, stack: ObjectName) {
    this.#client = client
    this.#stack = stack
    this.#path = pathOf(SECRETS, inboxName(stack))
  }

  async ensure(): Promise<void> {
    const { namespace, name } = this.#stack
    if (await this.#client.find(this.#path, { metadataOnly: true })) return
    const metadata = {
      ...inboxName(this.#stack),
      labels: { [STATE_LABEL]: nameHash(name) },
      annotations: { [STACK_ANNOTATION]: name },
      finalizers: [STATE_FINALIZER],
    }
    await this.#client.create(pathOf(SECRETS, { namespace }), { metadata, type: `${GROUP}/inbox` })
  }

  async read(): ReturnType<InboxStore['read']> {
    const secret = await this.#client.find<DataObject>(this.#path)
    const entries = Object.entries(secret?.data ?? {}).map(([id, text]) => [id, Buffer.from(text, 'base64')] as const)
    return secret && { version: secret.metadata.resourceVersion, entries: new Map(entries) }
  }

  add(entries: ReadonlyMap<string, Buffer>, resourceVersion: string): Promise<boolean> {
    const data = Object.fromEntries([...entries].map(([id, bytes]) => [id, bytes.toString('base64')]))
    return this.#patch({ metadata: { resourceVersion }, data })
  }

  async remove(ids: readonly string[]): Promise<void> {
    await this.#patch({ data: Object.fromEntries(ids.map((id) => [id, null])) })
  }

  async #patch(body: object): Promise<boolean> {
    try {
      await this.#client.patch(this.#path, body, { metadataOnly: true })
      return true
    } catch (error) {
      if (hasCode(error, 404, 409)) return false
      throw error
    }
  }
}
