import type { Dict, Term, TermDict, Value } from '../../hot/value/value.ts'
import type { Random } from '../../runtime/clock.ts'
import type { Attributes, Properties, Schema } from './schema.ts'
import type { DataPatch, ResourceContext, ResourceData } from './context.ts'
import type { Expanding, Expansion, Nested } from './expansion.ts'

/** What a signal does: only an event, a change to the resource's own `data`, or a change to a group's, which then converges. */
export interface SignalResult {
  readonly message: string
  readonly notes?: DataPatch
  readonly scale?: { readonly id: string; readonly notes: DataPatch }
}

/** What guests and alarms can call. All are pure; `check` and `serve` run on any replica, from stored state. */
export interface SignalEndpoint<S extends Schema = Schema> {
  /** Whether a resource with these properties is ever called. By default, each is. */
  isUsed?(properties: Properties<S>): boolean
  /** Why a body is refused. */
  check?(known: ResourceData<S>, body: Value): string | undefined
  receive?(known: ResourceData<S>, body: Value, time: number): SignalResult
  /** The answer to a GET, if it has one. */
  serve?(known: ResourceData<S>): Value | undefined
}

/** What signals do in the cloud. `receive` notes each one in `data`, and this works through them beside any operation. */
interface SignalActions<C, S extends Schema> {
  isDue(data: TermDict): boolean
  /** Carries out the oldest one, and takes it out of `data`. Gives the cloud's reason if it was refused. May be repeated. */
  runNext(context: ResourceContext<C, S>): Promise<string | undefined>
}

export interface Change<S extends Schema = Schema> {
  /** The last properties that were fully applied. An interrupted update may have taken the object further. */
  readonly before: Properties<S>
  readonly after: Properties<S>
  /** Properties that differ, that an interrupted update touched, or that have drifted. */
  readonly changed: ReadonlySet<string>
  /** In a plan, the changed properties that are not wholly known yet. `after` has them as they were before. */
  readonly unknown?: TermDict
  readonly data: TermDict
  readonly peer: ResourceData['peer']
}

/** How a change is made. `because` lists the properties that force it. */
export type ChangeMethod =
  | {
      readonly action: 'update'
      readonly irreversible?: readonly string[]
      /** Unchanged properties to apply again, because what they refer to has changed. */
      readonly reapply?: readonly string[]
      /** `reapply` is a policy for each update to the user's input, and not for scaling, repairs or rollbacks. */
      readonly byPolicy?: boolean
      /** What it destroys on the way, as a phrase: "the port on network X, with its addresses". */
      readonly destroys?: string
      /** What it destroys is data. */
      readonly losesData?: boolean
    }
  | { readonly action: 'rebuild'; readonly because: readonly string[]; readonly destroys?: string }
  | { readonly action: 'replace'; readonly because: readonly string[] }
  | { readonly action: 'refuse'; readonly because: readonly string[]; readonly message: string }

/** How a property differs in the cloud, as plain data. `wanted` is given where the template's value does not say it all. */
export interface Difference {
  readonly actual: unknown
  readonly wanted?: unknown
}

/** `stopped` says why a sound object is not running. That is drift, and never a reason to replace it. */
export type Health =
  | { readonly kind: 'ok'; readonly stopped?: string }
  | { readonly kind: 'missing' }
  | { readonly kind: 'unhealthy'; readonly reason: string }
  | {
      readonly kind: 'changed'
      readonly properties: readonly string[]
      readonly values?: ReadonlyMap<string, Difference>
      readonly stopped?: string
    }

/** Something that only one object can hold: a port, a fixed IP, a unique name, an address range. */
export interface Exclusive {
  /** Exclusives with the same key conflict, unless both have ranges and those are apart. */
  readonly key: string
  readonly range?: readonly [first: bigint, last: bigint]
  /** The holder can give it up through `release`. Otherwise the holder must be deleted first. */
  readonly releasable?: boolean
}

/** A resource as seen before anything exists: `get_resource: x` gives x's `reference`; attributes are UNKNOWN. */
export interface Sibling {
  readonly name: string
  readonly reference: string
  /** With old spellings moved. Names are not resolved. */
  readonly properties: TermDict
  readonly dependsOn: readonly string[]
}

export interface Siblings {
  ofType(type: string): readonly Sibling[]
  /** The sibling whose `reference` this is. */
  referredToBy(term: Term | undefined): Sibling | undefined
}

export interface PropertyProblem {
  readonly property?: string
  readonly message: string
}

/** Something that the cloud must have, as a look-up. */
export interface Need {
  readonly kind: string
  readonly value: string
}

