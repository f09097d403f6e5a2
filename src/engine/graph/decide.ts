import { isKnown, type Term, type TermDict } from '../../hot/value/value.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { differences, isSameTerm } from '../resource/compare-terms.ts'
import type { ResourceData } from '../resource/context.ts'
import type { ChangeMethod, Health, ResourceType } from '../resource/resource-type.ts'
import { typed } from '../resource/typed-properties.ts'

export type Mode =
  /** Goes to the user's input. */
  | 'forward'
  /** Goes to the revision that is applied already. */
  | 'reapply'
  /** Takes back an unfinished operation. */
  | 'rollback'
  /** Goes to an older good revision. */
  | 'revert'
  /** Corrects drift or scales, and destroys nothing. */
  | 'repair'

export interface Candidate {
  readonly instance: Instance
  readonly peer: ResourceData['peer']
  readonly established: boolean
  readonly marked: boolean
  /** Made by the running operation. */
  readonly isNew: boolean
  /** The properties that `spec.ignoreChanges` names. */
  readonly ignored: ReadonlySet<string>
  /** Known if the instance has failed or drifted, and the type can tell. */
  readonly health: Health | undefined
}

export interface Reuse {
  readonly kind: 'finish' | 'keep' | 'update' | 'rebuild'
  readonly instance: Instance
  /** The wanted ones, but for those in `unreverted` and `deferred`. */
  readonly properties: TermDict
  readonly changed: readonly string[]
  readonly because: readonly string[]
  readonly irreversible: readonly string[]
  readonly destroys?: string
  readonly losesData?: boolean
  /** Properties that stay as they are, because going back would fail or destroy something. */
  readonly unreverted: readonly string[]
  /** More that stay, which a repair could only have changed by destroying something. */
  readonly deferred: readonly string[]
  /** Of `unreverted`, what the template asks for where the change is impossible. */
  readonly tolerated: TermDict
}

export type Step =
  | Reuse
  | { readonly kind: 'create' }
  | {
      readonly kind: 'replace'
      readonly instance: Instance
      readonly because: readonly string[]
      readonly why?: string
    }
  | {
      readonly kind: 'refuse'
      readonly instance: Instance
      readonly because: readonly string[]
      readonly message: string
    }

const PREFERENCE: readonly Step['kind'][] = ['keep', 'finish', 'update', 'rebuild', 'refuse', 'replace', 'create']

/** What to do for one resource, given its instances, newest first. Plans and operations both ask here. */
export function decide(
  type: ResourceType<unknown>,
  wanted: TermDict,
  candidates: readonly Candidate[],
  mode: Mode,
): Step {
  const ranked = candidates.map((candidate) => {
    const step = stepFor(type, wanted, candidate, mode)
    const original = mode === 'rollback' && candidate.established && 'properties' in step
    return { step, rank: original ? -1 : PREFERENCE.indexOf(step.kind) }
  })
  return ranked.toSorted((a, b) => a.rank - b.rank)[0]?.step ?? { kind: 'create' }
}

export function isOfType(instance: Instance, { name, synonym }: ResourceType<unknown>): boolean {
  return instance.type === name || instance.type === synonym
}

function stepFor(type: ResourceType<unknown>, wanted: TermDict, candidate: Candidate, mode: Mode): Step {
  const { instance, health, marked } = candidate
  const unhealthy = health ? health.kind === 'missing' || health.kind === 'unhealthy' : instance.failed === true
  const replace = (why: string): Step => ({ kind: 'replace', instance, because: [], why })
  if (!isOfType(instance, type)) return isReady(instance) ? replace('its type changed') : { kind: 'create' }
  if (marked) return replace('it is marked unhealthy')
  if (type.kind === 'composite') return compare(type, wanted, candidate, mode)
  if (!isReady(instance)) {
    const resumable = !unhealthy && differences(instance.properties, wanted).length === 0
    return resumable ? { ...unchanged(instance, wanted), kind: 'finish' } : { kind: 'create' }
  }
  const holdsData = type.kind === 'object' && type.holdsData === true
  // An empty object in the place of one that held data would pass for a cure.
  if (mode === 'repair' && holdsData && unhealthy) return unchanged(instance, instance.properties)
  if (health?.kind === 'missing') return mode === 'repair' ? { kind: 'create' } : replace('it no longer exists')
  if (health?.kind === 'unhealthy' && mode === 'repair') return unchanged(instance, instance.properties)
  if (health?.kind === 'unhealthy' && holdsData) {
    const message = `${health.reason}. It holds data, so it is only replaced once it is marked unhealthy`
    return { kind: 'refuse', instance, because: [], message }
  }
  // A rollback hands back the same object, even if the type cannot say how it is.
  if (unhealthy && (health || mode !== 'rollback')) return replace('it has failed')
  return compare(type, wanted, candidate, mode)
}

export function unchanged(instance: Instance, properties: TermDict): Reuse {
  return {
    kind: 'keep',
    instance,
    properties,
    changed: [],
    because: [],
    irreversible: [],
    unreverted: [],
    deferred: [],
    tolerated: new Map(),
  }
}

