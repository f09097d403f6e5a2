import { isKnown } from '../../hot/value/value.ts'
import { rethrowIfInterrupted } from '../context/interruptions.ts'
import type { JobContext } from '../context/job-context.ts'
import { otherOwnersOf } from '../context/other-owners.ts'
import { markerOf } from '../context/ownership.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { candidatesFor, FoundObjects, namedByStack } from '../graph/found-objects.ts'
import type { ResourceNode } from '../graph/graph.ts'
import { walkOptionsOf } from '../graph/walk-options.ts'
import { SizeLimit } from '../limits/size-limit.ts'
import { type Instance, isInCloud } from '../machine/instance.ts'
import type { InputSpec } from '../machine/operation.ts'
import type { FoundObject } from '../machine/stack-record.ts'
import type { ObjectType } from '../resource/resource-type.ts'
import type { Validated } from '../validate/validate.ts'
import { plan } from './plan.ts'

/** One object is enough to show that state is lost. A claim finds the others. */
const PER_TYPE = 3

export interface Unlisted {
  readonly objects: readonly FoundObject[]
  /** Each has the stack's identity, and is not merely like one of its resources. */
  readonly certain: boolean
}

/** What the search for one resource found. A name that the template gives is all that a `namesake` has in its favour. */
interface Match {
  readonly wanted: Instance
  readonly ids: readonly string[]
  readonly evidence: 'identity' | 'namesake'
}

/** The cloud refuses a second object with its name, so a create fails and names the first. */
function hasUniqueName(type: ObjectType): boolean {
  return !type.markers && !type.holdsData && type.exclusives !== undefined
}

/** Whether `recover` may find a marker, a generated name, or an object that a create would double. */
function isWorthAsking(type: ObjectType): boolean {
  const { cloudless, markers, holdsData, link, properties } = type
  if (!type.recover || cloudless) return false
  if (markers !== undefined || holdsData === true) return true
  return !link && !(hasUniqueName(type) && properties['name']?.spec.required)
}

function isNeeded(types: readonly ObjectType[]): boolean {
  // A list shows every object of such a type, so an earlier stack would have shown in it.
  const isSettled = types.some((type) => type.markers?.list !== undefined && !type.recover)
  return types.some((type) => isWorthAsking(type) && (!type.markers?.list || !isSettled))
}

/** Notes the first resources of each type that can be searched for before anything exists. */
class Searchable extends FoundObjects {
  readonly byType = new Map<string, Instance[]>()
  /** The paths of the new resources whose types have a list of markers. */
  readonly listable = new Set<string>()

  override idFor(context: JobContext, { type, path }: ResourceNode, wanted: Instance): Promise<undefined> {
    const alike = this.byType.get(type.name) ?? []
    // What can change in place, such as a password, does not identify an object.
    const known = [...wanted.properties].filter(
      ([name, term]) => isKnown(term) || !type.properties[name]?.spec.updatable,
    )
    const isNew = type.kind === 'object' && !context.state.at(path).some(isInCloud)
    if (isNew && type.markers?.list) this.listable.add(path)
    if (isNew && isWorthAsking(type) && alike.length < PER_TYPE && known.every(([, term]) => isKnown(term))) {
      this.byType.set(type.name, [...alike, { ...wanted, properties: new Map(known) }])
    }
    return Promise.resolve(undefined)
  }
}

/** The stack's objects that no list of markers shows, such as the members of a pool that is not its own. */
export async function findUnlisted(context: JobContext, spec: InputSpec, compiled: Validated): Promise<Unlisted> {
  const recovery = new Searchable(context.digest, [])
  // The operation reports what is wrong with a resource, in its own place.
  const ignore = (error: unknown): void => rethrowIfInterrupted(error, context.signals.signal)
  if (isNeeded(compiled.objectTypes.map((each) => objectTypeOf(context, each)))) {
    const apart = { ...context, sizeLimit: new SizeLimit(context.limits) }
    await plan(apart, compiled, { ...walkOptionsOf(context, spec), recovery }).catch(ignore)
  }
  const searches = [...recovery.byType.values()].flat().map((wanted) => search(context, wanted).catch(ignore))
  const matches = (await Promise.all(searches)).flatMap((each) => each ?? [])
  // An earlier stack would have left a marker on each listable object, unless that had no room for one.
  const matched = new Set(matches.map(({ wanted }) => wanted.path))
  const isSettled = recovery.listable.values().some((path) => !matched.has(path))
  // Even then, a second, empty database beside the first is worth a person's look.
  const found = matches.filter(
    ({ wanted, evidence }) => evidence === 'identity' || !isSettled || objectTypeOf(context, wanted).holdsData,
  )
  return {
    objects: found.flatMap((match) => objectsOf(context, match)),
    certain: found.every(({ evidence }) => evidence === 'identity'),
  }
}

function objectsOf(context: JobContext, { wanted, ids }: Match): FoundObject[] {
  // The key is one that does not change between searches, so that the same result is not stored again.
  const marker = markerOf(context, { ...wanted, key: context.state.record.stackId })
  return ids.map((id) => ({ id, marker, type: wanted.type, region: wanted.region }))
}

async function search(context: JobContext, wanted: Instance): Promise<Match | undefined> {
  const { path, type } = wanted
  const candidates = await candidatesFor(context, wanted)
  if (candidates.length === 0) return undefined
  const own = await withIdentity(context, wanted, candidates)
  if (own.length > 0) return { wanted, ids: own, evidence: 'identity' }

  if (!wanted.properties.get('name') || hasUniqueName(objectTypeOf(context, wanted))) return undefined
  const owners = await otherOwnersOf(
    context,
    candidates.map((id) => ({ path, type, id })),
  )
  const unowned = owners.flatMap(([{ id }, others]) => (others.length === 0 ? [id] : []))
  return unowned.length > 0 ? { wanted, ids: unowned, evidence: 'namesake' } : undefined
}

/** The candidates with a name that this stack generated, or else those that a stack of another identity would not find. */
async function withIdentity(context: JobContext, wanted: Instance, candidates: readonly string[]): Promise<string[]> {
  const named = await namedByStack(context, wanted, candidates)
  if (named.length > 0) return named
  const marker = markerOf({ ...context, digest: '0'.repeat(context.digest.length) }, wanted)
  const anyones = await candidatesFor(context, { ...wanted, marker })
  return candidates.filter((id) => !anyones.includes(id))
}