interface BaseType<S extends Schema> {
  readonly name: string
  readonly summary: string
  readonly properties: S
  readonly attributes: Attributes
  /** Why it has not been run on a real cloud, and what it was checked against instead. */
  readonly notRun?: string
  /** Another name of the same type. Changing from one to the other replaces nothing. */
  readonly synonym?: string
  /** What validation says of each use of the type. */
  readonly warning?: string
  /** What validation says of properties that Heat accepts and does nothing with. */
  warnings?(terms: TermDict): readonly PropertyProblem[]
  /** Looked up with the template's names, before anything is made. */
  readonly needs?: readonly Need[]
  /** Takes any property and gives null for any attribute. */
  readonly open?: boolean
  readonly updatePolicy?: Schema
  /** Each instance gets a random token of its own, which dies with it. */
  readonly endpoint?: SignalEndpoint<S>
  /** Whether it is of no use without a signal URL. A property that is not known yet is undefined. */
  needsSignalUrl?(properties: Properties<S>): boolean
  /** Rewrites old spellings that `renamedTo` cannot express, before defaults are filled in. */
  translate?(given: TermDict): TermDict
  /** Rules across properties. One that is not known yet is undefined in `properties` and not in `terms`. */
  validate?(properties: Properties<S>, terms: TermDict): readonly PropertyProblem[]
  /** Heat's implicit dependencies: siblings to wait for. One that would make a cycle is dropped. */
  implicitDependencies?(self: Sibling, siblings: Siblings): readonly Sibling[]
  /**
   * Asked on every converge in which no changed property forces a replacement by its schema, even when nothing
   * changed. Undefined means an ordinary update, or nothing to do.
   */
  classify?(change: Change<S>): ChangeMethod | undefined
}

/** A type with an effect outside the stack. Any method may be interrupted, and is then called again. */
export interface ObjectType<C = unknown, S extends Schema = Schema> extends BaseType<S> {
  readonly kind: 'object'
  /** Works in a stack that has no cloud. */
  readonly cloudless?: boolean
  /** Deleting it loses something that the template cannot make again. Every type that is not `cloudless` must say. */
  readonly holdsData?: boolean
  /** It makes up a value that only state keeps, such as a private key. */
  generates?(properties: Properties<S>): boolean
  /** It has disks of its own. A plan marks their loss, which needs no approval. */
  readonly hasDisks?: boolean
  /** The ids of objects with data that it did not make, and that the cloud deletes with it. */
  deletesAlong?(known: ResourceData<S>): readonly string[]
  /** Absent for a type whose objects have no lasting place for a marker. */
  readonly markers?: Markers<C, S>
  /** Where another marker is kept once the object has passed between states, if the object's own cannot be written. */
  readonly ownerRecord?: Required<Pick<Markers<C, S>, 'read' | 'write'>>
  /** How many scaling groups may be around it, if its marker's field takes fewer than 255 characters. */
  readonly maxScalingDepth?: number
  /**
   * For a stack that claims its objects after losing its state, where `markers.list` cannot find them: the id of the
   * object that was made from these properties, by `marksSamePath` or by a natural key. The context has no id.
   */
  recover?(context: ResourceContext<C, S>): Promise<string | undefined>
  /** Only joins two other objects, so nothing is lost by making it again. It goes first if one of them must. */
  readonly link?: boolean
  /**
   * The ids of a link's ends, if deleting the first of them also removes the link. When a whole stack is deleted, and
   * all of them with it, `delete` is then called after that and not before.
   */
  deletedWith?(known: ResourceData<S>): readonly string[]
  /** `attribute` is asked for any name, and throws TemplateError for one that does not exist. */
  readonly anyAttribute?: boolean
  /** Runs once, before the intent is stored: checks that a natural key is free, generates values. Gives `data`. */
  prepare?(context: ResourceContext<C, S>): Promise<Readonly<Record<string, Term>>>
  /** Gives the `data` of an object that is adopted or external. */
  adopted?(context: ResourceContext<C, S>): Promise<Readonly<Record<string, Term>>>
  /** Sends the creating request and gives the physical id, without waiting for the object to be ready. */
  create(context: ResourceContext<C, S>): Promise<string>
  /** The ids of all objects whose marker has the key, but not users' copies. Absent only where repeating `create` is harmless. */
  find?(context: ResourceContext<C, S>): Promise<readonly string[]>
  /** Where the request has no room for the key: new objects that may be a late request's, or someone else's. They are only reported. */
  findLookalikes?(context: ResourceContext<C, S>): Promise<readonly string[]>
  /** Waits until the new object is ready, and applies what the creating request could not carry. Gives a new physical id if that changed. */
  completeCreate?(context: ResourceContext<C, S>): Promise<string | void>
  /** `context.properties` is `change.after`. Gives a new physical id if that changed. */
  update?(context: ResourceContext<C, S>, change: Change<S>): Promise<string | void>
  /** Waits until the object is gone; one that is gone already is a success. */
  delete(context: ResourceContext<C, S>): Promise<void>
  /** Removes objects made on the side, after `delete`, or in its place if `create` never gave an id. */
  cleanUp?(context: ResourceContext<C, S>): Promise<void>
  /** Deletes the duplicates of objects made on the side. It is called whenever a late request's object is searched for. */
  deleteLateParts?(context: ResourceContext<C, S>): Promise<void>
  /** The `show` attribute, without markers. Undefined if the object is gone. */
  read(context: ResourceContext<C, S>): Promise<Dict | undefined>
  /** By default, the field of that name in `shown`. The engine follows `path`; it is given here only as a hint. */
  attribute?(context: ResourceContext<C, S>, name: string, shown: Dict, path: readonly Term[]): Promise<Term> | Term
  /** What `get_resource` gives. By default, the id. */
  reference?(known: ResourceData<S>): Term
  /** Compares the object with its properties. Called for many resources at once, so that reads become list calls. */
  check?(context: ResourceContext<C, S>): Promise<Health>
  exclusives?(properties: Properties<S>, peer: ResourceData['peer']): readonly Exclusive[]
  /** Gives up these exclusives, reversibly. */
  release?(context: ResourceContext<C, S>, keys: readonly string[]): Promise<void>
  /** Takes back what `release` gave up, as far as `context.properties` still ask for it. */
  reclaim?(context: ResourceContext<C, S>, keys: readonly string[]): Promise<void>
  /** Runs before `delete` when that comes early, so that a successor can have these exclusives: keep them intact. */
  preserve?(context: ResourceContext<C, S>, keys: readonly string[]): Promise<void>
  suspend?(context: ResourceContext<C, S>): Promise<void>
  resume?(context: ResourceContext<C, S>): Promise<void>
  readonly snapshots?: Snapshots<C, S>
  readonly signalActions?: SignalActions<C, S>
}

