import type { Facade, StackDefinition } from '../../hot/core/definition.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { UNKNOWN } from '../../hot/value/value.ts'
import { SizeLimit } from '../limits/size-limit.ts'
import { type StackNode, type ResourceNode, requirements } from './graph.ts'
import { addImplicitEdges } from './implicit-dependencies.ts'
import type { Instance } from '../state/instance.ts'
import { asPeer, hasFailed, peerWithId } from '../state/resource-data.ts'
import { childPath, nameOf } from '../model/path.ts'
import { checkUpdatePolicy } from '../resource/check-properties.ts'
import { typeOf } from '../resource/template-resource.ts'
import { AttributeResolver, referenceOf } from './attribute-resolver.ts'
import type { Batch, CompositeType, Expanding, PeerResource } from '../resource/resource-type.ts'
import type { JobContext } from '../context/job-context.ts'
import { typed } from '../resource/typed-properties.ts'
import {
  type Decision,
  choose,
  newInstanceFor,
  type WalkOptions,
  evaluateNode,
  type DesiredResource,
} from './evaluate-resource.ts'

/** What is done about each decision: an operation acts on it, and a plan writes it down. */
export interface Visitor<C> {
  /** Start nothing more. */
  readonly draining: AbortSignal
  /** Runs before anything is decided for the node. */
  before(node: ResourceNode<C>): Promise<void>
  /** Sets `node.instance`. */
  leaf(node: ResourceNode<C>, wanted: DesiredResource, choice: Decision): Promise<void>
  /** `node.instance` and `node.child` are set; the members come next. */
  enter(node: ResourceNode<C>, wanted: DesiredResource, choice: Decision): Promise<void>
  leave(node: ResourceNode<C>, wanted: DesiredResource): Promise<void>
  /** `pause` is false after the last batch and after one that changed nothing. */
  afterBatch(frame: StackNode<C>, batch: Batch, pause: boolean): Promise<void>
  failed(node: ResourceNode<C>, error: unknown): void
}

/** Visits a revision's resources in dependency order, each the moment its dependencies are done, at every depth. */
export class Walk<C> {
  /** Every node so far, by path. */
  readonly nodes = new Map<string, ResourceNode<C>>()
  readonly done = new Set<ResourceNode<C>>()
  /** How many nodes are at work, as opposed to waiting for another. */
  busy = 0
  private readonly run: JobContext<C>
  private readonly course: WalkOptions
  private readonly effects: Visitor<C>
  private membersByParent: Map<string, Instance[]> | undefined

  constructor(run: JobContext<C>, course: WalkOptions, effects: Visitor<C>) {
    this.run = run
    this.course = course
    this.effects = effects
  }

  root(stack: StackDefinition): StackNode<C> {
    const { identity, shop } = this.run
    const base = { path: '', owner: undefined, name: shop.name, inherited: [], undecided: false }
    return this.populate({ ...base, stack, identity, expansion: { stack }, nodes: new Map(), changes: 0 })
  }

  /** Whether every resource in the frame is done. */
  async visit(frame: StackNode<C>): Promise<boolean> {
    const outcomes = new Map([...frame.nodes.values()].map((node) => [node, Promise.withResolvers<boolean>()]))
    const unstarted = new Set(frame.nodes.values())
    const start = async (nodes: readonly ResourceNode<C>[]): Promise<boolean> => {
      const visits = nodes.map(async (node) => {
        unstarted.delete(node)
        let ready = true
        for (const first of node.dependencies) ready = (await outcomes.get(first)?.promise) === true && ready
        const done = ready && (await this.visitNode(node))
        outcomes.get(node)?.resolve(done)
        return done
      })
      return (await Promise.all(visits)).every(Boolean)
    }
    for (const batch of frame.expansion.batches ?? []) {
      const changes = frame.changes
      const members = batch.members.flatMap((name) => frame.nodes.get(name) ?? [])
      if (!(await start(members.filter((node) => unstarted.has(node))))) return false
      await this.working(() => this.effects.afterBatch(frame, batch, frame.changes > changes && unstarted.size > 0))
    }
    return start([...unstarted])
  }

  private async working<T>(work: () => Promise<T>): Promise<T> {
    this.busy++
    try {
      return await work()
    } finally {
      this.busy--
    }
  }

