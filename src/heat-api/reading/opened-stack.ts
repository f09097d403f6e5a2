import { LRUCache } from 'lru-cache'
import { nameHash, STATE_LABEL } from '../../api/names.ts'
import { specSchema } from '../../api/spec.ts'
import { CloudChanged, readOwnership, type ResourceRecord, StackGraph, StoredStack } from '../../engine/index.ts'
import { Failure } from '../../engine/model/failure.ts'
import { parentPath } from '../../engine/model/path.ts'
import type { StoredEvent } from '../../engine/model/stack-status.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { type Metadata, pathOf, SECRETS } from '../../kube/objects.ts'
import { SourceError } from '../../sources/source-error.ts'
import { loadState } from '../../store/load.ts'
import type { Caller } from '../identity/caller.ts'
import { ApiError } from '../protocol/errors.ts'
import type { LiveStack } from '../stacks/summary.ts'
import { taskDeadline, type WorkerContext } from './context.ts'

const CACHED = { max: 200, maxSize: 16 * 1024 * 1024, ttl: 60_000, ttlAutopurge: true }

/** The sources of the HeatStack as it was read have been replaced since, so the request must start again. */
export class Outdated extends Error {}

/** One version of a stack's state, with the parts that take time made on first use. */
export class OpenedStack {
  readonly documents: ReadonlyMap<string, string>
  readonly stored: StoredStack
  /** It was made through the API, so its project may see its values. */
  readonly isClear: boolean
  readonly #context: WorkerContext
  readonly #stack: LiveStack
  #records: ReadonlyMap<string, ResourceRecord> | undefined
  #members: ReadonlyMap<string, readonly ResourceRecord[]> | undefined
  #events: readonly StoredEvent[] | undefined
  #input: Promise<StackInput | undefined> | undefined
  #graph: Promise<StackGraph | undefined> | undefined

  constructor(context: WorkerContext, stack: LiveStack, documents: ReadonlyMap<string, string>) {
    this.#context = context
    this.#stack = stack
    this.isClear = stack.command !== undefined
    this.stored = new StoredStack(documents)
    this.documents = documents
  }

  /** By path. */
  get records(): ReadonlyMap<string, ResourceRecord> {
    return (this.#records ??= new Map(
      this.stored.records({ clear: this.isClear }).map((record) => [record.path, record]),
    ))
  }

  /** Oldest first. */
  get events(): readonly StoredEvent[] {
    return (this.#events ??= this.stored.events())
  }

  /** The started resources of the root stack, or of the nested one at a path. */
  membersOf(path: string): readonly ResourceRecord[] {
    return (this.#members ??= Map.groupBy(this.records.values(), (record) => parentPath(record.path))).get(path) ?? []
  }

  /** Not masked, and only for a stack of the API: what it was last given, or has gone back to. */
  input(): Promise<StackInput | undefined> {
    return (this.#input ??= this.#readInput().catch((error: unknown) => {
      this.#input = undefined
      throw error
    }))
  }

  /** Undefined if there is no input that this release can load. */
  graph(): Promise<StackGraph | undefined> {
    return (this.#graph ??= this.#openGraph().catch((error: unknown) => {
      if (error instanceof TemplateError) return undefined
      this.#graph = undefined
      throw error
    }))
  }

  /** Reads the cloud as the caller, so that nobody sees more than their own roles allow. */
  async graphFor(caller: Caller): Promise<StackGraph | undefined> {
    const graph = await this.graph()
    const signal = taskDeadline()
    try {
      const connection = await this.#context.accessOf(caller, this.stored.cloud?.region).connect(signal)
      // An administrator's token finds another project's objects by their ids.
      const identity = { ...connection.identity, projectId: this.#stack.projectId }
      return await graph?.connectedTo({ ...connection, identity }, signal)
    } catch (error) {
      if (error instanceof Failure || error instanceof CloudChanged) return graph
      throw error
    }
  }

  async #readInput(): Promise<StackInput | undefined> {
    const { wentBack, object } = this.#stack
    if (!this.isClear) return undefined
    const stored = wentBack ? this.stored.unmaskedInput() : undefined
    try {
      return (
        stored ??
        (await this.#context.readInput(object.metadata.namespace, specSchema.parse(object.spec), taskDeadline()))
      )
    } catch (error) {
      throw error instanceof SourceError ? new Outdated(error.message) : error
    }
  }

  async #openGraph(): Promise<StackGraph | undefined> {
    const { metadata, id: stackId, name: stackName } = this.#stack
    return StackGraph.open({
      ...this.#context.engine,
      name: metadata.name,
      namespace: metadata.namespace,
      documents: this.documents,
      input: await this.input(),
      identity: { stackId, stackName },
      clear: this.isClear,
      signal: new AbortController().signal,
    })
  }
}

interface CachedStack {
  readonly version: string
  /** The state's Secrets, as they were just before it was read. */
  readonly segments: readonly Metadata[]
  readonly opened: OpenedStack
}

/** Keeps the stacks that are being polled, for as long as their state does not change. */
export class OpenedStacks {
  readonly #context: WorkerContext
  readonly #cache = new LRUCache<string, CachedStack>(CACHED)

  constructor(context: WorkerContext) {
    this.#context = context
  }

  /** The state is never older than the HeatStack that was read before. Throws ApiError. */
  async open(stack: LiveStack): Promise<OpenedStack> {
    const { client, flags } = this.#context
    const { namespace, name, uid, generation } = stack.metadata
    const cached = this.#cache.get(uid)
    const version = JSON.stringify([generation, stack.wentBack, stack.command === undefined])
    if (cached?.version === version && (await this.#areUnchanged(cached.segments))) return cached.opened

    const listed = await client.select(pathOf(SECRETS, { namespace }), `${STATE_LABEL}=${nameHash(name)}`)

    const state = await loadState(client, stack.metadata, { readOnly: true, limits: flags.limits })
    if (state.kind === 'unreadable') throw new ApiError(500, 'StateUnreadable', state.message)
    // State under this name may be an earlier stack's, which this HeatStack has not taken.
    const isOwn = (readOwnership(state.documents)?.owner ?? uid) === uid
    const opened = new OpenedStack(this.#context, stack, isOwn ? state.documents : new Map())
    const size = opened.documents.values().reduce((sum, text) => sum + text.length, 1)
    this.#cache.set(uid, { version, opened, segments: listed.map(({ metadata }) => metadata) }, { size })
    return opened
  }

  /** A list would cost as much as the namespace has Secrets. A new segment changes the first, which has their count. */
  async #areUnchanged(segments: readonly Metadata[]): Promise<boolean> {
    const isUnchanged = async (segment: Metadata): Promise<boolean> => {
      const secret = await this.#context.client.find(pathOf(SECRETS, segment), { metadataOnly: true })
      return secret?.metadata.resourceVersion === segment.resourceVersion
    }
    return segments.length > 0 && (await Promise.all(segments.map(isUnchanged))).every(Boolean)
  }
}
