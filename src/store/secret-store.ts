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
import { bytesOf, type Line, pack, unpack } from './entries.ts'
import { type Manifest, manifestData, MOST_SHARDS, type MoveNotes, readManifest } from './manifest.ts'
import { documentLines, type Edits, findLine, garbage, ORDINARY_ROOM, place, RESERVE_ROOM } from './placement.ts'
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

/**
 * A stack's documents, in as many Secrets as they need. Reading and writing measure its size in the same way, so it
 * never writes what it would refuse to read: what the shards unpack to, plus what the documents in pieces unpack to.
 */
export class SecretStore implements StateStore {
  readonly #client: KubeClient
  readonly #stack: ObjectName
  readonly #limits: Limits
  readonly #shards: Segment[]
  /** By key, for the documents in pieces: their size, or the larger of two while a write is in doubt. */
  readonly #unpackedBytes = new Map<string, number>()
  #recordedUid: string | undefined
  #notes: MoveNotes
  /** The stored manifest would mislead a reader about what is written next. */
  #manifestOutdated: boolean
  #version = 0
  #littered = true
  /** Told of each write to one of the Secrets. */
  onWrite: ((bytes: number) => void) | undefined

  constructor(
    client: KubeClient,
    stack: ObjectName,
    limits: Limits,
    shards: readonly Segment[] = [],
    manifest?: Manifest,
  ) {
    this.#client = client
    this.#stack = stack
    this.#limits = limits
    this.#shards = [...shards]
    this.#recordedUid = manifest?.uid
    this.#notes = { movedFrom: manifest?.movedFrom }
    this.#manifestOutdated = manifest !== undefined && (manifest.format < STATE_FORMAT || 'movingTo' in manifest)
    for (const { lines } of shards) {
      for (const { version } of lines.values()) this.#version = Math.max(this.#version, version)
    }
  }

  /** The Secrets are not the ones that the state was written to. */
  get isCopy(): boolean {
    return this.#recordedUid !== undefined && this.#recordedUid !== this.#shards[0]?.uid
  }

  /** Of the head Secret, once there is one. */
  get uid(): string | undefined {
    return this.#shards[0]?.uid
  }

  get isEmpty(): boolean {
    return this.#shards.every(({ lines, inDoubt }) => lines.size === 0 && !inDoubt)
  }

  holds(uid: string): boolean {
    return this.#shards.some((shard) => shard.uid === uid)
  }