  private async visitNode(node: ResourceNode<C>): Promise<boolean> {
    const { run, effects, course } = this
    const settle = async (): Promise<DesiredResource> => {
      await effects.before(node)
      const completed = run.state.at(node.path).some(({ ready }) => ready)
      node.heritage = completed ? undefined : (course.heritage?.get(node.path) ?? course.recovery?.adoptEntryFor(node))
      const wanted = await evaluateNode(run, node, course)
      const choice = await choose(run, node, wanted, course)
      if (node.type.kind === 'composite') await this.expand(node, node.type, wanted, choice)
      else await effects.leaf(node, wanted, choice)
      return wanted
    }
    try {
      const settled = await this.working(async () => {
        await run.yieldToEventLoop()
        if (effects.draining.aborted) return undefined
        return course.planning ? settle() : run.retry(node.path, effects.draining, settle)
      })
      if (!settled) return false
      if (node.child) {
        if (!(await this.visit(node.child))) return false
        await this.working(() => effects.leave(node, settled))
      }
      this.done.add(node)
      return true
    } catch (error) {
      effects.failed(node, error)
      return false
    }
  }

  private async expand(
    node: ResourceNode<C>,
    type: CompositeType,
    wanted: DesiredResource,
    choice: Decision,
  ): Promise<void> {
    const { run, course } = this
    const { definition, frame } = node
    const old = 'properties' in choice ? choice.instance : undefined
    const instance = old ?? newInstanceFor(run, node, wanted)
    node.imagined = course.planning && !old
    const named = node.imagined
      ? ({ name: UNKNOWN, id: UNKNOWN } as const)
      : { name: instance.physicalName, id: instance.key }
    const identity = { ...frame.identity, ...named }
    const policy = await new AttributeResolver(run, 'recall').evaluate(definition.updatePolicy, frame)
    const facade: Facade = {
      metadata: wanted.metadata,
      updatePolicy: checkUpdatePolicy(type, policy, (path) => definition.updatePolicy.locate(path), run.shop.limits),
      deletionPolicy: definition.deletionPolicy,
    }
    if (old?.rescale && !course.planning) run.state.touch(Object.assign(old, { rescale: undefined }))
    const terms = 'properties' in choice ? choice.properties : wanted.properties
    const expansion = type.expand({
      parent: frame.stack,
      definition,
      terms,
      properties: typed(type.properties, terms),
      facade,
      identity,
      room: run.shop.limits.resources - this.nodes.size,
      reserve(members, each, placeholder): void {
        run.sizeLimit.reserve(definition, members, each, placeholder)
      },
      peer: (id) => peerWithId(run.shop, id),
      sibling(name): PeerResource | undefined {
        const chosen = frame.nodes.get(name)?.instance
        return chosen && asPeer(run.shop, chosen)
      },
      heritage: node.heritage,
      previous: old && this.previous(old),
    })
    node.instance = instance
    node.child = this.populate({
      path: node.path,
      owner: node,
      stack: expansion.stack,
      identity: { ...identity, region: expansion.region ?? identity.region },
      expansion,
      name: instance.physicalName,
      region: expansion.region ?? frame.region,
      inherited: requirements(node),
      undecided: frame.undecided || expansion.undecided === true || expansion.stack.undecided,
      nodes: new Map(),
      changes: 0,
    })
    await this.effects.enter(node, wanted, choice)
  }

  private previous(composite: Instance): Expanding['previous'] {
    const { state } = this.run
    const undoing = this.course.mode === 'undo' && (composite.priorSerial ?? 0) > state.record.completedSerial
    const members = (): NonNullable<Expanding['previous']>['members'] => {
      this.membersByParent ??= Map.groupBy(state.current(), (instance) => instance.parent)
      return (this.membersByParent.get(composite.key) ?? []).map((member) => ({
        name: nameOf(member.path),
        reference: member.ready ? referenceOf(this.run, member) : member.id,
        failed: hasFailed(state, member),
      }))
    }
    return {
      terms: composite.properties,
      data: undoing ? (composite.priorData ?? new Map()) : composite.data,
      scaled: composite.scaled,
      interrupted: composite.status !== 'COMPLETE' || undoing,
      undoing,
      created: composite.ready,
      members: members(),
    }
  }

  private populate(frame: StackNode<C>): StackNode<C> {
    const { catalogue, limits } = this.run.shop
    for (const [name, definition] of frame.stack.resources) {
      const type = typeOf(catalogue, definition)
      frame.nodes.set(name, { path: childPath(frame.path, name), definition, type, frame, dependencies: [] })
    }
    for (const node of frame.nodes.values()) {
      node.dependencies.push(...node.definition.dependsOn.flatMap((name) => frame.nodes.get(name) ?? []))
      this.nodes.set(node.path, node)
      this.run.places.set(node.path, node.definition.place)
    }
    if (this.nodes.size > limits.resources) {
      throw TemplateError.at(frame.owner?.definition.place, `a stack may have at most ${limits.resources} resources`)
    }
    addImplicitEdges(frame.nodes, new SizeLimit(limits))
    this.run.sizeLimit.addFrame(frame)
    return frame
  }
}
