import type { DeletionPolicy, Hook } from '../../hot/core/definition.ts'
import { isDict, isList, reveal, type Term, type TermDict, type Value } from '../../hot/value/value.ts'
import { decode, decodeDict, encode, type Encoded } from '../model/term-codec.ts'
import type { InstancePhase } from './instance-phase.ts'

export type ResourceAction =
  | 'CREATE'
  | 'UPDATE'
  | 'DELETE'
  | 'ADOPT'
  | 'CHECK'
  | 'SUSPEND'
  | 'RESUME'
  | 'SNAPSHOT'
  | 'RESTORE'
export type Progress = 'IN_PROGRESS' | 'COMPLETE' | 'FAILED'

interface InstanceFields {
  /** Unique for all time, and the first part of the object's marker. */
  readonly key: string
  readonly path: string
  /** The key of the composite that it is nested in; empty in the root stack. */
  readonly parent: string
  readonly kind: 'object' | 'local' | 'composite'
  /** The built-in type that implements it. */
  readonly type: string
  readonly physicalName: string
  /** Absent for the stack's own. */
  readonly region?: string
  /** The serial of the operation that made it. */
  readonly createdIn: number
  /** When its creation began, and when an update of it last completed. */
  createdAt?: number
  updatedAt?: number
  declaredType: string
  ownership: 'own' | 'adopted' | 'external'
  /** What its object was last marked with. Absent if that is the key alone, or nothing. */
  marker?: string
  /** What its object carried when it was adopted. It gets that back if it is released. */
  formerMarker?: string
  adoptedAt?: number
  /** It comes from a backup, and has not been marked since. */
  restored?: boolean
  /** Its object cannot be marked, and another stack has it or something that uses it. */
  usedElsewhere?: boolean
  /** Empty while it is only an intent. */
  id: string
  readonly phase: InstancePhase
  action: ResourceAction
  status: Progress
  reason: string
  /** The reason that was given when it was last marked unhealthy. */
  unhealthyBecause?: string
  /** A step on its object failed, as opposed to being interrupted. */
  failed?: boolean
  /** The object of a create request that got no answer was not found, and may yet appear. */
  lateCreate?: { readonly since: number; readonly searchedAt: number }
  /** Keys of what must outlive it. One item joins all that a nested stack around it depends on, so read it with `requiredKeys`. */
  requires: readonly string[]
  /** Ids by `kind:name`. */
  pins: readonly (readonly [string, string])[]
  /** Exclusives that it has begun to give up for a successor, and those that it has given up. */
  releasing?: readonly string[]
  released?: readonly string[]
  /** Properties that an unfinished update may have touched. */
  dirty?: readonly string[]
  deletionPolicy: DeletionPolicy
  hooks: readonly Hook[]
  /** Properties that a rollback or a repair left as they were, or that a read-only copy cannot change. Only the user's input changes them. */
  unreverted?: readonly string[]
  /** Set if scaling or a repair would have had to replace or delete it: the properties at fault. That is drift. */
  deferred?: readonly string[]
  /** Where the stack had this object before it was adopted here. */
  formerPath?: string
  /**
   * One that has `moved` belongs to whichever nested stack the walk chooses around its path. One that is `displaced` has
   * lost its path to a move, and is never chosen.
   */
  placement?: 'moved' | 'displaced'
  /** What its object may carry from before a move, until it is marked again. */
  earlierMarkers?: readonly string[]
  /** The stack that made it and its name there, once it has moved. Its signal URL and its guest's settings have them. */
  origin?: { readonly stack: string; readonly stackName: string; readonly name: string }
  /** Secrets of the stack that it came from, which it repeats. */
  secrets?: readonly string[]
  /**
   * It has moved to that stack, and this is a read-only copy for the resources that still refer to it. `ownership` is
   * what it had. A copy is `borrowed` if it was made because the template had the resource again.
   */
  movedTo?: { readonly stack: string; readonly ownership: InstanceFields['ownership']; readonly borrowed?: boolean }
  /** The stack no longer needs it, and keeps it only for another stack to take. */
  unused?: boolean
  /** A post hook that nobody has cleared yet. */
  pendingHook?: Hook
  /** The operation in which a composite's `data` left `priorData` behind. */
  priorSerial?: number
  /** Opens its endpoint. */
  token?: string
  /** The ids of the latest signals that it has acted on. */
  signalIds?: readonly string[]
  /** A signal has changed `scaled` since the group was last expanded. */
  rescale?: boolean
  /** When a composite last finished changing. */
  completedAt?: number
  /** When the operation with this serial worked on it. */
  timing?: { readonly serial: number; readonly startedAt: number; readonly endedAt?: number }
}

