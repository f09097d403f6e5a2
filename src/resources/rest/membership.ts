import { isDeepStrictEqual } from 'node:util'
import { Failure } from '../../engine/model/failure.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Exclusive, ObjectType, ResourceType } from '../../engine/resource/resource-type.ts'
import type { Properties, Schema } from '../../engine/resource/schema.ts'
import { fromPlain, type Json, type JsonObject } from '../../hot/value/plain.ts'
import { str } from '../../hot/value/python.ts'
import type { Dict } from '../../hot/value/value.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import type { SeparateProperty } from './declaration.ts'
import type { HookContext } from '../common/hook-context.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { textsOf } from '../common/response.ts'
import { healthFrom } from '../common/health.ts'

export type Entries = ReadonlyMap<string, Json>
type Owner = Pick<HookContext, 'id' | 'cloud'>

/**
 * A resource's entries in a set that others may add to as well, such as routes, grants or extra specs. It saves the
 * keys that it owns before it adds them, and removes no others.
 */
export interface Membership<S extends Schema> extends Pick<SeparateProperty<S>, 'goesFirst'> {
  readonly property: string
  wanted(properties: Properties<S>, owner: Owner): Entries
  /** What the cloud has, at least of these keys. */
  current(context: ResourceContext<Cloud, S>, keys: readonly string[]): Promise<Entries>
  /** Also sets a new value for a key that is there. */
  add(context: ResourceContext<Cloud, S>, entries: Entries): Promise<unknown>
  remove(context: ResourceContext<Cloud, S>, keys: readonly string[]): Promise<unknown>
  /** For a wanted key that someone else added: leave it theirs, or fail. By default, take it. */
  readonly ifExisting?: 'leave' | 'refuse'
  /** Until keys are saved, all that the applied properties state are its own. That always holds for an adopted object. */
  readonly ownsStated?: boolean
}

/** A set whose keys follow from the properties alone, so that the engine can treat each as an exclusive. */
export interface ExclusiveMembership<S extends Schema> extends Membership<S> {
  wanted(properties: Properties<S>): Entries
  /** The key of the exclusive for an entry. By default, the entry's key. */
  exclusiveKey?(properties: Properties<S>, key: string): string
}

/** Entries that are just there or not. */
export function members(keys: readonly string[] = []): Entries {
  return new Map(keys.filter((key) => key !== '').map((key) => [key, true]))
}

/** For a service that stores only strings. */
export function settings(given: Dict | undefined): Entries {
  return new Map([...(given ?? [])].map(([key, value]) => [key, str(value)]))
}

export function entriesOf(object: JsonObject): Entries {
  return new Map(Object.entries(object).map(([key, value]) => [key, value ?? null]))
}

function ownedKeys<S extends Schema>(
  set: Membership<S>,
  context: ResourceContext<Cloud, S>,
  applied: Properties<S>,
): string[] {
  const stored = readData(context, set.property)
  return stored === undefined && (context.foreign || set.ownsStated)
    ? [...set.wanted(applied, context).keys()]
    : textsOf(stored)
}

async function saveOwnedKeys<S extends Schema>(
  set: Membership<S>,
  context: ResourceContext<Cloud, S>,
  keys: string[],
): Promise<void> {
  const known = readData(context, set.property) ?? (context.foreign ? undefined : [])
  if (!isDeepStrictEqual(known, keys)) await saveData(context, set.property, keys)
}

function lacking(wanted: Entries, current: Entries): Entries {
  return new Map([...wanted].filter(([key, value]) => !isDeepStrictEqual(value, current.get(key))))
}

async function applyMembers<S extends Schema>(
  set: Membership<S>,
  context: ResourceContext<Cloud, S>,
  wanted: Entries,
  before = context.properties,
): Promise<void> {
  const owned = ownedKeys(set, context, before)
  const keys = [...new Set([...owned, ...wanted.keys()])]
  if (keys.length === 0) return
  const current = await set.current(context, keys)
  const others = set.ifExisting ? keys.filter((key) => current.has(key) && !owned.includes(key)) : []
  if (set.ifExisting === 'refuse' && others.length > 0) {
    const hint = 'Remove it there, or take it out of the template.'
    throw new Failure('InUse', `This exists already: ${others.join(', ')}.`, { property: set.property, hint })
  }
  const own = keys.filter((key) => !others.includes(key))
  await saveOwnedKeys(set, context, own)
  const [surplus, missing] = [owned.filter((key) => !wanted.has(key) && current.has(key)), lacking(wanted, current)]
  if (surplus.length > 0) await set.remove(context, surplus)
  if (missing.size > 0) await set.add(context, missing)
  await saveOwnedKeys(
    set,
    context,
    own.filter((key) => wanted.has(key)),
  )
}

