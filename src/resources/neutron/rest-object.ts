import { Failure } from '../../engine/failure.ts'
import { poll } from '../../engine/poll.ts'
import type { Context } from '../../engine/resource-type.ts'
import type { Properties, Schema } from '../../engine/schema.ts'
import type { JsonObject } from '../../hot/plain.ts'
import { objectIn } from '../../openstack/fields.ts'
import type { Api, Cloud } from '../cloud.ts'
import type { Declaration } from './declaration.ts'
import { fieldOf, plainProperties, requestBody } from './request-body.ts'
import { textOf } from './response.ts'

/** One resource's object, as its type declares it. */
export class RestObject<S extends Schema> {
  readonly type: Declaration<S>
  readonly context: Context<Cloud, S>
  readonly api: Api
  constructor(type: Declaration<S>, context: Context<Cloud, S>) {
    this.type = type
    this.context = context
    this.api = context.cloud.api(type.service ?? 'network', context)
  }

  get path(): string[] {
    return [this.type.collection, this.context.id]
  }

  get label(): string {
    return `${this.type.item.replaceAll('_', ' ')} ${this.context.id}`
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

  /** The property that a field comes from. */
  propertyOf(field: string): string {
    if (Object.hasOwn(objectIn(plainProperties(this.context.properties).value_specs), field)) return 'value_specs'
    const found = Object.entries(this.type.properties).find(([name, { spec }]) => fieldOf(name, spec) === field)
    return found?.[0] ?? 'value_specs'
  }

  async read(): Promise<JsonObject | undefined> {
    return this.api.read(this.type.collection, this.context.id)
  }

  /** Fails in the cloud's own words if the object is gone. */
  async require(): Promise<JsonObject> {
    return (await this.read()) ?? objectIn((await this.api.get(this.path))[this.type.item])
  }

  async put(fields: JsonObject): Promise<JsonObject> {
    return objectIn((await this.api.put(this.path, { [this.type.item]: fields }))[this.type.item])
  }

  /** DOWN counts as built: a port stays so until something is plugged into it. */
  async built(): Promise<JsonObject> {
    const live = await poll(this.context, `${this.label} to be built`, async () => {
      const current = await this.require()
      return current.status !== 'BUILD' && current
    })
    const fault = this.fault(live)
    if (fault === undefined) return live
    throw new Failure('Rejected', fault, {
      hint: 'The API gives no reason; the operator of the cloud can find it in the logs.',
    })
  }

  fault(live: JsonObject): string | undefined {
    const status = textOf(live.status)
    return status === 'ERROR' || status === 'DEGRADED' ? `The status of ${this.label} is ${status}.` : undefined
  }
}
