import { randomBytes } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { HIDDEN_VALUES_LABEL, nameHash, nameStem } from '../../api/names.ts'
import type { SpecInput } from '../../api/spec.ts'
import { hasCode } from '../../kube/client.ts'
import { type DataObject, pathOf, SECRETS } from '../../kube/objects.ts'
import { UserError } from '../user-error.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { type SpecDraft, extractHiddenValues, inlineHiddenValues } from './draft.ts'

function secretsNamedIn({ parametersFrom = [], environments = [] }: SpecInput): Set<string> {
  return new Set([...parametersFrom, ...environments].flatMap(({ secretKeyRef }) => secretKeyRef?.name ?? []))
}

function textsOf({ data = {} }: DataObject): Map<string, string> {
  return new Map(Object.entries(data).map(([key, text]) => [key, Buffer.from(text, 'base64').toString()]))
}

/**
 * The Secrets that keep one stack's hidden parameter values. New values get a new Secret, so that one write to the
 * spec changes them together with the template. It has no owner reference, because the garbage collector would then
 * delete it after a restore from a backup. The operator deletes it with the stack's state.
 */
export class HiddenValues {
  readonly #cluster: Cluster
  readonly #stack: string
  readonly #secrets: readonly DataObject[]

  private constructor(cluster: Cluster, stack: string, secrets: readonly DataObject[]) {
    this.#cluster = cluster
    this.#stack = stack
    this.#secrets = secrets
  }

  static async read(cluster: Cluster, stack: string, spec: SpecInput | undefined): Promise<HiddenValues> {
    const { client, namespace } = cluster
    const names = [...(spec ? secretsNamedIn(spec) : [])].filter((name) =>
      name.startsWith(`${nameStem(stack)}-hidden-`),
    )
    const found = await Promise.all(
      names.map((name) =>
        client.find<DataObject>(pathOf(SECRETS, { namespace, name })).catch((error: unknown) => {
          if (!hasCode(error, 403)) throw error
          throw new UserError(`the hidden values of ${stack} are in Secret ${name}, which you may not read`)
        }),
      ),
    )
    const own = found.filter((secret) => secret?.metadata.labels?.[HIDDEN_VALUES_LABEL] === nameHash(stack))
    return new HiddenValues(
      cluster,
      stack,
      own.filter((secret) => secret !== undefined),
    )
  }

  toDraft(spec: SpecInput): SpecDraft {
    const texts = new Map(this.#secrets.map((secret) => [secret.metadata.name, textsOf(secret)]))
    return inlineHiddenValues(spec, (reference) => reference && texts.get(reference.name)?.get(reference.key))
  }

  /** The spec that `save` would write, but for the name of a new Secret. */
  specOf(draft: SpecDraft): SpecInput {
    return this.#split(draft).spec
  }

  /** Stores the draft's values, has `write` store its spec, and removes the Secrets that are no longer named. */
  async save(
    draft: SpecDraft,
    write: (spec: SpecInput) => Promise<LiveStack>,
    onWarning: (message: string) => void,
  ): Promise<LiveStack> {
    const remove = ({ metadata }: DataObject): Promise<void> =>
      this.#cluster.client.delete(pathOf(SECRETS, metadata), metadata.uid).catch((error: Error) => {
        onWarning(`Secret ${metadata.name} is not in use, and could not be deleted: ${error.message}`)
      })
    const { spec, values, newName } = this.#split(draft)
    const created = newName === undefined ? undefined : await this.#create(newName, values)
    const stack = await write(spec).catch(async (error: unknown) => {
      // After any other error the spec may have been written, and would then need the Secret.
      if (created && (error instanceof UserError || hasCode(error, 400, 403, 404, 409, 413, 422))) await remove(created)
      throw error
    })
    const named = secretsNamedIn(spec)
    for (const secret of this.#secrets) if (!named.has(secret.metadata.name)) await remove(secret)
    return stack
  }

  /** `newName` is that of the Secret to create, unless there are no values or an existing one has them. */
  #split(draft: SpecDraft): { spec: SpecInput; values: ReadonlyMap<string, string>; newName: string | undefined } {
    const name = `${nameStem(this.#stack)}-hidden-${randomBytes(4).toString('hex')}`
    const { values } = extractHiddenValues(draft, name)
    const unchanged = this.#secrets.find((secret) => isDeepStrictEqual(textsOf(secret), values))
    const { spec } = extractHiddenValues(draft, unchanged?.metadata.name ?? name)
    return { spec, values, newName: unchanged || values.size === 0 ? undefined : name }
  }

  async #create(name: string, values: ReadonlyMap<string, string>): Promise<DataObject> {
    const { client, namespace } = this.#cluster
    const metadata = { name, labels: { [HIDDEN_VALUES_LABEL]: nameHash(this.#stack) } }
    try {
      return await client.create(pathOf(SECRETS, { namespace }), { metadata, stringData: Object.fromEntries(values) })
    } catch (error) {
      if (!hasCode(error, 403)) throw error
      throw new UserError(
        `the hidden values go in a Secret, which cannot be created: ${error.message}. ` +
          '--secret-parameter names one that exists.',
      )
    }
  }
}
