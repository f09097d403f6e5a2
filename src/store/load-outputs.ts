import { isNeededForOutputs, StoredStack, textsNamedBy } from '../engine/index.ts'
import { OUTPUTS_DOCUMENT, STATE_FORMAT } from '../engine/model/state-store.ts'
import type { Limits } from '../hot/core/limits.ts'
import type { TermDict } from '../hot/value/value.ts'
import type { KubeClient } from '../kube/client.ts'
import { type DataObject, type ObjectName, pathOf, SECRETS } from '../kube/objects.ts'
import { type Entry, isPiece, parseEntry, pieceKeys, unpack } from './entries.ts'
import { readManifest } from './manifest.ts'
import { findLines, firstLine } from './segment-lines.ts'
import { segmentName } from './segment.ts'

/** Reads further segments only for as long as an entry is missing. */
class OutputsReader {
  readonly #lines = new Map<string, string>()
  readonly #fetch: (index: number) => Promise<DataObject | undefined>
  readonly #limits: Limits
  /** Outputs are written last, so the search goes from the last segment to the second. */
  #next: number
  #room: number
  /** The first Secret, while only its first line has been read. */
  #unread: DataObject | undefined

  constructor(fetch: (index: number) => Promise<DataObject | undefined>, segments: number, limits: Limits) {
    this.#fetch = fetch
    this.#limits = limits
    this.#next = segments - 1
    this.#room = limits.stateBytes
  }

  async read(first: DataObject): Promise<Map<string, string> | undefined> {
    const line = firstLine(first)
    if (line !== undefined && parseEntry(line).key === OUTPUTS_DOCUMENT) {
      this.#lines.set(OUTPUTS_DOCUMENT, line)
      this.#unread = first
    } else this.#add(first)
    if (!this.#lines.has(OUTPUTS_DOCUMENT)) return undefined
    const outputs = await this.#document(OUTPUTS_DOCUMENT)
    const documents = new Map([[OUTPUTS_DOCUMENT, outputs]])
    for (const key of new Set(textsNamedBy(OUTPUTS_DOCUMENT, outputs))) documents.set(key, await this.#document(key))
    return documents
  }

  #add(secret: DataObject): void {
    const { lines, bytes } = findLines(secret, (key) => isNeededForOutputs(key) || isPiece(key))
    this.#room -= bytes
    for (const [key, line] of lines) if (!this.#lines.has(key)) this.#lines.set(key, line)
  }

  /** A text's key has its hash, and a piece's has its version, so any copy of either is the true one. */
  async #entry(key: string): Promise<Entry> {
    for (;;) {
      const line = this.#lines.get(key)
      if (line !== undefined) return parseEntry(line)
      const secret = this.#unread ?? (this.#next > 0 && this.#room > 0 && (await this.#fetch(this.#next--)))
      if (!secret) throw new Error('a part of the outputs is missing')
      this.#unread = undefined
      this.#add(secret)
    }
  }

  async #document(key: string): Promise<string> {
    const first = await this.#entry(key)
    const entries = new Map([[key, first]])
    for (const piece of pieceKeys(first)) entries.set(piece, await this.#entry(piece))
    const text = await unpack(first, (name) => entries.get(name), Math.min(this.#room, this.#limits.stateBytes / 2))
    if (first.pieces !== undefined) this.#room -= text.length
    return text
  }
}

/**
 * A stack's outputs, with each secret marked, at a cost that does not grow with its resources. Undefined for whatever is
 * unusual, such as an older format, a move, damage or a refused request: reading the whole state then tells what it is.
 */
export async function loadOutputs(
  client: KubeClient,
  stack: ObjectName,
  limits: Limits,
): Promise<TermDict | undefined> {
  const fetch = (index: number): Promise<DataObject | undefined> =>
    client.find<DataObject>(pathOf(SECRETS, segmentName(stack, index)))
  try {
    const first = await fetch(0)
    const manifest = first && readManifest(first)
    if (!first || manifest?.format !== STATE_FORMAT) return undefined
    if (manifest.destroyed || manifest.partial || manifest.movingTo !== undefined) return undefined
    const documents = await new OutputsReader(fetch, manifest.shards, limits).read(first)
    return documents && new StoredStack(documents).unmaskedOutputs()
  } catch {
    return undefined
  }
}