function compare(type: ResourceType<unknown>, stated: TermDict, candidate: Candidate, mode: Mode): Step {
  const { instance, health, ignored } = candidate
  const wanted = isReady(instance) ? keeping(ignored, instance.properties, stated) : stated
  const tolerated = new Map(
    [...(instance.tolerated ?? [])].filter(([name, term]) => isSameTerm(term, wanted.get(name))),
  )
  const drifted =
    health?.kind === 'changed' ? health.properties.filter((name) => isUpdatable(type, name) && !ignored.has(name)) : []
  const carried = [...tolerated.keys(), ...(mode === 'reapply' || mode === 'repair' ? (instance.unreverted ?? []) : [])]
  const deferred = new Set(mode === 'reapply' || mode === 'rollback' ? instance.deferred : [])
  const unreverted = new Set([...carried, ...deferred])
  for (;;) {
    const properties = keeping(unreverted, instance.properties, wanted)
    const touched = new Set([...differences(instance.properties, properties), ...(instance.dirty ?? []), ...drifted])
    const changed = [...touched].filter((name) => !unreverted.has(name))
    const method = classify(type, candidate, properties, changed, mode)
    const stuck = mustStay(type, method, mode) ? forcedBy(method, changed) : []
    if (stuck.some((name) => !unreverted.has(name))) {
      for (const name of stuck) unreverted.add(name)
      if (mode === 'repair' && method.action !== 'refuse') for (const name of stuck) deferred.add(name)
      if (method.action === 'refuse') for (const name of stuck) tolerated.set(name, wanted.get(name) ?? null)
      continue
    }
    if (method.action === 'replace') return { kind: 'replace', instance, because: method.because }
    if (method.action === 'refuse')
      return { kind: 'refuse', instance, because: method.because, message: method.message }
    const kept = {
      unreverted: [...unreverted].filter((name) => !deferred.has(name)),
      deferred: [...deferred],
      tolerated,
    }
    const base = { ...unchanged(instance, properties), changed, ...kept }
    if (method.action === 'update') {
      const { irreversible = [], reapply = [], destroys, losesData } = method
      const all = [...new Set([...changed, ...reapply])]
      return { ...base, kind: all.length > 0 ? 'update' : 'keep', changed: all, irreversible, destroys, losesData }
    }
    const { because, destroys } = method
    return { ...base, kind: 'rebuild', because, irreversible: because, destroys }
  }
}

function mustStay(type: ResourceType<unknown>, method: ChangeMethod, mode: Mode): boolean {
  if (mode === 'forward') return false
  if (method.action === 'update') return method.losesData === true || (mode === 'repair' && Boolean(method.destroys))
  if (mode !== 'repair' || method.action !== 'replace') return method.action !== 'replace'
  // Nothing is lost by making a link again, or a value that follows from its properties.
  return !(type.kind === 'object' ? type.link : type.kind === 'local' && !type.generated && !type.endpoint)
}

function forcedBy(method: ChangeMethod, changed: readonly string[]): readonly string[] {
  return method.action === 'update' ? (method.irreversible ?? changed) : method.because
}

function classify(
  type: ResourceType<unknown>,
  { instance, established, isNew, peer }: Candidate,
  properties: TermDict,
  changed: readonly string[],
  mode: Mode,
): ChangeMethod {
  const fixed = changed.filter((name) => type.properties[name]?.spec.immutable && isKnown(properties.get(name) ?? null))
  if (fixed.length > 0) return { action: 'refuse', because: fixed, message: `${fixed.join(', ')} cannot be changed` }
  const forcing = changed.filter((name) => !isUpdatable(type, name))
  if (forcing.length > 0) return { action: 'replace', because: forcing }
  if (!type.classify) return { action: 'update' }
  const unknown = new Set(changed.filter((name) => !isKnown(properties.get(name) ?? null)))
  const before = typed(type.properties, instance.properties)
  const after = typed(type.properties, keeping(unknown, instance.properties, properties))
  const change = { before, after, changed: new Set(changed), unknown: keeping(unknown, properties, new Map()) }
  const method = type.classify({ ...change, data: instance.data, peer }) ?? { action: 'update' }
  // A policy that acts on every update applies once, and only to the user's input.
  const byPolicy = method.action !== 'update' || method.byPolicy
  if (changed.length === 0 && byPolicy && (mode !== 'forward' || isNew)) return { action: 'update' }
  // What was changed in place goes back in place, whatever policy the older revision had.
  return method.action === 'replace' && mode === 'rollback' && established ? { action: 'update' } : method
}

function isUpdatable(type: ResourceType<unknown>, name: string): boolean {
  return Object.hasOwn(type.properties, name) ? type.properties[name]?.spec.updatable === true : type.open === true
}

/** `wanted`, with these properties as they are in `actual`. */
export function keeping(names: ReadonlySet<string>, actual: TermDict, wanted: TermDict): TermDict {
  if (names.size === 0) return wanted
  const pick = (terms: TermDict, kept: boolean): [string, Term][] =>
    [...terms].filter(([name]) => names.has(name) === kept)
  return new Map([...pick(wanted, false), ...pick(actual, true)])
}
