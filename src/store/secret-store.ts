import PQueue from 'p-queue'
import {
  type Changes,
  Fenced,
  STATE_FORMAT,
  type StateStore,
  StoreFull,
  type WriteOptions,
} from '../engine/model/state-store.ts'
import { type Limits, describeLimit } from '../hot/core/limits.ts'
import type { KubeClient } from '../kube/client.ts'
import type { ObjectName } from '../kube/objects.ts'
import { bytesOf, type Entry, pack, unpack } from './entries.ts'
import { type Manifest, manifestData, MOST_SEGMENTS, type MoveFields, readManifest } from './manifest.ts'
import { documentEntries, type Edits, findEntry, garbage, ORDINARY_FILL, place, RESERVE_FILL } from './placement.ts'
import { Segment } from './segment.ts'

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0)

/** Waits for all, so that no write is still on its way when the caller repeats the ones that failed. */
async function allOf(writes: readonly Promise<void>[]): Promise<void> {
  const errors = (await Promise.allSettled(writes)).flatMap((result): unknown[] =>
    result.status === 'rejected' ? [result.reason] : [],
  )
  if (errors.length > 0) throw errors.find((error) => error instanceof Fenced) ?? errors[0]
}

/** The share of `stateBytes` that one document may have. */
const DOCUMENT_SHARE = 1 / 2
const WRITES_AT_ONCE = 8
/** No Secret has this uid, so state that records it is a copy wherever it is. */
const NO_UID = ''

/**
 * A stack's documents, in as many Secrets as they need. Reading and writing measure its size in the same way, so it
 * never writes what it would refuse to read: what the segments unpack to, plus what the documents in pieces unpack to.
 */
export class SecretStore implements StateStore {
  readonly #client: KubeClient
  readonly #stack: ObjectName
  readonly #limits: Limits
  readonly #segments: Segment[]
  /** By key, for the documents in pieces: their size, or the larger of two while a write is in doubt. */
  readonly #unpackedBytes = new Map<string, number>()
  #recordedUid: string | undefined
  #move: MoveFields
  /** The stored manifest would mislead a reader about what is written next. */
  #manifestOutdated: boolean
  #version = 0
  #hasGarbage = true
  /** Told of each write to one of the Secrets. */
  onWrite: ((bytes: number) => void) | undefined

  constructor(
    client: KubeClient,
    stack: ObjectName,
    limits: Limits,
    segments: readonly Segment[] = [],
    manifest?: Manifest,
  ) {
    this.#client = client
    this.#stack = stack
    this.#limits = limits
    this.#segments = [...segments]
    this.#recordedUid = manifest?.uid
    this.#move = { movedFrom: manifest?.movedFrom, departure: manifest?.departure }
    this.#manifestOutdated = manifest !== undefined && (manifest.format < STATE_FORMAT || 'movingTo' in manifest)
    for (const { entries } of segments) {
      for (const { version } of entries.values()) this.#version = Math.max(this.#version, version)
    }
  }

  /** The Secrets are not the ones that the state was written to. */
  get isCopy(): boolean {
    return this.#recordedUid !== undefined && this.#recordedUid !== this.#segments[0]?.uid
  }

  /** Of the first Secret, once there is one. */
  get uid(): string | undefined {
    return this.#segments[0]?.uid
  }

  get move(): MoveFields {
    return this.#move
  }

  get isEmpty(): boolean {
    return this.#segments.every(({ entries, writeUnconfirmed: inDoubt }) => entries.size === 0 && !inDoubt)
  }

  hasSecret(uid: string): boolean {
    return this.#segments.some((segment) => segment.uid === uid)
  }