async function readMembers<S extends Schema>(
  set: Membership<S>,
  context: ResourceContext<Cloud, S>,
): Promise<{ present: string[]; complete: boolean; actual: Json }> {
  const wanted = set.wanted(context.properties, context)
  const current = wanted.size > 0 ? await set.current(context, [...wanted.keys()]) : wanted
  return {
    present: [...wanted.keys()].filter((key) => current.has(key)),
    complete: lacking(wanted, current).size === 0,
    actual: [...current.values()].every((entry) => entry === true) ? [...current.keys()] : Object.fromEntries(current),
  }
}

/** The set as a property of an object, which takes the set with it when it is deleted. */
export function separately<S extends Schema>(set: Membership<S>): SeparateProperty<S> {
  return {
    apply: (context, _live, _collection, before) =>
      applyMembers(set, context, set.wanted(context.properties, context), before),
    goesFirst: set.goesFirst,
    isApplied: async (context) => (await readMembers(set, context)).complete,
    actual: async (context) => (await readMembers(set, context)).actual,
  }
}

type ConflictHooks<S extends Schema> = Required<Pick<ObjectType<Cloud, S>, 'exclusives' | 'release' | 'reclaim'>>

/** Lets an entry move to another resource of the stack, and back. */
export function conflictHooks<S extends Schema>(set: ExclusiveMembership<S>): ConflictHooks<S> {
  const exclusiveKeyOf = (properties: Properties<S>, key: string): string => set.exclusiveKey?.(properties, key) ?? key
  return {
    exclusives: (properties): Exclusive[] =>
      [...set.wanted(properties).keys()].map((key) => ({ key: exclusiveKeyOf(properties, key), releasable: true })),
    async release(context, exclusiveKeys): Promise<void> {
      const owned = ownedKeys(set, context, context.properties)
      const given = owned.filter((key) => exclusiveKeys.includes(exclusiveKeyOf(context.properties, key)))
      const current = await set.current(context, given)
      const present = given.filter((key) => current.has(key))
      if (present.length > 0) await set.remove(context, present)
      await saveOwnedKeys(
        set,
        context,
        owned.filter((key) => !given.includes(key)),
      )
    },
    reclaim: (context): Promise<void> => applyMembers(set, context, set.wanted(context.properties)),
  }
}

export interface LinkDeclaration<S extends Schema>
  extends
    Pick<ObjectType<Cloud, S>, 'summary' | 'properties' | 'validate' | 'implicitDependencies' | 'prepare' | 'needs'>,
    ExclusiveMembership<S> {
  /** By default, its generated name. */
  id?(properties: Properties<S>): string
}

/** A type that is nothing but such a set. Its create sends no request, so none can be lost. */
export function membershipResource<S extends Schema>(name: string, type: LinkDeclaration<S>): ResourceType<Cloud> {
  const idOf = (context: ResourceContext<Cloud, S>): string => type.id?.(context.properties) ?? context.physicalName
  return objectType<S>({
    name,
    link: true,
    holdsData: false,
    attributes: {},
    ...type,
    ...conflictHooks(type),
    create: (context) => Promise.resolve(idOf(context)),
    async recover(context) {
      const { present } = await readMembers(type, context)
      return present.length > 0 ? idOf(context) : undefined
    },
    completeCreate: (context) => applyMembers(type, context, type.wanted(context.properties)),
    update: (context, { before }) => applyMembers(type, context, type.wanted(context.properties), before),
    delete: (context) => applyMembers(type, context, members()),
    async read(context) {
      // An external resource has no properties, and its id alone says nothing that could be checked.
      if (context.terms.size === 0) return new Map()
      const { present, complete } = await readMembers(type, context)
      return complete || present.length > 0 ? new Map([[type.property, fromPlain(present)]]) : undefined
    },
    async check(context) {
      const { present, complete, actual } = await readMembers(type, context)
      if (complete) return { kind: 'ok' }
      return present.length > 0 ? healthFrom({ [type.property]: { actual } }) : { kind: 'missing' }
    },
  })
}
