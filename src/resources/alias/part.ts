import { Failure } from '../../engine/model/failure.ts'
import { isRetentionNote } from '../../engine/model/marker.ts'
import { entries, items } from '../../engine/resource/coerce.ts'
import { differences } from '../../engine/resource/compare-terms.ts'
import { merged } from '../../engine/resource/data-patch.ts'
import type { DataPatch, ResourceContext } from '../../engine/resource/context.ts'
import type { Health, Markers, ObjectType, ResourceType } from '../../engine/resource/resource-type.ts'
import type { Schema } from '../../engine/resource/schema.ts'
import { typed } from '../../engine/resource/typed-properties.ts'
import { reveal, type Term, type TermDict } from '../../hot/value/value.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { createOnTheSide } from '../common/create-on-the-side.ts'
import type { HookContext } from '../common/hook-context.ts'
import { hasKey } from '../common/marker.ts'
import { asObjectType, nativeContext, nativeTerms } from './native.ts'

const PREFIX = 'part:'

function recordOf(data: TermDict, key: string): TermDict | undefined {
  return entries(data.get(PREFIX + key) ?? null)
}

/** The keys of the parts that a resource has begun to make. */
export function partKeys(data: TermDict): string[] {
  return [...data.keys()].filter((name) => name.startsWith(PREFIX)).map((name) => name.slice(PREFIX.length))
}

/** Empty for a part that is not made yet. */
export function partId(data: TermDict, key: string): string {
  const id = reveal(recordOf(data, key)?.get('id') ?? null)
  return typeof id === 'string' ? id : ''
}

/**
 * A further native object that one resource stands for, such as a VPC's router. It is kept in the resource's `data`, and
 * like a resource it has a marker that is durable before the request that carries it. `key` is letters, digits and `-`.
 */
export class Part {
  readonly #owner: HookContext
  readonly #key: string
  readonly #type: ObjectType<Cloud>

  constructor(owner: HookContext, key: string, type: ResourceType<Cloud>) {
    this.#owner = owner
    this.#key = key
    this.#type = asObjectType(type)
  }

  /** Creates the part, or resumes an interrupted create, and returns its id. */
  async create(properties: object): Promise<string> {
    const type = this.#type
    if (this.#record?.has('ready')) return this.#id
    if (!this.#record) {
      const terms = nativeTerms(type, properties)
      const data = await type.prepare?.(this.#context('', terms))
      await this.#save({ terms, data: new Map(Object.entries(data ?? {})) })
    } else if (this.#id === '') {
      const [found] = (await type.find?.(this.#context())) ?? []
      if (found) await this.#save({ id: found })
      else this.#owner.expectLateCreate()
    }
    if (this.#id === '') await this.#request()
    await type.completeCreate?.(this.#context())
    await this.#save({ ready: true })
    return this.#id
  }

  /**
   * Updates the part in place. The changed properties are saved first, so that a call after a crash applies them too.
   */
  async update(properties: object): Promise<void> {
    const type = this.#type
    const [before, terms] = [this.#field('terms'), nativeTerms(type, properties)]
    const touched = (items(this.#record?.get('touched') ?? null) ?? []).filter((name) => typeof name === 'string')
    const changed = new Set([...differences(before, terms), ...touched])
    if (changed.size === 0) return
    await this.#save({ touched: [...changed] })
    const context = this.#context(this.#id, terms)
    const change = { before: typed(type.properties, before), after: context.properties, changed, data: context.data }
    await type.update?.(context, { ...change, peer: (id) => context.peer(id) })
    await this.#save({ terms, touched: undefined })
  }

  /**
   * The data entry that adopts an existing object as this part. Its first update also applies the properties in
   * `touched`.
   */
  adoptionEntry(id: string, properties: object, touched: readonly string[] = []): [string, Term] {
    const record = { id, terms: nativeTerms(this.#type, properties), ready: true, touched }
    return [PREFIX + this.#key, new Map<string, Term>(Object.entries(record))]
  }

  /** The data that adopts the object which carries this part's marker, if there is one. */
  async recover(properties: object): Promise<Record<string, Term>> {
    const [id] = (await this.#type.find?.(this.#context('', nativeTerms(this.#type, properties)))) ?? []
    return id === undefined ? {} : Object.fromEntries([this.adoptionEntry(id, properties)])
  }

  async unmark(): Promise<void> {
    const { markers } = this.#type
    if (this.#id === '' || !markers) return
    const context = this.#context()
    if (hasKey(await markers.read(context), context.key)) await markers.write?.(context, undefined)
  }

  /** Has the engine wait for a request that a crash or a cancel left without an answer, before `remove` searches. */
  noteLostRequest(): void {
    const record = this.#record
    if (record && this.#id === '' && !record.has('failed') && !this.#owner.duplicate) this.#owner.expectLateCreate()
  }

  /** Deletes what a request that landed late has made beside the part. */
  async deleteDuplicates(): Promise<void> {
    if (this.#id === '') return
    const found = (await this.#type.find?.(this.#context())) ?? []
    for (const id of found) if (id !== this.#id) await this.#type.delete(this.#context(id))
  }

  /** Also deletes any duplicate that a request with a lost response created. */
  async remove(): Promise<void> {
    if (!this.#record || this.#owner.duplicate) return
    const found = (await this.#type.find?.(this.#context())) ?? []
    for (const id of new Set([this.#id, ...found])) if (id !== '') await this.#type.delete(this.#context(id))
    await this.#type.cleanUp?.(this.#context())
    await this.#owner.save(this.removalPatch())
  }

  /** The data patch that forgets this part. */
  removalPatch(): DataPatch {
    return { [PREFIX + this.#key]: undefined }
  }

  async check(): Promise<Health> {
    return (this.#id === '' ? undefined : await this.#type.check?.(this.#context())) ?? { kind: 'ok' }
  }

  async #request(): Promise<void> {
    if (this.#record?.has('failed')) await this.#save({ failed: undefined })
    try {
      await this.#save({ id: await createOnTheSide(this.#owner, () => this.#type.create(this.#context())) })
    } catch (error) {
      if (error instanceof Failure) await this.#save({ failed: true })
      throw error
    }
  }

  get #record(): TermDict | undefined {
    return recordOf(this.#owner.data, this.#key)
  }

  get #id(): string {
    return partId(this.#owner.data, this.#key)
  }

  #field(name: string): TermDict {
    return entries(this.#record?.get(name) ?? null) ?? new Map<string, Term>()
  }

  #save(patch: DataPatch): Promise<void> {
    return this.#owner.save({ [PREFIX + this.#key]: merged(this.#record, patch) })
  }

  #context(id = this.#id, terms = this.#field('terms')): ResourceContext<Cloud> {
    const data = (): TermDict => this.#field('data')
    const owner: HookContext = {
      ...this.#owner,
      id,
      key: `${this.#owner.key}-${this.#key}`,
      marker: `${this.#owner.key}-${this.#key}`,
      foreign: false,
      get data(): TermDict {
        return data()
      },
      save: (patch) => this.#save({ data: merged(data(), patch) }),
    }
    return nativeContext(this.#type, owner, terms)
  }
}

/** Markers whose removal also takes those of the resource's parts. */
export function withParts<S extends Schema>(
  markers: Markers<Cloud, S> | undefined,
  parts: (context: ResourceContext<Cloud, S>) => readonly Part[],
): Markers<Cloud, S> | undefined {
  return (
    markers && {
      ...markers,
      async write(context, marker): Promise<void> {
        if (marker === undefined || isRetentionNote(marker)) for (const part of parts(context)) await part.unmark()
        await markers.write?.(context, marker)
      },
    }
  )
}
