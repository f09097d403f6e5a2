import { loads } from '../../hot/value/json.ts'
import { Secret, type Term, type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import type { JobContext } from '../context/job-context.ts'
import { markerOf } from '../context/ownership.ts'
import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { isReady } from '../machine/instance-phase.ts'
import { type Instance, newInstance } from '../machine/instance.ts'
import type { AdoptEntry } from '../model/desired-state.ts'
import { Failure } from '../model/failure.ts'
import { keyWithIdentity, parseMarker } from '../model/marker.ts'
import { checkProperties } from '../resource/check-properties.ts'
import { differences } from '../resource/compare-terms.ts'
import { physicalName, resolveNames } from '../resource/resolve-names.ts'
import type { PeerResource } from '../resource/context.ts'
import type { Health } from '../resource/resource-type.ts'
import { peerWithId } from '../state/resource-data.ts'
import { AttributeResolver } from './attribute-resolver.ts'
import { type Candidate, decide, type Mode, type Step, unchanged } from './decide.ts'
import type { FoundObjects } from './found-objects.ts'
import { parentKey, requirements, type ResourceNode } from './graph.ts'

const UUID_LENGTH = 36

/** One resource as the revision wants it now that its dependencies are done. */
export interface DesiredResource {
  readonly properties: TermDict
  readonly metadata: Term
  readonly pins: ReadonlyMap<string, string>
}

export interface WalkOptions {
  readonly mode: Mode
  /** Decide, but change nothing. */
  readonly planning: boolean
  /** Physical ids by path. */
  readonly adopt: ReadonlyMap<string, string>
  readonly adoptData?: ReadonlyMap<string, AdoptEntry>
  /** Keys of the instances to replace. */
  readonly unhealthy: readonly string[]
  /** By instance key, what a drift check found. */
  readonly drift?: ReadonlyMap<string, Health>
  /** Set while the stack claims its objects. */
  readonly recovery?: FoundObjects
}

export type Decision = Step | { readonly kind: 'adopt'; readonly id: string; readonly external: boolean }

export function whyReplaced({ because, why }: Decision & { kind: 'replace' }): string {
  return why ?? (because.length > 0 ? `${because.join(', ')} changed` : 'its policy says so')
}

export async function evaluateNode(
  context: JobContext,
  node: ResourceNode,
  { planning, mode }: WalkOptions,
): Promise<DesiredResource> {
  const { definition, type, stackNode } = node
  const pins = new Map<string, string>()
  // Heat does not even evaluate the properties of an external object or of OS::Heat::None.
  const inert = type.kind === 'local' ? type.open : definition.externalId !== undefined
  if (inert) return { properties: new Map(), metadata: new Map(), pins }
  const reader = new AttributeResolver(context, planning ? 'recall' : 'remember')
  const given = await reader.evaluate(definition.properties, stackNode)
  context.state.secrets.noticeTerm(given)
  const metadata = await reader.evaluate(definition.metadata, stackNode)
  const { terms } = checkProperties(
    type,
    given,
    (path) => definition.properties.locate(path),
    context.limits,
    definition.description,
  )
  if (type.kind !== 'object') return { properties: terms, metadata, pins }

  const pinned = pinsAt(context, node, mode)
  const properties = await resolveNames(type.properties, terms, async (kind, name, property) => {
    context.reads?.readId(name)
    try {
      const id =
        successorOf(context, kind, pinned.get(`${kind}:${name}`)) ??
        (await context.lookups.find(kind, name, stackNode.region))
      if (!context.lookups.ownObject(kind, name)) pins.set(`${kind}:${name}`, id)
      return id
    } catch (error) {
      if (!(error instanceof Failure)) throw error
      // The stack itself may be about to make what the name refers to.
      if (planning && error.category === 'Template') return UNKNOWN
      throw new Failure(error.category, error.message, { ...error.details, property })
    }
  })
  return { properties, metadata, pins }
}

function pinsAt({ state }: JobContext, { path, stackNode }: ResourceNode, mode: Mode): Map<string, string> {
  const usable = state.at(path).filter((each) => each.region === stackNode.region && (isReady(each) || !each.failed))
  return new Map((mode === 'rollback' ? usable.toReversed() : usable).flatMap((instance) => instance.pins))
}

/** A name that was pinned to one of the stack's own objects follows that object's replacement. */
function successorOf(context: JobContext, kind: string, id: string | undefined): string | undefined {
  if (id !== undefined) context.reads?.readId(id)
  const owner = id === undefined ? undefined : context.lookups.ownObject(kind, id)
  const current = owner && context.state.at(owner.path).at(-1)
  return current && isReady(current) && current.type === owner?.type ? current.id : id
}

/** People add `external_id` to keep an object, so a mistyped one must not delete it. Heat refuses this too. */
function requireSameObject(current: Instance | undefined, externalId: string): void {
  if (current?.kind !== 'object' || current.ownership === 'external' || current.id === externalId) return
  throw new Failure('Rejected', `external_id names another object than this resource's own, which is ${current.id}`, {
    hint: 'Give that id to keep the object. To delete it and use the other, give the resource a new name.',
  })
}

/** Decides what to do for a node, asking the cloud about any instance that has failed. */
export async function choose(
  context: JobContext,
  node: ResourceNode,
  wanted: DesiredResource,
  options: WalkOptions,
): Promise<Decision> {
  const { state } = context
  const { externalId } = node.definition
  const placed = state.at(node.path).filter((instance) => belongsTo(instance, node))
  const copy = placed.findLast(({ movedTo }) => movedTo)
  if (copy && externalId === undefined && servesAsCopy(copy, node, wanted)) return unchanged(copy, copy.properties)
  const instances = placed.filter(({ movedTo }) => !movedTo)
  if (externalId === UNKNOWN) return { kind: 'adopt', id: '', external: true }
  if (externalId !== undefined) {
    if (options.mode === 'forward') requireSameObject(instances.findLast(isReady), externalId)
    return { kind: 'adopt', id: externalId, external: true }
  }
  const adopted =
    options.adopt.get(node.path) ??
    (instances.length === 0 ? renamedAway(context, node, options) : undefined) ??
    (options.recovery && (await options.recovery.idFor(context, node, newInstanceFor(context, node, wanted))))
  if (adopted !== undefined && node.type.kind === 'object' && !instances.some(isReady)) {
    return { kind: 'adopt', id: adopted, external: false }
  }
  const candidates = instances.toReversed().map(async (instance): Promise<Candidate> => ({
    instance: instance.ownership === 'external' ? { ...instance, properties: wanted.properties } : instance,
    peer: (id): PeerResource | undefined => peerWithId(context, id),
    established: state.isEstablished(instance),
    ignored: context.ignoredChanges.at(node.path),
    marked: options.unhealthy.includes(instance.key),
    isNew: !options.planning && instance.createdIn === state.record.serial,
    health: options.drift?.get(instance.key) ?? (await probe(context, instance)),
  }))
  const step = decide(node.type, wanted.properties, await Promise.all(candidates), options.mode)
  return 'instance' in step ? { ...step, instance: state.byKey(step.instance.key) ?? step.instance } : step
}

function belongsTo({ placement, parent, region }: Instance, { stackNode }: ResourceNode): boolean {
  return placement ? placement === 'moved' && region === stackNode.region : parent === parentKey(stackNode)
}

/** A name that comes back to the template with other properties is a new resource, and not the one that moved away. */
function servesAsCopy(copy: Instance, { type }: ResourceNode, { properties }: DesiredResource): boolean {
  if (copy.type !== type.name) return false
  if (!copy.movedTo?.borrowed) return true
  return differences(copy.properties, properties).every((name) => type.properties[name]?.spec.updatable ?? type.open)
}

/** Going back, the object that left this path by adoption returns to it. */
function renamedAway({ state }: JobContext, { path, type }: ResourceNode, { mode }: WalkOptions): string | undefined {
  if (mode !== 'rollback' && mode !== 'revert') return undefined
  return state.all().find((instance) => instance.formerPath === path && instance.type === type.name)?.id
}

async function probe(context: JobContext, instance: Instance): Promise<Health | undefined> {
  if (instance.kind !== 'object' || instance.id === '') return undefined
  if (!instance.failed && instance.action !== 'DELETE') return undefined
  const health = await objectTypeOf(context, instance).check?.(resourceContext(context, instance))
  return health ?? (instance.action === 'DELETE' ? { kind: 'missing' } : undefined)
}

/** A new instance for a node, not yet in state. With its object's `marker` it has the key that the object's parts carry. */
export function newInstanceFor(
  context: JobContext,
  node: ResourceNode,
  wanted: DesiredResource,
  marker?: string,
): Instance {
  const { path, type, stackNode, definition } = node
  const { id, name, secrets = {}, reported = {} } = node.adoptData ?? {}
  const given = type.kind === 'object' ? marker && parseMarker(marker).key : id
  const newKey = (): string =>
    type.kind === 'object' ? keyWithIdentity(context.random.uuid(), context.digest) : context.random.uuid()
  const key = given?.length === UUID_LENGTH && !context.state.byKey(given) ? given : newKey()
  const instance = newInstance({
    key,
    path,
    parent: parentKey(stackNode),
    kind: type.kind,
    type: type.name,
    createdIn: context.state.record.serial,
    region: stackNode.region,
    physicalName: name ?? physicalName(stackNode.name, definition.name, key),
  })
  instance.createdAt = context.clock.now()
  instance.data = new Map<string, Term>([
    ...Object.entries(secrets).map(([note, text]) => [note, new Secret(text)] as const),
    ...Object.entries(reported).map(([note, json]) => [note, loads(json)] as const),
  ])
  if (type.kind === 'object') instance.marker = markerOf(context, instance)
  if (type.endpoint) instance.token = (context.random.uuid() + context.random.uuid()).replaceAll('-', '')
  return Object.assign(instance, definitionFields(node, wanted), { properties: wanted.properties })
}

type DefinitionFields = Pick<Instance, 'declaredType' | 'deletionPolicy' | 'hooks' | 'requires' | 'pins' | 'metadata'>

/** What an instance takes from its definition without any call to the cloud. */
export function definitionFields(node: ResourceNode, { pins, metadata }: DesiredResource): DefinitionFields {
  const { declaredType, deletionPolicy, hooks } = node.definition
  const sorted = [...pins].toSorted(([a], [b]) => (a < b ? -1 : 1))
  return { declaredType, deletionPolicy, hooks, requires: requirements(node), pins: sorted, metadata }
}
