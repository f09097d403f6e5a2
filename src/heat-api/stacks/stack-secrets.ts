import { randomBytes } from 'node:crypto'
import { HEAT_STACKS, type HeatStack } from '../../api/heat-stack.ts'
import { hasCode, type KubeClient } from '../../kube/client.ts'
import { Informer, type Log } from '../../kube/informer.ts'
import { type KubeObject, type Metadata, type ObjectName, pathOf, SECRETS } from '../../kube/objects.ts'
import { CONTENT_LABEL, FOR_ANNOTATION } from './names.ts'
import { type StackSummary, summarise } from './summary.ts'

/** Longer than any request that makes a Secret and then names it in a HeatStack. */
const IN_FLIGHT_MILLIS = 120_000

export type SecretKind = 'input' | 'credential'

export interface NewSecret {
  readonly kind: SecretKind
  readonly name: string
  readonly annotations?: Readonly<Record<string, string>>
  readonly texts: Readonly<Record<string, string>>
}

/** No request can choose a Secret's name, and no two requests share one. */
export function secretName(kind: SecretKind, stackId: string): string {
  return `heatstack-${kind}-${stackId}-${randomBytes(5).toString('hex')}`
}

export interface StackSecretsOptions {
  readonly client: KubeClient
  readonly log: Log
  readonly watched: readonly string[]
  /** As the watch has it. */
  stackNamed(name: ObjectName): StackSummary | undefined
}

/**
 * The Secrets with stacks' inputs and credentials. Each is written before the HeatStack that names it, so that a stack is
 * always whole, and what a request that was cut short has left is found here.
 */
export class StackSecrets {
  readonly #options: StackSecretsOptions
  readonly #informer: Informer<KubeObject, KubeObject>

  constructor(options: StackSecretsOptions) {
    const { client, log, watched } = options
    this.#options = options
    this.#informer = new Informer({
      client,
      log,
      collection: SECRETS,
      namespaces: watched,
      selector: `${CONTENT_LABEL} in (input,credential)`,
      metadataOnly: true,
      keep: ({
        metadata: { name, namespace, uid, resourceVersion, creationTimestamp, labels, annotations },
      }): KubeObject => ({
        metadata: { name, namespace, uid, resourceVersion, creationTimestamp, labels, annotations },
      }),
      onChange(): void {},
    })
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#informer.start(signal)
  }

  list(kind: SecretKind, namespace?: string): Metadata[] {
    return this.#informer
      .list(namespace)
      .flatMap(({ metadata }) => (metadata.labels?.[CONTENT_LABEL] === kind ? metadata : []))
  }

  async create(stack: ObjectName, { kind, name, annotations, texts }: NewSecret): Promise<Metadata> {
    const metadata = {
      name,
      labels: { [CONTENT_LABEL]: kind },
      annotations: { ...annotations, [FOR_ANNOTATION]: stack.name },
    }
    const body = { metadata, immutable: true, stringData: texts }
    return (
      await this.#options.client.create(pathOf(SECRETS, { namespace: stack.namespace }), body, { metadataOnly: true })
    ).metadata
  }

  delete(secret: Metadata): Promise<void> {
    return this.#options.client.delete(pathOf(SECRETS, secret), secret.uid)
  }

  async annotate(secret: ObjectName, annotations: Readonly<Record<string, string>>): Promise<void> {
    await this.#options.client
      .patch(pathOf(SECRETS, secret), { metadata: { annotations } }, { metadataOnly: true })
      .catch((error: unknown) => {
        if (!hasCode(error, 404)) throw error
      })
  }

  /** Deletes those of these Secrets that hold input. */
  async deleteInputs(namespace: string, names: readonly string[]): Promise<void> {
    const { client } = this.#options
    const deletions = names.map(async (name) => {
      const secret =
        this.#informer.get({ namespace, name }) ??
        (await client.find(pathOf(SECRETS, { namespace, name }), { metadataOnly: true }))
      if (secret?.metadata.labels?.[CONTENT_LABEL] === 'input') await this.delete(secret.metadata)
    })
    await Promise.all(deletions)
  }

  /** Whether no HeatStack names it, nor will. `wasNamed` says that one did, so that its request is over. */
  async isUnused(secret: Metadata, wasNamed: boolean): Promise<boolean> {
    const stack = { namespace: secret.namespace, name: secret.annotations?.[FOR_ANNOTATION] ?? '' }
    if (this.#options.stackNamed(stack)?.secrets.includes(secret.name)) return false
    if (!wasNamed && Date.now() - Date.parse(secret.creationTimestamp ?? '') < IN_FLIGHT_MILLIS) return false
    const object =
      stack.name === '' ? undefined : await this.#options.client.find<HeatStack>(pathOf(HEAT_STACKS, stack))
    return !object || !summarise(object).secrets.includes(secret.name)
  }

  async deleteUnusedInputs(): Promise<void> {
    for (const secret of this.list('input')) if (await this.isUnused(secret, false)) await this.delete(secret)
  }
}
