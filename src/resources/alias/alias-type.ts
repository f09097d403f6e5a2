import { Failure } from '../../engine/model/failure.ts'
import { differences } from '../../engine/resource/compare-terms.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type {
  Change,
  ChangeMethod,
  Difference,
  Markers,
  ObjectType,
  ResourceType,
} from '../../engine/resource/resource-type.ts'
import type { Properties, Schema } from '../../engine/resource/schema.ts'
import { typed } from '../../engine/resource/typed-properties.ts'
import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import { type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { healthFrom } from '../common/health.ts'
import { plainTerms } from '../common/hook-context.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { asObjectType, nativeContext, nativeTerms } from './native.ts'

/** How a type's properties become those of the native type that does its work. */
export interface PropertyMapping<S extends Schema> {
  /** What only the cloud can tell, such as a subnet's network. Asked before a create or an update, and kept. */
  facts?(context: ResourceContext<Cloud, S>): Promise<JsonObject>
  /** `facts` is empty when this is called for `exclusives`. */
  toNative(properties: Properties<S>, facts: JsonObject): object
  /** By native property, the properties that it comes from. The first is the one to blame for drift. */
  readonly origins: Readonly<Record<string, readonly (keyof S & string)[]>>
}

type RequiredHook =
  | 'prepare'
  | 'adopted'
  | 'recover'
  | 'create'
  | 'find'
  | 'completeCreate'
  | 'update'
  | 'delete'
  | 'cleanUp'
  | 'read'
  | 'attribute'
  | 'check'
type OptionalHook =
  | 'holdsData'
  | 'hasDisks'
  | 'deletesAlong'
  | 'deleteLateParts'
  | 'classify'
  | 'markers'
  | 'link'
  | 'exclusives'
  | 'release'
  | 'reclaim'
  | 'preserve'
  | 'suspend'
  | 'resume'
  | 'snapshots'
export type AliasHooks<S extends Schema> = Required<Pick<ObjectType<Cloud, S>, RequiredHook>> &
  Pick<ObjectType<Cloud, S>, OptionalHook>

const FACTS = 'facts'

/** The hooks of a native type, for a type that has other properties for the same object. */
export function aliasType<S extends Schema>(type: ResourceType<Cloud>, mapping: PropertyMapping<S>): AliasHooks<S> {
  const native = asObjectType(type)
  const termsOf = (properties: Properties<S>, facts: JsonObject): TermDict =>
    nativeTerms(native, mapping.toNative(properties, facts))
  const freshFacts = async (context: ResourceContext<Cloud, S>): Promise<JsonObject> =>
    (await mapping.facts?.(context)) ?? {}

  function availableFacts(context: ResourceContext<Cloud, S>): Promise<JsonObject | undefined> {
    return freshFacts(context).catch((error: unknown) => {
      if (error instanceof Failure && error.category !== 'Transport') return undefined
      throw error
    })
  }

  /** An adopted object has no stored facts, and the objects that they describe may be gone. */
  async function storedFacts(context: ResourceContext<Cloud, S>): Promise<JsonObject> {
    if (!context.foreign || context.data.has(FACTS)) return objectIn(readData(context, FACTS))
    return (await availableFacts(context)) ?? {}
  }

  async function toNativeContext(context: ResourceContext<Cloud, S>): Promise<ResourceContext<Cloud>> {
    const external = context.foreign && context.terms.size === 0
    const terms = external ? context.terms : termsOf(context.properties, await storedFacts(context))
    return nativeContext(native, context, terms)
  }

  function nativeNames(names: Pick<ReadonlySet<string>, 'has'>): string[] {
    return Object.entries(mapping.origins).flatMap(([name, from]) => (from.some((each) => names.has(each)) ? name : []))
  }

  /** A plan cannot ask the cloud, so both sides have the facts that are on record. */
  function classify(change: Change<S>): ChangeMethod | undefined {
    const facts = objectIn(plainTerms(change.data)[FACTS])
    const [before, after] = [termsOf(change.before, facts), termsOf(change.after, facts)]
    const method = native.classify?.({
      ...change,
      before: typed(native.properties, before),
      after: typed(native.properties, after),
      changed: new Set([...differences(before, after), ...nativeNames(change.changed)]),
      unknown: new Map(nativeNames(change.unknown ?? new Set()).map((name) => [name, UNKNOWN])),
    })
    const ownNames = (names: readonly string[] = []): string[] =>
      names.flatMap((name) => mapping.origins[name]?.slice(0, 1) ?? [])
    if (method?.action !== 'update') return method && { ...method, because: ownNames(method.because) }
    return { ...method, irreversible: ownNames(method.irreversible), reapply: ownNames(method.reapply) }
  }

  function mappedMarkers(markers: Markers<Cloud, Schema>): Markers<Cloud, S> {
    const listing = (context: ResourceContext<Cloud, S>): ResourceContext<Cloud> =>
      nativeContext(native, context, new Map())
    return {
      read: async (context) => markers.read(await toNativeContext(context)),
      write: async (context, marker) => markers.write?.(await toNativeContext(context), marker),
      list: async (context) => (await markers.list?.(listing(context))) ?? [],
    }
  }

  const { snapshots } = native
  return {
    holdsData: native.holdsData,
    hasDisks: native.hasDisks,
    deletesAlong:
      native.deletesAlong &&
      ((known): readonly string[] => {
        const terms = termsOf(known.properties, objectIn(plainTerms(known.data)[FACTS]))
        return native.deletesAlong?.({ ...known, terms, properties: typed(native.properties, terms) }) ?? []
      }),
    classify: native.classify && classify,
    link: native.link,
    markers: native.markers && mappedMarkers(native.markers),
    adopted: async (context) => (native.adopted ? native.adopted(await toNativeContext(context)) : {}),
    async recover(context) {
      const facts = native.recover && (await availableFacts(context))
      return facts && native.recover?.(nativeContext(native, context, termsOf(context.properties, facts)))
    },
    async prepare(context) {
      const facts = await freshFacts(context)
      const data = await native.prepare?.(nativeContext(native, context, termsOf(context.properties, facts)))
      return { ...data, [FACTS]: fromPlain(facts) }
    },
    create: async (context) => native.create(await toNativeContext(context)),
    find: async (context) => (await native.find?.(await toNativeContext(context))) ?? [],
    completeCreate: async (context) => native.completeCreate?.(await toNativeContext(context)),
    async update(context, change) {
      const before = termsOf(change.before, await storedFacts(context))
      const facts = await freshFacts(context)
      const now = nativeContext(native, context, termsOf(change.after, facts))
      const changed = new Set([...differences(before, now.terms), ...nativeNames(change.changed)])
      const id = await native.update?.(now, {
        ...change,
        before: typed(native.properties, before),
        after: now.properties,
        changed,
      })
      if (mapping.facts) await saveData(context, FACTS, facts)
      return id
    },
    delete: async (context) => native.delete(await toNativeContext(context)),
    cleanUp: async (context) => native.cleanUp?.(await toNativeContext(context)),
    deleteLateParts:
      native.deleteLateParts &&
      (async (context): Promise<void> => native.deleteLateParts?.(await toNativeContext(context))),
    read: async (context) => native.read(await toNativeContext(context)),
    attribute: async (context, name, shown, path) =>
      native.attribute
        ? native.attribute(await toNativeContext(context), name, shown, path)
        : (shown.get(name) ?? null),
    async check(context) {
      const health = (await native.check?.(await toNativeContext(context))) ?? { kind: 'ok' }
      if (health.kind !== 'changed') return health
      const differences = health.properties.flatMap((name): [string, Difference][] => {
        const origins = mapping.origins[name] ?? []
        const origin = origins.find((each) => context.terms.has(each)) ?? origins[0]
        return origin === undefined ? [] : [[origin, { actual: health.values?.get(name)?.actual }]]
      })
      return healthFrom(Object.fromEntries(differences), health.stopped)
    },
    exclusives: (properties, peer) =>
      native.exclusives?.(typed(native.properties, termsOf(properties, {})), peer) ?? [],
    release: async (context, keys) => native.release?.(await toNativeContext(context), keys),
    reclaim: async (context, keys) => native.reclaim?.(await toNativeContext(context), keys),
    preserve: async (context, keys) => native.preserve?.(await toNativeContext(context), keys),
    suspend: native.suspend && (async (context): Promise<void> => native.suspend?.(await toNativeContext(context))),
    resume: native.resume && (async (context): Promise<void> => native.resume?.(await toNativeContext(context))),
    snapshots: snapshots && {
      take: async (context, token): Promise<void> => snapshots.take(await toNativeContext(context), token),
      restore: async (context, token): Promise<void> => snapshots.restore(await toNativeContext(context), token),
      remove: async (context, token): Promise<void> => snapshots.remove(await toNativeContext(context), token),
    },
  }
}