  /** Throws TooLarge. */
  async documents(wanted: (key: string) => boolean): Promise<Map<string, string>> {
    const { stateBytes } = this.#limits
    const documents = new Map<string, string>()
    for (const line of documentLines(this.#shards).filter(({ key }) => wanted(key))) {
      const room = line.pieces === undefined ? 0 : Math.min(stateBytes - this.#bytes, stateBytes * DOCUMENT_SHARE)
      const text = await unpack(line, (key) => findLine(this.#shards, key), room)
      if (line.pieces !== undefined) this.#unpackedBytes.set(line.key, Buffer.byteLength(text, line.encoding))
      documents.set(line.key, text)
    }
    return documents
  }

  /** Makes a copy the original. */
  async claim(): Promise<void> {
    const [head] = this.#shards
    if (!head) return
    await this.#save(0, head.lines)
    this.#recordedUid = head.uid
  }

  /** Stores the notes now if there is a head Secret, and otherwise with the first write. */
  async noteMove(notes: MoveNotes): Promise<void> {
    this.#notes = { ...this.#notes, ...notes }
    const [head] = this.#shards
    if (head) await this.#save(0, head.lines)
  }

  async fence(): Promise<void> {
    this.#refuseCopy()
    await allOf(
      this.#shards.map((shard, index) => (shard.inDoubt ? this.#save(index, shard.lines) : this.#touch(shard))),
    )
  }

  async write(changes: Changes, { useReserve = false }: WriteOptions = {}): Promise<void> {
    this.#refuseCopy()
    await this.#settle()
    const version = ++this.#version
    const documents = new Map<string, Line | undefined>()
    const pieces = new Map<string, Line>()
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
    this.#littered ||= pieces.size > 0
    if (pieces.size > 0) await this.#put(pieces, useReserve)
    await this.#put(documents, useReserve, unpacked)
    for (const key of documents.keys()) this.#unpackedBytes.delete(key)
    for (const [key, bytes] of unpacked) this.#unpackedBytes.set(key, bytes)
    await this.#tidy()
  }

  get #bytes(): number {
    return sum([...this.#shards.map(({ bytes }) => bytes), ...this.#unpackedBytes.values()])
  }

  #refuseCopy(): void {
    if (this.isCopy) throw new Error('restored state is read-only until it is claimed')
  }

  /** Before a write: shut out earlier owners, undo what a failed write may have left, and drop stale copies. */
  async #settle(): Promise<void> {
    const several = this.#shards.length > 1
    await allOf(
      this.#shards.flatMap((shard, index) => {
        if (shard.inDoubt || (index === 0 && this.#manifestOutdated)) return this.#save(index, shard.lines)
        return several && !shard.written ? this.#touch(shard) : []
      }),
    )
    this.#manifestOutdated = false
    await this.#tidy()
  }

  async #tidy(): Promise<void> {
    if (this.#littered) await this.#apply(garbage(this.#shards))
    this.#littered = false
  }

  async #put(
    lines: ReadonlyMap<string, Line | undefined>,
    useReserve: boolean,
    unpacked: ReadonlyMap<string, number> = new Map(),
  ): Promise<void> {
    const { edits, littered } = place(this.#shards, lines, useReserve ? RESERVE_ROOM : ORDINARY_ROOM)
    const count = Math.max(-1, ...edits.keys()) + 1
    // A crash may leave any mixture of old and new, so what shrinks makes no room for what grows.
    const grown = [...unpacked].filter(([key, bytes]) => bytes > (this.#unpackedBytes.get(key) ?? 0))
    const growth = sum([
      ...[...edits].map(([index, edited]) => Math.max(0, bytesOf(edited) - (this.#shards[index]?.bytes ?? 0))),
      ...grown.map(([key, bytes]) => bytes - (this.#unpackedBytes.get(key) ?? 0)),
    ])
    if (this.#bytes + growth > this.#limits.stateBytes) {
      throw new StoreFull(`it would be past ${describeLimit(this.#limits, 'stateBytes')}`)
    }
    if (count > (useReserve ? this.#shards.length : MOST_SHARDS)) throw new StoreFull('its Secrets are full')
    this.#littered ||= littered
    await this.#grow(count)
    for (const [key, bytes] of grown) this.#unpackedBytes.set(key, bytes)
    const head = lines.get('head')
    const last = [...edits].filter(([, edited]) => head && edited.get('head') === head)
    await this.#apply(new Map([...edits].filter(([index]) => index !== last[0]?.[0])))
    await this.#apply(new Map(last))
  }

  /** A shard that is being written is in memory several times over, so only a few are at once. */
  #apply(edits: Edits): Promise<void> {
    const queue = new PQueue({ concurrency: WRITES_AT_ONCE })
    return allOf([...edits].map(([index, lines]) => queue.add(() => this.#save(index, lines))))
  }

  async #save(index: number, lines: ReadonlyMap<string, Line>): Promise<void> {
    const shard = this.#shards[index]
    if (shard) await this.#write(shard, lines, index === 0 ? this.#manifest(shard, this.#shards.length) : {})
  }

  async #write(shard: Segment, lines: ReadonlyMap<string, Line>, extra?: Record<string, string>): Promise<void> {
    const bytes = await shard.write(lines, extra)
    this.onWrite?.(bytes)
  }

  async #touch(shard: Segment): Promise<void> {
    await shard.touch()
    this.onWrite?.(0)
  }

  #manifest(head: Segment, shards: number): Record<string, string> {
    return manifestData({ format: STATE_FORMAT, uid: head.uid, shards, ...this.#notes })
  }

  /** New Secrets are made empty and counted by the head before anything is put in them. */
  async #grow(count: number): Promise<void> {
    if (count <= this.#shards.length) return
    const head = this.#shards[0] ?? (await this.#createHead())
    const missing = Array.from({ length: count - this.#shards.length }, (_, offset) => this.#shards.length + offset)
    if (missing.length === 0) return
    const secrets = await Promise.all(missing.map((index) => Segment.provide(this.#client, this.#stack, index)))
    const added = secrets.map((secret) => new Segment(this.#client, secret))
    const leftovers = added.filter((_, index) => secrets[index]?.data)
    if (leftovers.length > 0) {
      // They belong to state whose head is gone, or to a rival: the head says which.
      await this.#save(0, head.lines)
      await allOf(leftovers.map((shard) => this.#write(shard, new Map())))
    }
    await this.#write(head, head.lines, this.#manifest(head, count))
    this.#shards.push(...added)
  }

  async #createHead(): Promise<Segment> {
    const secret = await Segment.provide(this.#client, this.#stack, 0)
    const manifest = readManifest(secret)
    if (manifest && !manifest.partial)
      throw new Fenced(`Secret ${secret.metadata.name} has appeared since the state was read`)
    const head = new Segment(this.#client, secret)
    this.#shards.push(head)
    return head
  }
}
