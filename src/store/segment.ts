import { randomUUID } from 'node:crypto'
import { Fenced, OUTPUTS_DOCUMENT, StoreFull } from '../engine/model/state-store.ts'
import { GROUP, nameHash, nameStem, STACK_ANNOTATION, STATE_FINALIZER, STATE_LABEL } from '../api/names.ts'
import { hasCode, type KubeClient, KubeError } from '../kube/client.ts'
import { type DataObject, type KubeObject, type ObjectName, pathOf, SECRETS } from '../kube/objects.ts'
import { compress, decompress } from './compression.ts'
import { bytesOf, formatEntry, type Entry, parseEntry } from './entries.ts'
import { DOCUMENTS_KEY, UNPACKED_BYTES } from './segment-lines.ts'

/** `<writer>/<count>`. After a conflict it tells another writer's write from our own, whose response was lost, and from a change of labels. */
const WRITE_ANNOTATION = `${GROUP}/write`
const ATTEMPTS = 5

/** Segment 0, the first Secret, also holds the manifest. */
export function segmentName(stack: ObjectName, index: number): ObjectName {
  const first = `heatstack-state-${nameStem(stack.name)}-${nameHash(stack.name)}`
  return { namespace: stack.namespace, name: index === 0 ? first : `${first}.${index}` }
}

/** A quota, a terminating namespace and an admission webhook each refuse a new Secret with a code of their own. A 429 says only that the API server is busy. */
export function asStoreFull(error: unknown): unknown {
  return error instanceof KubeError && error.code !== 429
    ? new StoreFull(`another Secret is needed: ${error.message}`)
    : error
}

function writeIdOf({ metadata }: KubeObject): string {
  return metadata.annotations?.[WRITE_ANNOTATION] ?? ''
}

/** The outputs come first, so that they can be read without unpacking the rest. */
function formatEntries(entries: ReadonlyMap<string, Entry>): string {
  const outputs = entries.get(OUTPUTS_DOCUMENT)
  const others = [...entries.values()].filter((entry) => entry !== outputs)
  return (outputs ? [outputs, ...others] : others).map(formatEntry).join('')
}

/** One Secret of a stack's state, written only if no other writer has written it since it was read. */
export class Segment {
  readonly #client: KubeClient
  readonly #path: string
  readonly #writer = randomUUID()
  readonly #writeIdWhenRead: string
  readonly uid: string
  #resourceVersion: string
  #writes = 0
  #bytes = 0
  /** As last acknowledged. */
  entries: ReadonlyMap<string, Entry> = new Map()
  /** The last write failed, so the Secret may hold either `entries` or what that write carried. */
  writeUnconfirmed = false

  constructor(client: KubeClient, secret: KubeObject) {
    this.#client = client
    this.#path = pathOf(SECRETS, secret.metadata)
    this.#writeIdWhenRead = writeIdOf(secret)
    this.#resourceVersion = secret.metadata.resourceVersion
    this.uid = secret.metadata.uid
  }

  static async read(client: KubeClient, secret: DataObject): Promise<Segment> {
    const segment = new Segment(client, secret)
    const stored = secret.data?.[DOCUMENTS_KEY]
    const text = stored ? (await decompress(Buffer.from(stored, 'base64'), UNPACKED_BYTES)).toString() : ''
    const entries = text.split('\n').filter(Boolean).map(parseEntry)
    segment.entries = new Map(entries.map((entry) => [entry.key, entry]))
    segment.#bytes = bytesOf(segment.entries)
    return segment
  }

  /** Makes an empty Secret, or gives the one that is there already. */
  static async ensure(client: KubeClient, stack: ObjectName, index: number): Promise<DataObject> {
    const name = segmentName(stack, index)
    const metadata = {
      ...name,
      labels: { [STATE_LABEL]: nameHash(stack.name) },
      annotations: { [STACK_ANNOTATION]: stack.name },
      finalizers: [STATE_FINALIZER],
    }
    try {
      return await client.create(pathOf(SECRETS, { namespace: stack.namespace }), { metadata, type: `${GROUP}/state` })
    } catch (error) {
      const existing = hasCode(error, 409) ? await client.find<DataObject>(pathOf(SECRETS, name)) : undefined
      if (!existing) throw asStoreFull(error)
      return existing
    }
  }

  get written(): boolean {
    return this.#writes > 0 && !this.writeUnconfirmed
  }

  get bytes(): number {
    return this.#bytes
  }

  /** `extra` holds other keys of the Secret, in base64. Gives the compressed size. */
  async write(entries: ReadonlyMap<string, Entry>, extra: Readonly<Record<string, string>> = {}): Promise<number> {
    const packed = await compress(formatEntries(entries), { level: 3 })
    await this.#patch({ ...extra, [DOCUMENTS_KEY]: packed.toString('base64') })
    this.entries = entries
    this.#bytes = bytesOf(entries)
    return packed.length
  }

  /** Makes any earlier writer's next write fail. */
  touch(): Promise<void> {
    return this.#patch({})
  }

  async #patch(data: Readonly<Record<string, string>>): Promise<void> {
    this.writeUnconfirmed = true
    const annotations = { [WRITE_ANNOTATION]: `${this.#writer}/${++this.#writes}` }
    for (let attempt = 1; ; attempt++) {
      try {
        const body = { metadata: { resourceVersion: this.#resourceVersion, annotations }, data }
        const { metadata } = await this.#client.patch(this.#path, body, { metadataOnly: true })
        this.#resourceVersion = metadata.resourceVersion
        this.writeUnconfirmed = false
        return
      } catch (error) {
        if (!hasCode(error, 404, 409) || attempt === ATTEMPTS) throw error
        await this.#catchUp()
      }
    }
  }

  async #catchUp(): Promise<void> {
    const secret = await this.#client.find(this.#path, { metadataOnly: true })
    if (secret?.metadata.uid !== this.uid) throw new Fenced('a state Secret was deleted')
    const writeId = writeIdOf(secret)
    if (writeId !== this.#writeIdWhenRead && !writeId.startsWith(this.#writer)) {
      throw new Fenced(`another process has written Secret ${secret.metadata.name}`)
    }
    this.#resourceVersion = secret.metadata.resourceVersion
  }
}
