import { setTimeout } from 'node:timers/promises'
import type { JsonObject } from '../../hot/value/plain.ts'
import { isHttpStatus, OpenStackError, unlessMissing } from '../http/error.ts'
import { objectIn, textIn } from '../http/fields.ts'
import { type Caller, readOnlyCaller } from '../http/http.ts'
import { Gathering } from './gathering.ts'
import type { ServiceClient } from './service-client.ts'
import { type Collection, collectionOf } from '../session/services.ts'
import { SharedCall, SingleFlight } from '../../runtime/single-flight.ts'

type Found = Map<string, JsonObject>

export interface ReadOptions {
  /** Also gives an item whose status says that it is as good as gone. */
  readonly evenIfGone?: boolean
  /** Goes straight to the GET, for an item that a list is not expected to have. */
  readonly alone?: boolean
}

interface Batch {
  readonly ids: Set<string>
  readonly gathering: Gathering
  readonly listing: SharedCall<Found>
  /**
   * The GETs for items that the list lacks. They are shared only within the batch, so that no result predates its
   * caller's request.
   */
  readonly singles: SingleFlight<JsonObject | undefined>
}

/** While one list call is under way the next batch goes on gathering, but no longer than this. */
const MAX_GATHER_MILLIS = 500
/** 80 UUIDs keep a URL under the 4 KiB that the strictest front ends take. */
const IDS_PER_CALL = 80
/** Listing this many items costs a service about as much as one GET. */
const ITEMS_PER_GET = 20
/** After the first page for this many reads or fewer has missed some, a batch that is no larger goes straight to GETs. */
const FEW_READS = 10
const MISS_MEMORY_MILLIS = 30_000

/** Turns concurrent reads of one service's collections into list calls. */
export class BatchReader {
  readonly #client: ServiceClient
  readonly #gathering = new Map<string, Batch>()
  readonly #inFlight = new Map<string, Promise<unknown>>()
  /** By collection, the latest small batch that it was too large for. */
  readonly #misses = new Map<string, { readonly reads: number; readonly until: number }>()

  constructor(client: ServiceClient) {
    this.#client = client
  }

  /** Returns undefined if the item is gone. Absence from a list is always confirmed by a GET. */
  async read(path: string, id: string, caller: Caller, options: ReadOptions = {}): Promise<JsonObject | undefined> {
    caller.signal.throwIfAborted()
    const collection = collectionOf(this.#client.facts, path)
    const item = await (options.alone
      ? this.#get(path, collection, id, caller)
      : this.#join(path, collection, id, caller))
    return !options.evenIfGone && collection.gone?.includes(textIn(item?.status) ?? '') ? undefined : item
  }

  async #join(path: string, collection: Collection, id: string, caller: Caller): Promise<JsonObject | undefined> {
    const { owner, signal, gatherMillis } = caller
    const get = (shared: AbortSignal): Promise<JsonObject | undefined> =>
      this.#get(path, collection, id, readOnlyCaller(owner, shared))
    // Where there is no list, a batch still shares the reads of one item, such as many servers' flavor.
    if (collection.batch === 'none' && gatherMillis === undefined) return get(signal)
    const batch = this.#batch(path, collection, caller)
    batch.ids.add(id)
    batch.gathering.join()
    return (await batch.listing.join(signal)).get(id) ?? batch.singles.run(id, 0, signal, get)
  }

  #batch(path: string, collection: Collection, { owner, gatherMillis }: Caller): Batch {
    const key = `${path} ${gatherMillis}`
    const open = this.#gathering.get(key)
    if (open && !open.listing.aborted) return open
    const ids = new Set<string>()
    const gathering = new Gathering(gatherMillis)
    const listing = new SharedCall(async (signal): Promise<Found> => {
      await gathering.end(signal)
      const previous = this.#inFlight.get(key)
      if (previous) await Promise.race([previous, setTimeout(MAX_GATHER_MILLIS, undefined, { ref: false })])
      if (this.#gathering.get(key)?.ids === ids) this.#gathering.delete(key)
      if (ids.size === 1 || collection.batch === 'none') return new Map()
      return this.#track(key, this.#list(path, collection, ids, readOnlyCaller(owner, signal)))
    })
    const batch: Batch = { ids, gathering, listing, singles: new SingleFlight() }
    this.#gathering.set(key, batch)
    return batch
  }

  #track(key: string, listing: Promise<Found>): Promise<Found> {
    const forget = (): boolean => this.#inFlight.get(key) === ended && this.#inFlight.delete(key)
    const ended: Promise<boolean> = listing.then(forget, forget)
    this.#inFlight.set(key, ended)
    return listing
  }

  async #list(path: string, collection: Collection, ids: ReadonlySet<string>, caller: Caller): Promise<Found> {
    const listPath = [...path.split('/'), ...(collection.detail ? [collection.detail] : [])]
    try {
      const items = await (collection.batch === 'filter'
        ? this.#filter(listPath, collection.plural, [...ids], caller)
        : this.#scan(listPath, collection.plural, ids, caller))
      return new Map(items.map((item) => [textIn(item.id) ?? '', item]))
    } catch (error) {
      // A policy may forbid the list, and one broken item or odd id can fail it for all the others.
      if (isHttpStatus(error, 400, 403, 404, 414, 500)) return new Map()
      throw error
    }
  }

  async #filter(path: readonly string[], key: string, ids: readonly string[], caller: Caller): Promise<JsonObject[]> {
    const chunks = Map.groupBy(ids, (_, index) => Math.floor(index / IDS_PER_CALL))
    const lists = [...chunks.values()].map((id) => this.#client.list(key, { path, query: { id } }, caller))
    return (await Promise.all(lists)).flat()
  }

  /** Gives up once GETs for the rest are cheaper, so that a few reads in a large project stay cheap. */
  async #scan(path: readonly string[], key: string, ids: ReadonlySet<string>, caller: Caller): Promise<JsonObject[]> {
    const miss = this.#misses.get(path.join('/'))
    if (miss && ids.size <= miss.reads && performance.now() < miss.until) return []
    const found: JsonObject[] = []
    const query = { limit: Math.min(1000, ids.size * ITEMS_PER_GET) }
    let others = 0
    for await (const page of this.#client.pages(key, { path, query }, caller)) {
      const wanted = page.filter(({ id }) => ids.has(textIn(id) ?? ''))
      found.push(...wanted)
      others += page.length - wanted.length
      const missing = ids.size - found.length
      const wasWorthListing = wanted.length * ITEMS_PER_GET > page.length
      if (missing === 0) break
      if (wasWorthListing || others < missing * ITEMS_PER_GET) continue
      if (ids.size <= FEW_READS && page.length >= query.limit)
        this.#misses.set(path.join('/'), { reads: ids.size, until: performance.now() + MISS_MEMORY_MILLIS })
      break
    }
    return found
  }

  async #get(path: string, { singular }: Collection, id: string, caller: Caller): Promise<JsonObject | undefined> {
    const body = await unlessMissing(this.#client.request('GET', { path: [...path.split('/'), id] }, caller))
    if (!body) return undefined
    const item = objectIn(singular === undefined ? body : body[singular])
    if (Object.keys(item).length > 0) return item
    throw new OpenStackError('malformed', `${this.#client.facts.title} answered GET ${path}/${id} without the object`)
  }
}
