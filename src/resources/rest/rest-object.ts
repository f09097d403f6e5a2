import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Properties, Schema } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import type { Query } from '../../openstack/client/paging.ts'
import type { Collection } from '../../openstack/session/services.ts'
import { categoryOfReason } from '../cloud/classify-error.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Api, Cloud, ListOptions } from '../cloud/cloud.ts'
import type { RestDeclaration } from './declaration.ts'
import { inDescription, type Marking } from './marking.ts'
import { fieldOf, plainProperties, requestBody } from './request-body.ts'
import { textOf } from '../common/response.ts'

const POLLS_BETWEEN_BUSY_CHECKS = 6

export function markingOf<S extends Schema>(type: RestDeclaration<S>): Marking | undefined {
  return type.marking === 'none' ? undefined : (type.marking ?? inDescription())
}

/** One resource's object, as its type declares it. */
export class RestObject<S extends Schema> {
  readonly type: RestDeclaration<S>
  readonly context: ResourceContext<Cloud, S>
  readonly api: Api
  readonly collection: string
  readonly marking: Marking | undefined
  readonly #shape: Collection
  constructor(type: RestDeclaration<S>, context: ResourceContext<Cloud, S>) {
    this.type = type
    this.context = context
    this.api = context.cloud.api(type.service, context)
    this.collection = typeof type.collection === 'string' ? type.collection : type.collection(context.properties)
    this.marking = markingOf(type)
    this.#shape = context.cloud.collection(type.service, this.collection)
  }

  get path(): string[] {
    return [...this.collection.split('/'), this.context.id]
  }

  get noun(): string {
    return this.type.noun ?? this.type.item.replaceAll('_', ' ')
  }

  get label(): string {
    return `${this.noun} ${this.context.id}`
  }

  idOf(item: JsonObject): string {
    const id = item[this.type.idField ?? 'id']
    return typeof id === 'number' ? String(id) : textOf(id)
  }

  /** The fields that these properties ask for, without the marker. An adopted object keeps its name. */
  wanted(properties: Properties<S> = this.context.properties): JsonObject {
    const named = 'name' in this.type.properties && !this.context.foreign
    const fields = {
      ...(named && { name: this.context.physicalName }),
      ...requestBody(this.type.properties, properties),
    }
    return this.type.body?.(fields, properties) ?? fields
  }

  /** In the spelling in which wanted and live fields are compared. */
  normalised(fields: JsonObject): JsonObject {
    return this.type.normalise?.(fields) ?? fields
  }

  /** The property that a field comes from. */
  propertyOf(field: string): string {
    if (Object.hasOwn(objectIn(plainProperties(this.context.properties).value_specs), field)) return 'value_specs'
    const found = Object.entries(this.type.properties).find(([name, { spec }]) => fieldOf(name, spec) === field)
    return this.type.origins?.[field] ?? found?.[0] ?? 'value_specs'
  }

  async read(): Promise<JsonObject | undefined> {
    const live = await this.api.read(this.collection, this.context.id)
    return live && (this.type.view?.(live) ?? live)
  }

  /** Fails in the cloud's own words if the object is gone. */
  async require(): Promise<JsonObject> {
    const live = (await this.read()) ?? this.#unwrap(await this.api.get(this.path))
    if (!this.#isGone(live)) return live
    throw new Failure('Rejected', `Something else has deleted ${this.label}: its status is ${textOf(live.status)}.`)
  }

  /** The collection's items, with every field. A nested collection goes with its parent. */
  async list(query?: Query, options?: ListOptions): Promise<JsonObject[]> {
    const { detail, plural } = this.#shape
    try {
      const listed = await this.api.list([...this.collection.split('/'), ...(detail ? [detail] : [])], plural, {
        ...options,
        query,
      })
      const items = listed.filter((item) => !this.#isGone(item))
      const { projectId } = this.context.cloud
      return this.type.listsOtherProjects ? items.filter(({ project_id }) => project_id === projectId) : items
    } catch (error) {
      if (typeof this.type.collection === 'string' || !hasStatus(error, 404)) throw error
      return []
    }
  }

  async post(fields: JsonObject): Promise<JsonObject> {
    return this.#unwrap(await this.#aroundWrite(() => this.api.post(this.collection.split('/'), this.#wrap(fields))))
  }

  async put(fields: JsonObject): Promise<void> {
    const { updateWith = 'put' } = this.type
    await this.#aroundWrite(() =>
      typeof updateWith === 'string' ? this.api[updateWith](this.path, this.#wrap(fields)) : updateWith(this, fields),
    )
  }

  /** False if it was gone already. */
  delete(): Promise<boolean> {
    return this.#aroundWrite(() => this.api.delete(this.path))
  }

  /** Waits until it is no longer busy, and fails if that ends badly. */
  async waitUntilReady(): Promise<JsonObject> {
    const live = await this.waitUntilIdle()
    if (this.type.isDeleting?.(live)) {
      throw new Failure('Rejected', `Something else is deleting ${this.label}.`, {
        hint: 'Once it is gone, set the retry annotation to make it again.',
      })
    }
    await this.throwIfFailed(live)
    return live
  }

  /** Waits until it is no longer busy. */
  waitUntilIdle(): Promise<JsonObject> {
    const checkProgress = this.progressCheck()
    return poll(this.context, `${this.label} to be built`, async () => {
      const current = await this.require()
      return this.isBusy(current) && !this.type.isDeleting?.(current) ? checkProgress() : current
    })
  }

  isBusy(live: JsonObject): boolean {
    return this.type.statuses?.busy.includes(this.#status(live)) ?? false
  }

  /** For each poll of one wait. Now and then it asks the type whether the wait can still end, and throws if not. */
  progressCheck(): () => Promise<false> {
    const began = this.context.clock.now()
    let polls = 0
    return async () => {
      if (++polls % POLLS_BETWEEN_BUSY_CHECKS === 0)
        await this.type.whileBusy?.(this.context, this.context.clock.now() - began)
      return false
    }
  }

  async throwIfFailed(live: JsonObject): Promise<void> {
    const problem = this.statusProblem(live)
    if (problem === undefined) return
    const reason = await this.type.failureReason?.(this.context, live)
    if (reason !== undefined) throw new Failure(categoryOfReason(reason), `${problem} ${reason}`)
    throw new Failure('Rejected', problem, {
      hint: 'The API gives no reason; the operator of the cloud can find it in the logs.',
    })
  }

  statusProblem(live: JsonObject): string | undefined {
    const status = this.#status(live)
    return this.type.statuses?.failed.includes(status) ? `The status of ${this.label} is ${status}.` : undefined
  }

  /** Manila goes on showing an administrator a share whose deletion it has deferred. */
  #isGone(item: JsonObject): boolean {
    return this.#shape.gone?.includes(textOf(item.status)) ?? false
  }

  #status(live: JsonObject): string {
    return textOf(live[this.type.statuses?.field ?? 'status'])
  }

  #wrap(fields: JsonObject): JsonObject {
    return this.#shape.singular === undefined || this.type.bareRequests ? fields : { [this.type.item]: fields }
  }

  #unwrap(body: JsonObject): JsonObject {
    return this.#shape.singular === undefined ? body : objectIn(body[this.type.item])
  }

  #aroundWrite<T>(request: () => Promise<T>): Promise<T> {
    return this.type.aroundWrite ? this.type.aroundWrite(this.context, request) : request()
  }
}