/** One object, or other implementation, of a resource. A path has several while a replacement is unfinished. */
export interface Instance extends InstanceFields {
  /** As last fully applied. */
  properties: TermDict
  /** What an unfinished update was applying. */
  attempted?: TermDict
  /** What the template asks for where a rollback could not go back. */
  tolerated?: TermDict
  metadata: Term
  data: TermDict
  priorData?: TermDict
  /** A group's data from scaling signals. */
  scaled?: TermDict
  /** Attributes that other resources were built from, so that they read the same until this one changes. */
  attributes: TermDict
}

type TermField = Exclude<keyof Instance, keyof InstanceFields>
export type StoredInstance = InstanceFields & { readonly [K in TermField]?: Encoded }

const encodeIfAny = (dict: TermDict | undefined): Encoded | undefined => (dict?.size ? encode(dict) : undefined)
const decodeIfAny = (data: Encoded | undefined): TermDict | undefined => (data ? decodeDict(data) : undefined)

export function storeInstance(instance: Instance): StoredInstance {
  return {
    ...instance,
    properties: encodeIfAny(instance.properties),
    attempted: encodeIfAny(instance.attempted),
    tolerated: encodeIfAny(instance.tolerated),
    metadata: encode(instance.metadata),
    data: encodeIfAny(instance.data),
    priorData: encodeIfAny(instance.priorData),
    scaled: encodeIfAny(instance.scaled),
    attributes: encodeIfAny(instance.attributes),
  }
}

export function loadInstance(stored: StoredInstance): Instance {
  return {
    ...stored,
    properties: decodeDict(stored.properties),
    attempted: decodeIfAny(stored.attempted),
    tolerated: decodeIfAny(stored.tolerated),
    metadata: decode(stored.metadata ?? null),
    data: decodeDict(stored.data),
    priorData: decodeIfAny(stored.priorData),
    scaled: decodeIfAny(stored.scaled),
    attributes: decodeDict(stored.attributes),
  }
}

export type InstancePatch = Partial<
  Omit<Instance, keyof InstanceIdentity | 'lateCreate' | 'timing' | 'phase' | 'origin' | 'movedTo'>
>

function storedForm(field: Term | undefined): string | undefined {
  return field === undefined ? undefined : JSON.stringify(encode(field))
}

/** Whether it would be stored differently with these changes. */
export function isChangedBy(instance: Instance, changes: InstancePatch): boolean {
  return (Object.keys(changes) as (keyof InstancePatch)[]).some(
    (field) => instance[field] !== changes[field] && storedForm(instance[field]) !== storedForm(changes[field]),
  )
}

export type InstanceIdentity = Pick<
  Instance,
  'key' | 'path' | 'parent' | 'kind' | 'type' | 'physicalName' | 'createdIn' | 'region'
>

/** Spelt out, because V8 is slow to add fields to an object that began as a spread. */
export function newInstance({
  key,
  path,
  parent,
  kind,
  type,
  physicalName,
  createdIn,
  region,
}: InstanceIdentity): Instance {
  return {
    key,
    path,
    parent,
    kind,
    type,
    createdIn,
    region,
    physicalName,
    declaredType: type,
    ownership: 'own',
    id: '',
    phase: 'planned',
    action: 'CREATE',
    status: 'IN_PROGRESS',
    reason: '',
    requires: [],
    pins: [],
    deletionPolicy: 'Delete',
    hooks: [],
    properties: new Map(),
    metadata: new Map(),
    data: new Map(),
    attributes: new Map(),
    attempted: undefined,
    tolerated: undefined,
    priorData: undefined,
    scaled: undefined,
  }
}

/** Stands for an object that is not in state, so that its type's methods can be called. */
export function placeholder(object: Pick<InstanceIdentity, 'key' | 'path' | 'type' | 'region'>): Instance {
  return newInstance({ ...object, parent: '', kind: 'object', physicalName: '', createdIn: 0 })
}

/** Something of it exists in the cloud, or may. */
export function isInCloud({ kind, id, phase }: Instance): boolean {
  return kind === 'object' && (id !== '' || phase !== 'planned')
}

/** Whether an instance was built with this id. */
export function mentions(instance: Instance, id: string): boolean {
  const holds = (value: Value): boolean =>
    isList(value) || isDict(value) ? [...value.values()].some(holds) : value === id
  return id !== '' && holds(reveal(instance.properties))
}
