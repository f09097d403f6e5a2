import type { Context, ObjectType } from '../../engine/resource-type.ts'
import type { Properties, Schema } from '../../engine/schema.ts'
import type { Json, JsonObject } from '../../hot/plain.ts'
import type { Cloud, Service } from '../cloud.ts'
import type { Obstacle } from './removal.ts'

/** A property that is set by requests of its own, once the object exists. */
export interface SeparateProperty<S extends Schema> {
  /** Makes the object agree with `context.properties`. May be repeated. */
  apply(context: Context<Cloud, S>, live: JsonObject, collection: string): Promise<void>
  holds(context: Context<Cloud, S>, live: JsonObject): Promise<boolean> | boolean
}

type Hooks<S extends Schema> = Omit<ObjectType<Cloud, S>, 'kind' | 'name'>
type Descriptive = 'summary' | 'properties' | 'attributes'

/** A type that is one item of a REST collection. Any hook that it gives replaces the shared one. */
export interface Declaration<S extends Schema>
  extends Pick<Hooks<S>, Descriptive>, Partial<Omit<Hooks<S>, Descriptive>> {
  /** As in the URL, such as `security-groups`. */
  readonly collection: string
  /** The key around one object in a request or response, such as `security_group`. */
  readonly item: string
  /** By default, `network`. */
  readonly service?: Service
  /** Its `status` may be BUILD for a while. */
  readonly builds?: boolean
  /**
   * For a type whose description cannot be edited later: the ids of the objects with its natural key, which stands in
   * for the marker when the user's description leaves no room for one.
   */
  twins?(context: Context<Cloud, S>): Promise<string[]>
  /** Adjusts the fields that follow from the schema. */
  body?(fields: JsonObject, properties: Properties<S>): JsonObject
  /** Respells both the wanted fields and the live ones before they are compared. */
  normalise?(fields: JsonObject): JsonObject
  /** By field: what to send when it is taken out, if not its type's empty value. Undefined leaves it. */
  readonly cleared?: Readonly<
    Record<string, (context: Context<Cloud, S>, live: JsonObject) => Promise<Json | undefined> | Json | undefined>
  >
  /** Fields that every update must repeat. */
  companions?(wanted: JsonObject, live: JsonObject): JsonObject
  readonly separately?: Readonly<Record<string, SeparateProperty<NoInfer<S>>>>
  /** What a delete would take with it silently. Any one stops the delete. */
  bystanders?(context: Context<Cloud, S>): Promise<readonly Obstacle[]>
  /** Why the cloud refuses a delete. */
  users?(context: Context<Cloud, S>): Promise<readonly Obstacle[]>
}
