import type { ResourceContext } from '../../engine/resource/context.ts'
import type { ObjectType } from '../../engine/resource/resource-type.ts'
import type { Properties, Schema } from '../../engine/resource/schema.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import type { Cloud, Service, Api } from '../cloud/cloud.ts'
import type { Marking } from './marking.ts'
import type { DeleteBlocker } from './delete.ts'

/** What an object's status means. Any other value is a settled, healthy one. */
interface Statuses {
  /** By default, `status`. */
  readonly field?: string
  /** A create or an update is waited for while the object has one of these. */
  readonly busy: readonly string[]
  readonly failed: readonly string[]
}

/** A property that is set by requests of its own, once the object exists. */
export interface SeparateProperty<S extends Schema> {
  /** Makes the object agree with `context.properties`. May be repeated. */
  apply(context: ResourceContext<Cloud, S>, live: JsonObject, collection: string, before?: Properties<S>): Promise<void>
  /** The creating request carries it as well, so a new object needs nothing more. */
  readonly sentOnCreate?: boolean
  /** Whether a change must be applied before the object's other fields, which would put it out of reach. */
  goesFirst?(properties: Properties<S>): boolean
  isApplied(context: ResourceContext<Cloud, S>, live: JsonObject): Promise<boolean> | boolean
  /** What the cloud has, as plain data or a promise of it, for a report of drift. */
  actual(context: ResourceContext<Cloud, S>, live: JsonObject): unknown
}

/** The object that a type's own update request is for. */
interface UpdateTarget<S extends Schema> {
  readonly context: ResourceContext<Cloud, S>
  readonly api: Api
  readonly path: readonly string[]
  put(fields: JsonObject): Promise<void>
}

type TypeHooks<S extends Schema> = Omit<ObjectType<Cloud, S>, 'kind' | 'name'>
type Descriptive = 'summary' | 'properties' | 'attributes'

/** Where the objects are, and how properties map to their fields. */
interface CollectionOptions<S extends Schema> {
  readonly service: Service
  /** As in the URL, such as `security-groups`. A function may put ids in it, but none of the user's text. */
  readonly collection: string | ((properties: Properties<S>) => string)
  /** For a nested collection: where the items of all its parents are listed together. */
  readonly listedAt?: string
  /** Such as `security_group`: the key around one object, where the service has one, and its type as a blocker. */
  readonly item: string
  /** A request has the fields alone, although a response has `item` around them. */
  readonly bareRequests?: boolean
  /** Its list also has other projects' objects, such as public ones, and takes no filter for that. */
  readonly listsOtherProjects?: boolean
  /** For messages. By default, `item` with spaces. */
  readonly noun?: string
  /** By default, `id`. */
  readonly idField?: string
  /** Adjusts the fields that follow from the schema. */
  body?(fields: JsonObject, properties: Properties<S>): JsonObject
  /** By field: the property that it comes from, where `body` made it. */
  readonly origins?: Readonly<Record<string, string>>
  /** Brings what the cloud shows to the shape of a request. */
  view?(live: JsonObject): JsonObject
  /** Respells both the wanted fields and the live ones before they are compared. */
  normalise?(fields: JsonObject): JsonObject
  readonly separately?: Readonly<Record<string, SeparateProperty<NoInfer<S>>>>
  /** Wraps each request that changes something, for example to hold a lock. */
  aroundWrite?<T>(context: ResourceContext<Cloud, S>, request: () => Promise<T>): Promise<T>
}

