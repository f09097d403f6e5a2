import { randomUUID } from 'node:crypto'
import { Fenced, StoreFull } from '../engine/model/state-store.ts'
import { GROUP, nameHash, nameStem, STACK_ANNOTATION, STATE_FINALIZER, STATE_LABEL } from '../api/names.ts'
import { hasCode, type KubeClient, KubeError } from '../kube/client.ts'
import { type DataObject, type KubeObject, type ObjectName, pathOf, SECRETS } from '../kube/objects.ts'
import { compress, decompress } from './compression.ts'
import { bytesOf, formatLine, type Line, parseLine } from './entries.ts'

/** `<writer>/<count>`. It tells our own write, whose response was lost, and a stranger's label from a rival's write. */
export const WRITE_ANNOTATION = `${GROUP}/write`
const DOCUMENTS_KEY = 'documents.jsonl.gz'
const ATTEMPTS = 5
/** More than is ever written. */
const UNPACKED_BYTES = 2 * 1024 * 1024

/** Shard 0 is the head. */
export function segmentName(stack: ObjectName, index: number): ObjectName {
  const head = `heatstack-state-${nameStem(stack.name)}-${nameHash(stack.name)}`
  return { namespace: stack.namespace, name: index === 0 ? head : `${head}.${index}` }
}

/** A quota, a terminating namespace and an admission webhook each refuse a new Secret with a code of their own. */
export function asStoreFull(error: unknown): unknown {
  return error instanceof KubeError ? new StoreFull(`another Secret is needed: ${error.message}`) : error
}

function markOf({ metadata }: KubeObject): string {
  return metadata.annotations?.[WRITE_ANNOTATION] ?? ''
}

/** One Secret of a stack's state, written only if no other writer has written it since it was read. */
export class Segment {
  readonly #client: KubeClient
  readonly #path: string
  readonly #writer = randomUUID()
  readonly #markWhenRead: string
  readonly uid: string
  #resourceVersion: string
  #writes = 0
  #bytes = 0
  /** As last acknowledged. */
  lines: ReadonlyMap<string, Line> = new Map()
  /** The last write failed, so the Secret may hold either `lines` or what that write carried. */
  inDoubt = false

  constructor(client: KubeClient, secret: KubeObject) {
    this.#client = client
    this.#path = pathOf(SECRETS, secret.metadata)
    this.#markWhenRead = markOf(secret)
    this.#resourceVersion = secret.metadata.resourceVersion
    this.uid = secret.metadata.uid
  }

  static async read(client: KubeClient, secret: DataObject): Promise<Segment> {
    const shard = new Segment(client, secret)
    const stored = secret.data?.[DOCUMENTS_KEY]
    const text = stored ? (await decompress(Buffer.from(stored, 'base64'), UNPACKED_BYTES)).toString() : ''
    const lines = text.split('\n').filter(Boolean).map(parseLine)
    shard.lines = new Map(lines.map((line) => [line.key, line]))
    shard.#bytes = bytesOf(shard.lines)
    return shard
  }

  /** Makes an empty Secret, or gives the one that is there already. */
  static async provide(client: KubeClient, stack: ObjectName, index: number): Promise<DataObject> {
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
    return this.#writes > 0 && !this.inDoubt
  }

  get bytes(): number {
    return this.#bytes
  }

  /** `extra` holds other keys of the Secret, in base64. Gives the compressed size. */
  async write(lines: ReadonlyMap<string, Line>, extra: Readonly<Record<string, string>> = {}): Promise<number> {
    const packed = await compress([...lines.values()].map(formatLine).join(''), { level: 3 })
    await this.#patch({ ...extra, [DOCUMENTS_KEY]: packed.toString('base64') })
    this.lines = lines
    this.#bytes = bytesOf(lines)
    return packed.length
  }

  /** Makes any earlier writer's next write fail. */
  touch(): Promise<void> {
    return this.#patch({})
  }

  async #patch(data: Readonly<Record<string, string>>): Promise<void> {
    this.inDoubt = true
    const annotations = { [WRITE_ANNOTATION]: `${this.#writer}/${++this.#writes}` }
    for (let attempt = 1; ; attempt++) {
      try {
        const body = { metadata: { resourceVersion: this.#resourceVersion, annotations }, data }
        const { metadata } = await this.#client.patch(this.#path, body, { metadataOnly: true })
        this.#resourceVersion = metadata.resourceVersion
        this.inDoubt = false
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
    const mark = markOf(secret)
    if (mark !== this.#markWhenRead && !mark.startsWith(this.#writer)) {
      throw new Fenced(`another process has written Secret ${secret.metadata.name}`)
    }
    this.#resourceVersion = secret.metadata.resourceVersion
  }
}
