import { Fenced, STATE_FORMAT, type StateStore } from '../../engine/state-store.ts'
import type { KubeClient } from '../kube/client.ts'
import type { ObjectName } from '../kube/objects.ts'
import { type Line, pack, unpack } from './entries.ts'
import { type Manifest, manifestData, type MoveNotes, readManifest } from './manifest.ts'
import { documentLines, type Edits, FILL_BYTES, findLine, FULL_BYTES, litter, place } from './placement.ts'
import { Shard } from './shard.ts'

/** Waits for all, so that no write is still on its way when the caller repeats the ones that failed. */
async function allOf(writes: readonly Promise<void>[]): Promise<void> {
  const errors = (await Promise.allSettled(writes)).flatMap((result): unknown[] =>
    result.status === 'rejected' ? [result.reason] : [],
  )
  if (errors.length > 0) throw errors.find((error) => error instanceof Fenced) ?? errors[0]
}

/** A stack's documents, in as many Secrets as they need. */
export class SecretStore implements StateStore {
  readonly #client: KubeClient
  readonly #stack: ObjectName
  readonly #shards: Shard[]
  #recordedUid: string | undefined
  #notes: MoveNotes
  /** The stored manifest would mislead a reader about what is written next. */
  #manifestOutdated: boolean
  #version = 0
  #littered = true
  /** Uses all the room in the Secrets that exist: a namespace that is being deleted takes no new ones. */
  frugal = false
  /** Told of each write to one of the Secrets. */
  onWrite: ((bytes: number) => void) | undefined

  constructor(client: KubeClient, stack: ObjectName, shards: readonly Shard[] = [], manifest?: Manifest) {
    this.#client = client
    this.#stack = stack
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

  async documents(): Promise<Map<string, string>> {
    const documents = new Map<string, string>()
    for (const line of documentLines(this.#shards)) {
      documents.set(line.key, await unpack(line, (key) => findLine(this.#shards, key)))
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

  async write(changes: ReadonlyMap<string, string | undefined>): Promise<void> {
    this.#refuseCopy()
    await this.#settle()
    const version = ++this.#version
    const documents = new Map<string, Line | undefined>()
    const pieces = new Map<string, Line>()
    for (const [key, text] of changes) {
      const packed = text === undefined ? undefined : await pack(key, version, text)
      documents.set(key, packed?.first)
      for (const piece of packed?.rest ?? []) pieces.set(piece.key, piece)
    }
    this.#littered ||= pieces.size > 0
    if (pieces.size > 0) await this.#put(pieces)
    await this.#put(documents)
    await this.#tidy()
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
    if (this.#littered) await this.#apply(litter(this.#shards))
    this.#littered = false
  }

  async #put(lines: ReadonlyMap<string, Line | undefined>): Promise<void> {
    const { edits, littered } = place(this.#shards, lines, this.frugal ? FULL_BYTES : FILL_BYTES)
    this.#littered ||= littered
    await this.#grow(Math.max(-1, ...edits.keys()) + 1)
    await this.#apply(edits)
  }

  #apply(edits: Edits): Promise<void> {
    return allOf([...edits].map(([index, lines]) => this.#save(index, lines)))
  }

  async #save(index: number, lines: ReadonlyMap<string, Line>): Promise<void> {
    const shard = this.#shards[index]
    if (shard) await this.#write(shard, lines, index === 0 ? this.#manifest(shard, this.#shards.length) : {})
  }

  async #write(shard: Shard, lines: ReadonlyMap<string, Line>, extra?: Record<string, string>): Promise<void> {
    const bytes = await shard.write(lines, extra)
    this.onWrite?.(bytes)
  }

  async #touch(shard: Shard): Promise<void> {
    await shard.touch()
    this.onWrite?.(0)
  }

  #manifest(head: Shard, shards: number): Record<string, string> {
    return manifestData({ format: STATE_FORMAT, uid: head.uid, shards, ...this.#notes })
  }

  /** New Secrets are made empty and counted by the head before anything is put in them. */
  async #grow(count: number): Promise<void> {
    if (count <= this.#shards.length) return
    const head = this.#shards[0] ?? (await this.#createHead())
    const missing = Array.from({ length: count - this.#shards.length }, (_, offset) => this.#shards.length + offset)
    if (missing.length === 0) return
    const secrets = await Promise.all(missing.map((index) => Shard.provide(this.#client, this.#stack, index)))
    const added = secrets.map((secret) => new Shard(this.#client, secret))
    const leftovers = added.filter((_, index) => secrets[index]?.data)
    if (leftovers.length > 0) {
      // They belong to state whose head is gone, or to a rival: the head says which.
      await this.#save(0, head.lines)
      await allOf(leftovers.map((shard) => this.#write(shard, new Map())))
    }
    await this.#write(head, head.lines, this.#manifest(head, count))
    this.#shards.push(...added)
  }

  async #createHead(): Promise<Shard> {
    const secret = await Shard.provide(this.#client, this.#stack, 0)
    const manifest = readManifest(secret)
    if (manifest && !manifest.partial)
      throw new Fenced(`Secret ${secret.metadata.name} has appeared since the state was read`)
    const head = new Shard(this.#client, secret)
    this.#shards.push(head)
    return head
  }
}