export interface MarkedObject {
  readonly id: string
  readonly marker: string
}

/** The cloud's own record of who owns an object. */
export interface Markers<C = unknown, S extends Schema = Schema> {
  /** Any stack's marker. Undefined if the object has none, or is gone. */
  read(context: ResourceContext<C, S>): Promise<string | undefined>
  /**
   * Puts this marker in the place of any other, or removes it, and changes nothing else. Does nothing if the object is
   * gone, or has no room. Absent where a marker can never be changed.
   */
  write?(context: ResourceContext<C, S>, marker: string | undefined): Promise<void>
  /** The project's objects of this type that have any marker, but not users' copies. The context has no id or properties. */
  list?(context: ResourceContext<C, S>): Promise<readonly MarkedObject[]>
}

/** A snapshot is found by its token alone, which travels in the request that makes it. */
export interface Snapshots<C = unknown, S extends Schema = Schema> {
  /** Finds or makes it, and waits until it is complete. Also serves `deletion_policy: Snapshot`. */
  take(context: ResourceContext<C, S>, token: string): Promise<void>
  /** Puts its contents back in place. The object may be a successor of the one that it was taken from. */
  restore(context: ResourceContext<C, S>, token: string): Promise<void>
  /** The object that it was taken from may be gone. */
  remove(context: ResourceContext<C, S>, token: string): Promise<void>
}

/** A type that lives in state alone. Its physical id is a UUID unless `physicalId` says otherwise. */
export interface LocalType<S extends Schema = Schema> extends BaseType<S> {
  readonly kind: 'local'
  /** Gives `data`, on create and on each update. Throws Failure. Only called with properties that are known. */
  compute?(known: ResourceData<S>, random: Random): Readonly<Record<string, Term>>
  /** `compute` uses `random`, so a plan cannot tell the result. */
  readonly generated?: boolean
  /** In Heat its id names an object in Heat's own database, so there is nothing that `external_id` could name. */
  readonly onlyInStack?: boolean
  physicalId?(known: ResourceData<S>): string
  /** Also asked for `show`. */
  attribute(known: ResourceData<S>, name: string): Term
  reference?(known: ResourceData<S>): Term
}

/** A type that expands into a nested stack, in the same graph and the same state. */
export interface CompositeType<S extends Schema = Schema> extends BaseType<S> {
  readonly kind: 'composite'
  /** As in Heat, an output that reads an attribute which it lacks is in error by itself, and does not stop the stack. */
  readonly lateAttributes?: boolean
  /** Signals change its size, and it names its members itself. */
  readonly scales?: boolean
  /** Pure. Throws TemplateError. */
  expand(expanding: Expanding<S>): Expansion
  /** Follows `path` itself. Undefined for an attribute that does not exist. */
  attribute(nested: Nested, name: string, path: readonly Term[]): Term | undefined
  /** The names that `get_attr` with no attribute gives. By default, the keys of `attributes`. */
  attributeNames?(nested: Nested): readonly string[]
  reference?(nested: Nested): Term
}

export type ResourceType<C = unknown> = ObjectType<C> | LocalType | CompositeType