  /** Throws TooLarge. */
  async documents(wanted: (key: string) => boolean): Promise<Map<string, string>> {
    const { stateBytes } = this.#limits
    const documents = new Map<string, string>()
    for (const entry of documentEntries(this.#segments).filter(({ key }) => wanted(key))) {
      const room = entry.pieces === undefined ? 0 : Math.min(stateBytes - this.#bytes, stateBytes * DOCUMENT_SHARE)
      const text = await unpack(entry, (key) => findEntry(this.#segments, key), room)
      if (entry.pieces !== undefined) this.#unpackedBytes.set(entry.key, Buffer.byteLength(text, entry.encoding))
      documents.set(entry.key, text)
    }
    return documents
  }

  /** Makes a copy the original. */
  async claim(): Promise<void> {
    const [first] = this.#segments
    if (!first) return
    this.#move = { ...this.#move, departure: undefined }
    await this.#save(0, first.entries)
    this.#recordedUid = first.uid
  }

  /** In one write, stores the notes and makes the state a copy, which is read-only until it is claimed. */
  async makeCopy(fields: MoveFields): Promise<void> {
    const [first] = this.#segments
    if (!first) return
    this.#move = { ...this.#move, ...fields }
    await this.#write(first, first.entries, this.#manifest({ uid: NO_UID }, this.#segments.length))
    this.#recordedUid = NO_UID
  }

  /** Stores the notes now if there is a first Secret, and otherwise with the first write. */
  async recordMove(fields: MoveFields): Promise<void> {
    this.#move = { ...this.#move, ...fields }
    const [first] = this.#segments
    if (first) await this.#save(0, first.entries)
  }

  async fence(): Promise<void> {
    this.#refuseCopy()
    await allOf(
      this.#segments.map((segment, index) =>
        segment.writeUnconfirmed ? this.#save(index, segment.entries) : this.#touch(segment),
      ),
    )
  }

  async write(changes: Changes, { useReserve = false }: WriteOptions = {}): Promise<void> {
    this.#refuseCopy()
    await this.#prepareForWrite()
    const version = ++this.#version
    const documents = new Map<string, Entry | undefined>()
    const pieces = new Map<string, Entry>()
    const unpacked = new Map<string, number>()
    for (const [key, text] of changes) {
      const packed = text === undefined ? undefined : await pack(key, version, text)
      documents.set(key, packed?.first)
      for (const piece of packed?.rest ?? []) pieces.set(piece.key, piece)
      if (packed?.first.pieces !== undefined) unpacked.set(key, Buffer.byteLength(text ?? '', packed.first.encoding))
    }
    if ([...unpacked.values()].some((bytes) => bytes > this.#limits.stateBytes * DOCUMENT_SHARE)) {
      throw new StoreFull(`one of its documents would be past half of ${describeLimit(this.#limits, 'stateBytes')}`)
    }
    this.#hasGarbage ||= pieces.size > 0
    if (pieces.size > 0) await this.#put(pieces, useReserve)
    await this.#put(documents, useReserve, unpacked)
    for (const key of documents.keys()) this.#unpackedBytes.delete(key)
    for (const [key, bytes] of unpacked) this.#unpackedBytes.set(key, bytes)
    await this.#collectGarbage()
  }

  get #bytes(): number {
    return sum([...this.#segments.map(({ bytes }) => bytes), ...this.#unpackedBytes.values()])
  }

  #refuseCopy(): void {
    if (this.isCopy) throw new Error('restored state is read-only until it is claimed')
  }

  /** Before a write: shut out earlier owners, undo what a failed write may have left, and drop stale copies. */
  async #prepareForWrite(): Promise<void> {
    const several = this.#segments.length > 1
    await allOf(
      this.#segments.flatMap((segment, index) => {
        if (segment.writeUnconfirmed || (index === 0 && this.#manifestOutdated))
          return this.#save(index, segment.entries)
        return several && !segment.written ? this.#touch(segment) : []
      }),
    )
    this.#manifestOutdated = false
    await this.#collectGarbage()
  }

  async #collectGarbage(): Promise<void> {
    if (this.#hasGarbage) await this.#apply(garbage(this.#segments))
    this.#hasGarbage = false
  }

  async #put(
    entries: ReadonlyMap<string, Entry | undefined>,
    useReserve: boolean,
    unpacked: ReadonlyMap<string, number> = new Map(),
  ): Promise<void> {
    const { edits, hasGarbage } = place(this.#segments, entries, useReserve ? RESERVE_FILL : ORDINARY_FILL)
    const count = Math.max(-1, ...edits.keys()) + 1
    // A crash may leave any mixture of old and new, so what shrinks makes no room for what grows.
    const grown = [...unpacked].filter(([key, bytes]) => bytes > (this.#unpackedBytes.get(key) ?? 0))
    const growth = sum([
      ...[...edits].map(([index, edited]) => Math.max(0, bytesOf(edited) - (this.#segments[index]?.bytes ?? 0))),
      ...grown.map(([key, bytes]) => bytes - (this.#unpackedBytes.get(key) ?? 0)),
    ])
    if (this.#bytes + growth > this.#limits.stateBytes) {
      throw new StoreFull(`it would be past ${describeLimit(this.#limits, 'stateBytes')}`)
    }
    if (count > (useReserve ? this.#segments.length : MOST_SEGMENTS)) throw new StoreFull('its Secrets are full')
    this.#hasGarbage ||= hasGarbage
    await this.#grow(count)
    for (const [key, bytes] of grown) this.#unpackedBytes.set(key, bytes)
    const head = entries.get('head')
    const last = [...edits].filter(([, edited]) => head && edited.get('head') === head)
    await this.#apply(new Map([...edits].filter(([index]) => index !== last[0]?.[0])))
    await this.#apply(new Map(last))
  }

  /** A segment that is being written is in memory several times over, so only a few are at once. */
  #apply(edits: Edits): Promise<void> {
    if (edits.size <= WRITES_AT_ONCE) return allOf([...edits].map(([index, entries]) => this.#save(index, entries)))
    const queue = new PQueue({ concurrency: WRITES_AT_ONCE })
    return allOf([...edits].map(([index, entries]) => queue.add(() => this.#save(index, entries))))
  }

  async #save(index: number, entries: ReadonlyMap<string, Entry>): Promise<void> {
    const segment = this.#segments[index]
    if (segment) await this.#write(segment, entries, index === 0 ? this.#manifest(segment, this.#segments.length) : {})
  }

  async #write(segment: Segment, entries: ReadonlyMap<string, Entry>, extra?: Record<string, string>): Promise<void> {
    const bytes = await segment.write(entries, extra)
    this.onWrite?.(bytes)
  }

  async #touch(segment: Segment): Promise<void> {
    await segment.touch()
    this.onWrite?.(0)
  }

  #manifest(first: Pick<Segment, 'uid'>, segments: number): Record<string, string> {
    return manifestData({ format: STATE_FORMAT, uid: first.uid, shards: segments, ...this.#move })
  }

  /** New Secrets are made empty and counted in the manifest before anything is put in them. */
  async #grow(count: number): Promise<void> {
    if (count <= this.#segments.length) return
    const first = this.#segments[0] ?? (await this.#createFirst())
    const missing = Array.from({ length: count - this.#segments.length }, (_, offset) => this.#segments.length + offset)
    if (missing.length === 0) return
    const secrets = await Promise.all(missing.map((index) => Segment.ensure(this.#client, this.#stack, index)))
    const added = secrets.map((secret) => new Segment(this.#client, secret))
    const leftovers = added.filter((_, index) => secrets[index]?.data)
    if (leftovers.length > 0) {
      // They belong to state whose first Secret is gone, or to another writer. Writing the first Secret tells which.
      await this.#save(0, first.entries)
      await allOf(leftovers.map((segment) => this.#write(segment, new Map())))
    }
    await this.#write(first, first.entries, this.#manifest(first, count))
    this.#segments.push(...added)
  }

  async #createFirst(): Promise<Segment> {
    const secret = await Segment.ensure(this.#client, this.#stack, 0)
    const manifest = readManifest(secret)
    if (manifest && !manifest.partial)
      throw new Fenced(`Secret ${secret.metadata.name} has appeared since the state was read`)
    const first = new Segment(this.#client, secret)
    this.#segments.push(first)
    return first
  }
}
