import { z } from 'zod'
import { hasCode, type KubeClient } from '../../kube/client.ts'
import { parseJson } from '../../kube/json.ts'
import { CONFIG_MAPS, type DataObject, pathOf } from '../../kube/objects.ts'
import { stackReason } from '../protocol/reasons.ts'
import { CONTENT_LABEL, UUID } from './names.ts'
import type { ProjectNamespaces } from './namespaces.ts'
import type { StackFacts, StackSummary } from './summary.ts'

const KEEP_MILLIS = 24 * 3_600_000
const SELECTOR = `${CONTENT_LABEL}=deleted-stack`

const recordSchema = z.object({
  projectId: z.string(),
  id: z.string(),
  name: z.string(),
  description: z.string(),
  owner: z.string().optional(),
  tags: z.array(z.string()),
  timeoutMinutes: z.number().optional(),
  disableRollback: z.boolean(),
  createdAt: z.number().optional(),
  updatedAt: z.number().optional(),
  deletedAt: z.number(),
})

function factsIn(record: DataObject): StackFacts | undefined {
  const stored = recordSchema.safeParse(parseJson(record.data?.stack ?? '')).data
  return stored && { ...stored, status: 'DELETE_COMPLETE', reason: stackReason('DELETE_COMPLETE', '') }
}

const recordName = (id: string): string => `heatstack-deleted-${id}`

/** For a day, a ConfigMap says that a stack was deleted. It counts only once the HeatStack has gone. */
export class DeletedStacks {
  readonly #client: KubeClient
  readonly #namespaces: ProjectNamespaces

  constructor(client: KubeClient, namespaces: ProjectNamespaces) {
    this.#namespaces = namespaces
    this.#client = client
  }

  async record(stack: StackSummary): Promise<void> {
    const { namespace } = stack.metadata
    const metadata = { namespace, name: recordName(stack.id), labels: { [CONTENT_LABEL]: 'deleted-stack' } }
    const data = {
      stack: JSON.stringify(recordSchema.parse({ ...stack, updatedAt: Date.now(), deletedAt: Date.now() })),
    }
    await this.#client
      .create(pathOf(CONFIG_MAPS, { namespace }), { metadata, data })
      .catch((error: unknown) =>
        hasCode(error, 409) ? this.#client.patch(pathOf(CONFIG_MAPS, metadata), { data }) : Promise.reject(error),
      )
      .catch((error: unknown) => {
        // A quota, or the deletion of the namespace, must not hold a stack's delete back.
        if (!hasCode(error, 403, 404)) throw error
      })
  }

  async find(namespace: string, id: string): Promise<StackFacts | undefined> {
    if (!UUID.test(id)) return undefined
    const record = await this.#client.find<DataObject>(pathOf(CONFIG_MAPS, { namespace, name: recordName(id) }))
    return record && this.#inProject(record)
  }

  /** Without a namespace, those of the whole cluster. */
  async list(namespace?: string): Promise<StackFacts[]> {
    return (await this.#records(namespace)).flatMap((record) => this.#inProject(record) ?? [])
  }

  async deleteOld(namespace?: string): Promise<void> {
    for (const record of await this.#records(namespace)) {
      const { metadata } = record
      if (Date.now() - (factsIn(record)?.deletedAt ?? 0) > KEEP_MILLIS)
        await this.#client.delete(pathOf(CONFIG_MAPS, metadata), metadata.uid)
    }
  }

  /** Anyone may write a ConfigMap in a namespace of their own, so a record counts only in that of its project. */
  #inProject(record: DataObject): StackFacts | undefined {
    const facts = factsIn(record)
    return facts?.projectId === this.#namespaces.projectOf(record.metadata.namespace) ? facts : undefined
  }

  async #records(namespace: string | undefined): Promise<DataObject[]> {
    const pages = this.#client.pages<DataObject>(pathOf(CONFIG_MAPS, { namespace }), {
      query: { labelSelector: SELECTOR },
    })
    return (await Array.fromAsync(pages)).flatMap(({ items }) => items)
  }
}
