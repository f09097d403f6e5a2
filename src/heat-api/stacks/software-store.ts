import { z } from 'zod'
import type { KubeClient } from '../../kube/client.ts'
import { parseJson } from '../../kube/json.ts'
import { type DataObject, pathOf, SECRETS } from '../../kube/objects.ts'
import { checkTextSize } from './input-secrets.ts'
import { CONTENT_LABEL, UUID } from './names.ts'

const fields = z.record(z.string(), z.unknown())

const configSchema = z.object({
  id: z.string(),
  name: z.string().nullable(),
  group: z.string(),
  config: z.unknown(),
  inputs: z.array(fields),
  outputs: z.array(fields),
  options: fields,
  creation_time: z.string().nullable(),
})

const deploymentSchema = z.object({
  id: z.string(),
  server_id: z.string(),
  config_id: z.string().nullable(),
  input_values: fields,
  output_values: fields.nullable(),
  action: z.string(),
  status: z.string(),
  status_reason: z.string(),
  creation_time: z.string().nullable(),
  updated_time: z.string().nullish(),
})

export type SoftwareConfig = z.output<typeof configSchema>
export type SoftwareDeployment = z.output<typeof deploymentSchema>

/** One kind of object that belongs to no stack. Each is a Secret of its project's namespace. */
export class SoftwareStore<T extends { readonly id: string }> {
  readonly #client: KubeClient
  readonly #kind: string
  readonly #schema: z.ZodType<T>

  private constructor(client: KubeClient, kind: string, schema: z.ZodType<T>) {
    this.#client = client
    this.#kind = kind
    this.#schema = schema
  }

  static configs(client: KubeClient): SoftwareStore<SoftwareConfig> {
    return new SoftwareStore(client, 'software-config', configSchema)
  }

  static deployments(client: KubeClient): SoftwareStore<SoftwareDeployment> {
    return new SoftwareStore(client, 'software-deployment', deploymentSchema)
  }

  async create(namespace: string, object: T): Promise<void> {
    const metadata = { name: this.#name(object.id), labels: { [CONTENT_LABEL]: this.#kind } }
    await this.#client.create(
      pathOf(SECRETS, { namespace }),
      { metadata, stringData: stored(object) },
      { metadataOnly: true },
    )
  }

  async find(namespace: string, id: string): Promise<T | undefined> {
    return this.#parse(await this.#secret(namespace, id))
  }

  async list(namespace: string): Promise<T[]> {
    const query = { labelSelector: `${CONTENT_LABEL}=${this.#kind}` }
    const pages = await Array.fromAsync(this.#client.pages<DataObject>(pathOf(SECRETS, { namespace }), { query }))
    return pages.flatMap(({ items }) => items.flatMap((secret) => this.#parse(secret) ?? []))
  }

  /** Undefined if there is none. Throws KubeError with the code 409 if another caller has changed it meanwhile. */
  async update(namespace: string, id: string, change: (object: T) => T): Promise<T | undefined> {
    const secret = await this.#secret(namespace, id)
    const before = this.#parse(secret)
    if (!secret || !before) return undefined
    const after = change(before)
    const body = { metadata: { resourceVersion: secret.metadata.resourceVersion }, stringData: stored(after) }
    await this.#client.patch(pathOf(SECRETS, secret.metadata), body, { metadataOnly: true })
    return after
  }

  /** False if there is none. */
  async delete(namespace: string, id: string): Promise<boolean> {
    const secret = await this.#secret(namespace, id)
    if (secret) await this.#client.delete(pathOf(SECRETS, secret.metadata), secret.metadata.uid)
    return secret !== undefined
  }

  #name(id: string): string {
    return `heatstack-${this.#kind}-${id}`
  }

  async #secret(namespace: string, id: string): Promise<DataObject | undefined> {
    const secret = UUID.test(id)
      ? await this.#client.find<DataObject>(pathOf(SECRETS, { namespace, name: this.#name(id) }))
      : undefined
    return secret?.metadata.labels?.[CONTENT_LABEL] === this.#kind ? secret : undefined
  }

  #parse(secret: DataObject | undefined): T | undefined {
    return this.#schema.safeParse(parseJson(Buffer.from(secret?.data?.object ?? '', 'base64').toString())).data
  }
}

function stored(object: object): { object: string } {
  const text = JSON.stringify(object)
  checkTextSize('The object', text)
  return { object: text }
}
