import type { Facade, StackDefinition } from '../../hot/core/definition.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { UNKNOWN } from '../../hot/value/value.ts'
import type { JobContext } from '../context/job-context.ts'
import { identityOf } from '../context/stack-context.ts'
import { memberSteps, SizeLimit } from '../limits/size-limit.ts'
import { childPath, nameOf } from '../model/path.ts'
import { checkUpdatePolicy } from '../resource/check-properties.ts'
import type { Batch, CompositeType, Expanding, PeerResource } from '../resource/resource-type.ts'
import { typeOf } from '../resource/template-resource.ts'
import { typed } from '../resource/typed-properties.ts'
import type { Instance } from '../state/instance.ts'
import { asPeer, hasFailed, peerWithId } from '../state/resource-data.ts'
import { AttributeResolver, referenceOf } from './attribute-resolver.ts'
import {
  choose,
  type Decision,
  type DesiredResource,
  evaluateNode,
  newInstanceFor,
  type WalkOptions,
} from './evaluate-resource.ts'
import { requirements, type ResourceNode, type StackNode } from './graph.ts'
import { addImplicitEdges } from './implicit-dependencies.ts'

/** What is done about each decision: an operation acts on it, and a plan writes it down. */
export interface Visitor {
  /** Start nothing more. */
  readonly draining: AbortSignal
  /** Runs before anything is decided for the node. */
  before(node: ResourceNode): Promise<void>
  /** Sets `node.instance`. */
  leaf(node: ResourceNode, wanted: DesiredResource, choice: Decision): Promise<void>
  /** `node.instance` and `node.child` are set; the members come next. */
  enter(node: ResourceNode, wanted: DesiredResource, choice: Decision): Promise<void>
  leave(node: ResourceNode, wanted: DesiredResource): Promise<void>
  /** `pause` is false after the last batch and after one that changed nothing. */
  afterBatch(frame: StackNode, batch: Batch, pause: boolean): Promise<void>
  failed(node: ResourceNode, error: unknown): void
}

/** Visits a revision's resources in dependency order, each the moment its dependencies are done, at every depth. */
export class Walk {
  /** Every node so far, by path. */
  readonly nodes = new Map<string, ResourceNode>()
  readonly done = new Set<ResourceNode>()
  /** How many nodes are at work, as opposed to waiting for another. */
  busy = 0
  private readonly context: JobContext
  private readonly course: WalkOptions
  private readonly effects: Visitor
  private membersByParent: Map<string, Instance[]> | undefined

  constructor(context: JobContext, course: WalkOptions, effects: Visitor) {
    this.context = context
    this.course = course
    this.effects = effects
  }

  root(stack: StackDefinition): StackNode {
    const { context } = this
    const identity = identityOf(context)
    const base = { path: '', owner: undefined, name: context.name, inherited: [], undecided: false }
    return this.populate({ ...base, stack, identity, expansion: { stack }, nodes: new Map(), changes: 0 })
  }

  /** Whether every resource in the frame is done. */
  async visit(frame: StackNode): Promise<boolean> {
    const outcomes = new Map([...frame.nodes.values()].map((node) => [node, Promise.withResolvers<boolean>()]))
    const unstarted = new Set(frame.nodes.values())
    const start = async (nodes: readonly ResourceNode[]): Promise<boolean> => {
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

  private async visitNode(node: ResourceNode): Promise<boolean> {
    const { context, effects, course } = this
    const settle = async (): Promise<DesiredResource> => {
      await effects.before(node)
      const completed = context.state.at(node.path).some(({ ready }) => ready)
      node.heritage = completed ? undefined : (course.heritage?.get(node.path) ?? course.recovery?.adoptEntryFor(node))
      const wanted = await evaluateNode(context, node, course)
      const choice = await choose(context, node, wanted, course)
      if (node.type.kind === 'composite') await this.expand(node, node.type, wanted, choice)
      else await effects.leaf(node, wanted, choice)
      return wanted
    }
    try {
      const settled = await this.working(async () => {
        await context.activity.yieldToEventLoop()
        if (effects.draining.aborted) return undefined
        return course.planning ? settle() : context.activity.retry(node.path, effects.draining, settle)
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
    node: ResourceNode,
    type: CompositeType,
    wanted: DesiredResource,
    choice: Decision,
  ): Promise<void> {
    const { context, course } = this
    const { definition, frame } = node
    const old = 'properties' in choice ? choice.instance : undefined
    const instance = old ?? newInstanceFor(context, node, wanted)
    node.imagined = course.planning && !old
    const named = node.imagined
      ? ({ name: UNKNOWN, id: UNKNOWN } as const)
      : { name: instance.physicalName, id: instance.key }
    const identity = { ...frame.identity, ...named }
    const policy = await new AttributeResolver(context, 'recall').evaluate(definition.updatePolicy, frame)
    const facade: Facade = {
      metadata: wanted.metadata,
      updatePolicy: checkUpdatePolicy(type, policy, (path) => definition.updatePolicy.locate(path), context.limits),
      deletionPolicy: definition.deletionPolicy,
    }
    if (old?.rescale && !course.planning) context.state.touch(Object.assign(old, { rescale: undefined }))
    const terms = 'properties' in choice ? choice.properties : wanted.properties
    const expansion = type.expand({
      parent: frame.stack,
      definition,
      terms,
      properties: typed(type.properties, terms),
      facade,
      identity,
      room: context.limits.resources - this.nodes.size,
      reserve(members, each, placeholder): void {
        context.sizeLimit.reserve(definition, members, each, placeholder)
        context.limits.toll?.(memberSteps(members, each))
      },
      peer: (id) => peerWithId(context, id),
      sibling(name): PeerResource | undefined {
        const chosen = frame.nodes.get(name)?.instance
        return chosen && asPeer(context, chosen)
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
    const { state } = this.context
    const undoing = this.course.mode === 'undo' && (composite.priorSerial ?? 0) > state.record.completedSerial
    const members = (): NonNullable<Expanding['previous']>['members'] => {
      this.membersByParent ??= Map.groupBy(state.current(), (instance) => instance.parent)
      return (this.membersByParent.get(composite.key) ?? []).map((member) => ({
        name: nameOf(member.path),
        reference: member.ready ? referenceOf(this.context, member) : member.id,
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

  private populate(frame: StackNode): StackNode {
    const { catalogue, limits } = this.context
    for (const [name, definition] of frame.stack.resources) {
      const type = typeOf(catalogue, definition)
      frame.nodes.set(name, { path: childPath(frame.path, name), definition, type, frame, dependencies: [] })
    }
    for (const node of frame.nodes.values()) {
      node.dependencies.push(...node.definition.dependsOn.flatMap((name) => frame.nodes.get(name) ?? []))
      this.nodes.set(node.path, node)
      this.context.activity.places.set(node.path, node.definition.place)
    }
    if (this.nodes.size > limits.resources) {
      throw TemplateError.at(frame.owner?.definition.place, `a stack may have at most ${limits.resources} resources`)
    }
    addImplicitEdges(frame.nodes, new SizeLimit(limits))
    const sizes = [...frame.nodes.values()].map(({ type, dependencies }) => ({
      isObject: type.kind === 'object',
      dependencies: dependencies.length + frame.inherited.length,
    }))
    this.context.sizeLimit.addStack(frame.owner ?? frame, frame.stack, frame.owner?.definition.place, sizes)
    return frame
  }
}
