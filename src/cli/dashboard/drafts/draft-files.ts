import type { Cluster } from '../../../client/cluster/cluster.ts'
import type { SourceFile } from '../../../hot/core/definition.ts'
import { resolvePath } from '../../../hot/template/file-references.ts'
import { decodeFile } from '../../../hot/value/encoding.ts'
import { NetworkPolicy } from '../../../openstack/http/network-guard.ts'
import { describeFetchError, Fetcher } from '../../../sources/fetcher.ts'
import { collect, isWebUrl, ReadError } from '../../files/read.ts'

const FETCH_MILLIS = 30_000

interface SentFile {
  readonly path: string
  readonly base64: string
}

/** Reads a draft's files from what the page sent, then from the stack, then from the web. It never reads the disk. */
export class DraftFiles {
  /** What the page must send too, if it has it. */
  readonly missing = new Set<string>()
  /** The page keeps these, so that what is applied is what was planned. */
  readonly fetched: SentFile[] = []
  readonly #cluster: Cluster
  readonly #given: Map<string, Uint8Array>
  readonly #own: ReadonlyMap<string, SourceFile>

  constructor(cluster: Cluster, sent: readonly SentFile[], own: readonly SourceFile[]) {
    this.#cluster = cluster
    this.#given = new Map(sent.map(({ path, base64 }) => [resolvePath('', path), Buffer.from(base64, 'base64')]))
    this.#own = new Map(own.map((file) => [file.path, file]))
  }

  /** A file that is as the stack has it does not count, so that it keeps its source. */
  isGiven(path: string): boolean {
    const [given, own] = [this.#given.get(path), this.#own.get(path)]
    return given !== undefined && (!own || own.secret === true || decodeFile(given) !== own.text)
  }

  /** Edits to those of the stack's files that no followed reference leads to, such as a registry's in a kept environment. */
  editedBeside(followed: readonly SourceFile[], own: readonly SourceFile[]): SourceFile[] {
    const paths = new Set(followed.map(({ path }) => path))
    return own.flatMap(({ path }) => {
      const bytes = paths.has(path) || !this.isGiven(path) ? undefined : this.#given.get(path)
      return bytes ? { path, text: decodeFile(bytes) } : []
    })
  }

  /** `isNamed`: no reference led to this file. `refetch`: the stack's copy of a file from the web will not do. */
  async read(location: string, isNamed: boolean, refetch: boolean): Promise<Uint8Array> {
    const path = resolvePath('', location)
    const [given, own] = [this.#given.get(path), this.#own.get(path)]
    if (given) return given
    if (own && !(refetch && isWebUrl(path))) return Buffer.from(own.text)
    if (isWebUrl(path)) return this.#fetch(path)
    this.missing.add(path)
    // The operator also looks in a stack's root, so only validation can tell whether the stack lacks the file.
    if (this.#own.size > 0 && !isNamed) return new Uint8Array()
    throw new ReadError('it is not among the files; add it, or open the folder that has it')
  }

  async #fetch(url: string): Promise<Uint8Array> {
    const fetcher = new Fetcher(new NetworkPolicy(this.#cluster.allowedNetworks))
    try {
      const bytes = await collect(fetcher.get(new URL(url), AbortSignal.timeout(FETCH_MILLIS)))
      this.#given.set(url, bytes)
      this.fetched.push({ path: url, base64: Buffer.from(bytes).toString('base64') })
      return bytes
    } catch (error) {
      throw new ReadError(describeFetchError(error))
    } finally {
      await fetcher.close()
    }
  }
}
