import { isDeepStrictEqual } from 'node:util'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Need, ResourceType } from '../../engine/resource/resource-type.ts'
import { integer, type Property, reference } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Api, Cloud, RequestOptions, Service, UrlPath } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { healthFrom } from '../common/health.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { templateView } from '../common/shown.ts'
import { differencesByProperty, differingFields } from './comparison.ts'
import { fieldOf, requestBody } from './request-body.ts'

export interface QuotaDeclaration {
  readonly summary: string
  readonly service: Service
  readonly needs?: readonly Need[]
  /** A project's quota is at `<collection>/<project>`. */
  readonly collection: string
  /** The key around the limits. */
  readonly item: string
  readonly limits: Readonly<Record<string, Property<number | undefined>>>
  /** Where the limits of a project without a quota of its own are. */
  defaults(project: string): UrlPath
  /** The microversion that has all of these fields. */
  microversion?(fields: readonly string[]): string | undefined
  /** Sent with limits that are put back, so that the service takes them even if the project now uses more. */
  readonly forceFields?: JsonObject
  /** Added when the service refuses limits with 400. For a release that checks usage, where older ones lack the fields. */
  readonly retryFields?: JsonObject
  /** Runs before limits are set, and throws if they cannot be. */
  check?(context: ResourceContext<Cloud>, project: string, limits: JsonObject): Promise<void>
  /** Runs on the service's answer once limits are set, and throws if it has ignored them. */
  verify?(wanted: JsonObject, answered: JsonObject): void
}

/** `what` completes "The most ...". */
export function limit(what: string): Property<number | undefined> {
  return integer(`The most ${what}; -1 for no limit.`).range({ min: -1 }).updatable()
}

const project = reference('keystone.project', 'The project.').required().sentAs(false)
type QuotaContext = ResourceContext<Cloud, { project: typeof project }>

/** Data key: each limit's value before this resource first set it. */
const PREVIOUS_LIMITS = 'displaced'

function pick(object: JsonObject, fields: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([field]) => fields.includes(field)))
}

/** One resource's share of a project's quota: the limits that it names. */
class Quota {
  readonly wanted: JsonObject
  readonly #type: QuotaDeclaration
  readonly #context: QuotaContext
  readonly #api: Api
  readonly #path: UrlPath
  /** Every field that this resource has set or is to set. */
  readonly #fields: readonly string[]
  readonly #options: RequestOptions
  constructor(type: QuotaDeclaration, context: QuotaContext, before: object = {}) {
    this.#type = type
    this.#context = context
    this.#api = context.cloud.api(type.service, context)
    // An external resource has no properties, so its id names the project.
    this.#path = [...type.collection.split('/'), context.properties.project || context.id]
    this.wanted = requestBody(type.limits, context.properties)
    this.#fields = Object.keys({ ...this.wanted, ...requestBody(type.limits, before), ...this.#previousLimits })
    this.#options = { microversion: type.microversion?.(this.#fields) }
  }

  get #previousLimits(): JsonObject {
    return objectIn(readData(this.#context, PREVIOUS_LIMITS))
  }

  /** Undefined once the project is gone, for which Nova answers 400. */
  async read(): Promise<JsonObject | undefined> {
    try {
      return await this.#get(this.#path)
    } catch (error) {
      if (!hasStatus(error, 400, 404)) throw error
      const identity = this.#context.cloud.api('identity', this.#context)
      if (await identity.read('projects', this.#context.properties.project)) throw error
      return undefined
    }
  }

  async apply(): Promise<void> {
    const context = this.#context
    await this.#type.check?.(context, context.properties.project, this.wanted)
    const live = await this.#get(this.#path)
    const names = Object.keys(this.wanted)
    const fresh = context.foreign ? names.filter((field) => live[field] !== this.wanted[field]) : names
    await saveData(context, PREVIOUS_LIMITS, { ...pick(live, fresh), ...this.#previousLimits })
    const answered = await this.#put(this.wanted)
    this.#type.verify?.(this.wanted, answered)
    await this.restore(this.#fields.filter((field) => !names.includes(field)))
  }

  /** Puts limits back as they were, or to the defaults if that is not known. Other limits stay. */
  async restore(fields: readonly string[] = this.#fields): Promise<void> {
    const live = fields.length > 0 ? await this.read() : undefined
    if (!live) return
    const defaults = await this.#get(this.#type.defaults(this.#context.properties.project))
    const former = pick({ ...defaults, ...this.#previousLimits }, fields)
    const result = pick({ ...live, ...former }, Object.keys(defaults))
    // A project with no quota of its own follows later changes to the defaults.
    if (isDeepStrictEqual({ ...defaults, ...result }, defaults)) await this.#api.delete(this.#path)
    else await this.#put({ ...former, ...this.#type.forceFields })
    const still = Object.keys(this.#previousLimits).filter((field) => !fields.includes(field))
    await saveData(this.#context, PREVIOUS_LIMITS, pick(this.#previousLimits, still))
  }

  async #get(path: UrlPath): Promise<JsonObject> {
    return objectIn((await this.#api.get(path, this.#options))[this.#type.item])
  }

  async #put(limits: JsonObject): Promise<JsonObject> {
    const { item, retryFields } = this.#type
    const put = (more?: JsonObject): Promise<JsonObject> =>
      this.#api.put(this.#path, { [item]: { ...limits, ...more } }, this.#options)
    const answer = await put().catch((error: unknown) => {
      if (!retryFields || !hasStatus(error, 400)) throw error
      return put(retryFields)
    })
    return objectIn(answer[item])
  }
}

export function quotaResource(name: string, type: QuotaDeclaration): ResourceType<Cloud> {
  const names = Object.keys(type.limits)
  const propertyOf = new Map(Object.entries(type.limits).map(([key, { spec }]) => [fieldOf(key, spec), key]))
  return objectType({
    name,
    summary: type.summary,
    needs: type.needs,
    link: true,
    holdsData: false,
    properties: { project, ...type.limits },
    attributes: {},
    validate: (_, terms) =>
      names.some((key) => terms.has(key)) ? [] : [{ message: `Give at least one of ${names.join(', ')}.` }],
    exclusives: (properties) =>
      Object.keys(requestBody(type.limits, properties)).map((field) => ({
        key: `quota:${type.service}:${properties.project}:${field}`,
      })),
    create: (context) => Promise.resolve(context.physicalName),
    async recover(context) {
      const quota = new Quota(type, context)
      const live = await quota.read()
      return live && differingFields(quota.wanted, live).length === 0 ? context.physicalName : undefined
    },
    completeCreate: (context) => new Quota(type, context).apply(),
    update: (context, { before }) => new Quota(type, context, before).apply(),
    async delete(context) {
      const set = Object.keys(objectIn(readData(context, PREVIOUS_LIMITS)))
      await new Quota(type, context).restore(context.foreign ? undefined : set)
    },
    read: async (context) => templateView(await new Quota(type, context).read()),
    async check(context) {
      const quota = new Quota(type, context)
      const live = await quota.read()
      if (!live) return { kind: 'missing' }
      return healthFrom(differencesByProperty(quota.wanted, live, (field) => propertyOf.get(field)))
    },
  })
}
