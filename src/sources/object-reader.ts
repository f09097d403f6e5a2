import { DEFAULT_LIMITS, describeLimit, type Limits } from '../hot/core/limits.ts'
import type { TermDict } from '../hot/value/value.ts'
import { hasCode } from '../kube/client.ts'
import { DATA_COLLECTIONS, type DataKind, type DataObject, type ObjectName, pathOf } from '../kube/objects.ts'
import {
  type Artifact,
  type FluxSourceName,
  type FluxSourceState,
  type ObjectFinder,
  readFluxSource,
} from './flux-source.ts'
import { SourceError, listNames } from './source-error.ts'

export type Contents = ReadonlyMap<string, Uint8Array>

function contentsOf(kind: DataKind, { data = {}, binaryData = {} }: DataObject): Contents {
  const decode = (entries: Readonly<Record<string, string>>, encoding: BufferEncoding): [string, Uint8Array][] =>
    Object.entries(entries).map(([key, text]) => [key, Buffer.from(text, encoding)])
  return new Map([...decode(data, kind === 'Secret' ? 'base64' : 'utf8'), ...decode(binaryData, 'base64')])
}

function bytesOf(contents: Contents): number {
  return [...contents.values()].reduce((sum, bytes) => sum + bytes.length, 0)
}

export interface ObjectReaderOptions {
  readonly client: ObjectFinder
  readonly limits?: Limits
  outputsOf(stack: ObjectName): Promise<TermDict | undefined>
  /** Called before an object is read, so that the caller can watch it for changes. */
  onRead?(kind: DataKind, name: ObjectName): void
  onFluxSource?(source: FluxSourceName, seen: FluxSourceState): void
}

/** One reading of a stack's namespace. Each object is fetched once. */
export class ObjectReader {
  readonly #options: ObjectReaderOptions
  readonly #namespace: string
  readonly #objects = new Map<string, Promise<Contents | undefined>>()
  /** One object may be used many times, and a large one for a single small key. */
  readonly #bytes = { fetched: 0, used: 0 }

  constructor(options: ObjectReaderOptions, namespace: string) {
    this.#options = options
    this.#namespace = namespace
  }

  find(field: string, kind: DataKind, name: string): Promise<Contents | undefined> {
    const contents = this.#objects.get(`${kind}/${name}`) ?? this.#fetch(field, kind, name)
    this.#objects.set(`${kind}/${name}`, contents)
    return contents
  }

  async all(field: string, kind: DataKind, name: string): Promise<Contents> {
    const contents = await this.require(field, kind, name)
    this.count(field, bytesOf(contents))
    return contents
  }

  async key(field: string, kind: DataKind, { name, key }: { name: string; key: string }): Promise<Uint8Array> {
    const contents = await this.require(field, kind, name)
    const bytes = contents.get(key)
    this.count(field, bytes?.length ?? 0)
    if (bytes) return bytes
    throw SourceError.notReady(field, `${kind} "${name}" has no key "${key}" (its keys: ${listNames(contents.keys())})`)
  }

  /** Throws SourceError once the input is too large. It is held as bytes, as text and as a revision. */
  count(field: string, bytes: number, tally: 'fetched' | 'used' = 'used'): void {
    const limits = this.#options.limits ?? DEFAULT_LIMITS
    if ((this.#bytes[tally] += bytes) <= limits.stackBytes / 2) return
    throw SourceError.invalid(
      field,
      `the stack's sources together are past half of ${describeLimit(limits, 'stackBytes')}`,
    )
  }

  async artifact(field: string, { kind, name }: Pick<FluxSourceName, 'kind' | 'name'>): Promise<Artifact> {
    const source = { kind, namespace: this.#namespace, name }
    const state = await readFluxSource(this.#options.client, source)
    this.#options.onFluxSource?.(source, state)
    if ('problem' in state) throw SourceError.notReady(field, state.problem)
    return state.artifact
  }

  outputs(name: string): Promise<TermDict | undefined> {
    return this.#options.outputsOf({ namespace: this.#namespace, name })
  }

  async require(field: string, kind: DataKind, name: string): Promise<Contents> {
    const contents = await this.find(field, kind, name)
    if (!contents) throw SourceError.notReady(field, `there is no ${kind} "${name}" in namespace ${this.#namespace}`)
    return contents
  }

  async #fetch(field: string, kind: DataKind, name: string): Promise<Contents | undefined> {
    const objectName = { namespace: this.#namespace, name }
    this.#options.onRead?.(kind, objectName)
    try {
      const object = await this.#options.client.findShared<DataObject>(pathOf(DATA_COLLECTIONS[kind], objectName))
      const contents = object && contentsOf(kind, object)
      if (contents) this.count(field, bytesOf(contents), 'fetched')
      return contents
    } catch (error) {
      throw hasCode(error, 403) ? SourceError.notReady(field, error.message, { poll: true }) : error
    }
  }
}