/** How an object is created, and found again after a lost response. */
interface CreateOptions<S extends Schema> {
  /** Runs first of all, and throws if the cloud lacks a feature that the type needs. */
  requires?(context: ResourceContext<Cloud, S>): Promise<void>
  /** More fields for the creating request, which may need a call to the cloud. */
  extraCreateFields?(context: ResourceContext<Cloud, S>, fields: JsonObject): Promise<JsonObject>
  /** Where the marker is kept. By default, in the description. With `none`, only `findByNaturalKey` finds the object. */
  readonly marking?: Marking | 'none'
  /**
   * The ids of the objects with its natural key. That stands in for the marker where the type has none, or where the
   * user's text leaves no room for one and cannot be edited later.
   */
  findByNaturalKey?(context: ResourceContext<Cloud, S>): Promise<string[]>
  /** Every way in which a template may spell an item's name. By default, as the cloud shows it. */
  namesOf?(item: JsonObject): readonly string[]
}

/** How an object is changed in place. */
interface UpdateOptions<S extends Schema> {
  /** By default, `put`. A function sends the changed fields itself. */
  readonly updateWith?: 'put' | 'patch' | ((object: UpdateTarget<S>, fields: JsonObject) => Promise<unknown>)
  /** By field: what to send when it is taken out, if not its type's empty value. Undefined leaves it. */
  readonly cleared?: Readonly<
    Record<
      string,
      (context: ResourceContext<Cloud, S>, live: JsonObject) => Promise<Json | undefined> | Json | undefined
    >
  >
  /**
   * Fields that are maps to which the cloud and others add keys. An update leaves those keys as they are, unless the
   * template gives one as null, which removes it.
   */
  readonly sharedMaps?: readonly string[]
  /** Adjusts an update's fields, for example to repeat what the cloud would reset. `previous` is what was last wanted. */
  updateBody?(fields: JsonObject, live: JsonObject, previous: JsonObject): JsonObject
  /** Fields that every update must repeat. */
  alwaysSend?(wanted: JsonObject, live: JsonObject): JsonObject
  /** Sends the fields that change the marker alone, where an ordinary update would not do. */
  sendMarker?(object: UpdateTarget<S>, fields: JsonObject, live: JsonObject): Promise<unknown>
  /** Its objects cannot be edited, so each keeps the marker that it was made with. */
  readonly readOnly?: boolean
}

/** What may stop a delete. */
interface DeleteOptions<S extends Schema> {
  /** What a delete would take with it silently. Any one stops the delete. */
  cascadeBlockers?(context: ResourceContext<Cloud, S>): Promise<readonly DeleteBlocker[]>
  /** Runs before each request to delete, once there are no `cascadeBlockers`. The object may be gone. */
  beforeDelete?(context: ResourceContext<Cloud, S>): Promise<unknown>
  /** The statuses with which the cloud refuses a delete. By default, 409. */
  readonly inUseStatuses?: readonly number[]
  /** The objects that use it. Called when the cloud refuses a delete. */
  blockers?(context: ResourceContext<Cloud, S>): Promise<readonly DeleteBlocker[]>
}

/** For objects that the cloud builds or deletes in the background. */
interface StatusOptions<S extends Schema> {
  readonly statuses?: Statuses
  /** The answer to a create has the status that a read just after it would show, so a settled object is not read. */
  readonly statusOnCreate?: boolean
  /** For a type whose delete goes on in the background: whether the object is being deleted. */
  isDeleting?(live: JsonObject): boolean
  /** Asked now and then while the object is busy or, with `isDeleting`, being deleted. Throws if that can never end. */
  whileBusy?(context: ResourceContext<Cloud, S>, waitedMillis: number): Promise<unknown>
  /** The cloud's reason for a failed status. */
  failureReason?(context: ResourceContext<Cloud, S>, live: JsonObject): Promise<string | undefined>
}

/** A type that is one item of a REST collection. A hook that it gives replaces the one that `restResource` derives. */
export interface RestDeclaration<S extends Schema>
  extends
    Pick<TypeHooks<S>, Descriptive>,
    Partial<Omit<TypeHooks<S>, Descriptive>>,
    CollectionOptions<S>,
    CreateOptions<S>,
    UpdateOptions<S>,
    DeleteOptions<S>,
    StatusOptions<S> {}
