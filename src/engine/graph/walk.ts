import type { Facade, StackDefinition } from '../../hot/core/definition.ts'
import { nameLimit } from '../../hot/core/limits.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { type Term, UNKNOWN } from '../../hot/value/value.ts'
import type { JobContext } from '../context/job-context.ts'
import { identityOf } from '../context/stack-context.ts'
import { SizeLimit } from '../limits/size-limit.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { childPath, nameOf } from '../model/path.ts'
import { checkUpdatePolicy } from '../resource/check-properties.ts'
import type { PeerResource } from '../resource/context.ts'
import type { Batch, Expanding } from '../resource/expansion.ts'
import type { CompositeType } from '../resource/resource-type.ts'
import { typeOf } from '../resource/template-resource.ts'
import { typed } from '../resource/typed-properties.ts'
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
import { inheritedWithin, type ResourceNode, type StackNode } from './graph.ts'
import { addImplicitEdges } from './implicit-dependencies.ts'
import type { SubtreeReads } from './subtree-reads.ts'

/** What is done about each decision: an operation acts on it, and a plan writes it down. */
export interface Visitor {
  /** Start nothing more. */
  readonly draining: AbortSignal
  /** Runs before anything is decided for the node. */
  before?(node: ResourceNode): Promise<void>
  /** Answers for a node in place of evaluating its properties and deciding. Undefined leaves that to the walk. */
  recall?(node: ResourceNode): { readonly wanted: DesiredResource; readonly decision: Decision } | undefined
  /** Sets `node.instance`. */
  leaf(node: ResourceNode, wanted: DesiredResource, decision: Decision): Promise<void>
  /** `node.instance` and `node.child` are set; the members come next. */
  enter?(node: ResourceNode, wanted: DesiredResource, decision: Decision): Promise<void>
  leave?(node: ResourceNode, wanted: DesiredResource): Promise<void>
  /** `pause` is false after the last batch and after one that changed nothing. */
  afterBatch?(stackNode: StackNode, batch: Batch, pause: boolean): Promise<void>
  failed(node: ResourceNode, error: unknown): void
}

export type SubtreeVerdict =
  | {
      readonly kind: 'skip'
      readonly members: readonly Instance[]
      readonly bytes: number
      readonly rebuild: () => Promise<StackNode>
    }
  | { readonly kind: 'walk'; readonly reads?: SubtreeReads; readonly onDone?: () => void }

/** Knows the nested stacks in which a walk would change nothing. The visitor hears nothing of those. */
export interface Skipping {
  /** For a nested stack that is kept. `values` are all that its expressions gave. */
  consider(node: ResourceNode, own: Instance, values: Term): SubtreeVerdict
  /** Skips no more in this walk. */
  stop(): void
}

/** Visits a revision's resources in dependency order, each the moment its dependencies are done, at every depth. */
export class Walk {
  /** Every node so far, by path. */
  readonly nodes = new Map<string, ResourceNode>()
  readonly done = new Set<ResourceNode>()
  /** The members of skipped nested stacks, at any depth. They stay as they are, and have no nodes. */
  readonly skipped = new Set<Instance>()
  readonly skipping: Skipping | undefined
  /** How many nodes are at work, as opposed to waiting for another. */
  busy = 0
  readonly #context: JobContext
  readonly #options: WalkOptions
  readonly #visitor: Visitor
  readonly #onDone = new Map<ResourceNode, () => void>()
  #membersByParent: Map<string, Instance[]> | undefined

  constructor(context: JobContext, options: WalkOptions, visitor: Visitor, skipping?: Skipping) {
    this.#context = context
    this.#options = options
    this.#visitor = visitor
    this.skipping = skipping
  }

  /** How many resources there are so far. */
  get size(): number {
    return this.nodes.size + this.skipped.size
  }

  hasChosen(instance: Instance): boolean {
    return this.nodes.get(instance.path)?.instance === instance || this.skipped.has(instance)
  }

  root(stack: StackDefinition): StackNode {
    const context = this.#context
    const identity = identityOf(context)
    const base = {
      path: '',
      owner: undefined,
      name: context.state.record.stackName ?? context.name,
      inherited: [],
      undecided: false,
    }
    return this.#populate({ ...base, stack, identity, expansion: { stack }, nodes: new Map(), changes: 0 })
  }

  /** Whether every resource of this root or nested stack is done. */
  async visit(stackNode: StackNode): Promise<boolean> {
    const outcomes = new Map([...stackNode.nodes.values()].map((node) => [node, Promise.withResolvers<boolean>()]))
    const unstarted = new Set(stackNode.nodes.values())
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
    for (const batch of stackNode.expansion.batches ?? []) {
      const changes = stackNode.changes
      const members = batch.members.flatMap((name) => stackNode.nodes.get(name) ?? [])
      if (!(await start(members.filter((node) => unstarted.has(node))))) return false
      await this.#working(async () =>
        this.#visitor.afterBatch?.(stackNode, batch, stackNode.changes > changes && unstarted.size > 0),
      )
    }
    return start([...unstarted])
  }

  async #working<T>(work: () => Promise<T>): Promise<T> {
    this.busy++
    try {
      return await work()
    } finally {
      this.busy--
    }
  }

  /** Whether the node is done. Its dependencies must be. */
  async visitNode(node: ResourceNode): Promise<boolean> {
    const context = node.stackNode.reads?.context ?? this.#context
    const visitor = this.#visitor
    const options = this.#options
    const settle = async (): Promise<DesiredResource> => {
      await visitor.before?.(node)
      const completed = context.state.at(node.path).some(isReady)
      node.adoptData = completed
        ? undefined
        : (options.adoptData?.get(node.path) ?? options.recovery?.adoptEntryFor(node))
      const recalled = visitor.recall?.(node)
      const wanted = recalled?.wanted ?? (await evaluateNode(context, node, options))
      const decision = recalled?.decision ?? (await choose(context, node, wanted, options))
      if (node.type.kind === 'composite') await this.#expand(node, node.type, wanted, decision)
      else await visitor.leaf(node, wanted, decision)
      return wanted
    }
    try {
      const settled = await this.#working(async () => {
        await context.activity.yieldToEventLoop()
        if (visitor.draining.aborted) return undefined
        return options.planning ? settle() : context.activity.retry(node.path, visitor.draining, settle)
      })
      if (!settled) return false
      if (node.child) {
        if (!(await this.visit(node.child))) return false
        await this.#working(async () => visitor.leave?.(node, settled))
        this.#onDone.get(node)?.()
      }
      this.done.add(node)
      return true
    } catch (error) {
      visitor.failed(node, error)
      return false
    }
  }

  async #expand(node: ResourceNode, type: CompositeType, wanted: DesiredResource, decision: Decision): Promise<void> {
    const options = this.#options
    const { definition, stackNode } = node
    const context = stackNode.reads?.context ?? this.#context
    const old = 'properties' in decision ? decision.instance : undefined
    const instance = old ?? newInstanceFor(context, node, wanted)
    node.placeholder = options.planning && !old
    const named = node.placeholder
      ? ({ name: UNKNOWN, id: UNKNOWN } as const)
      : { name: instance.physicalName, id: instance.key }
    const identity = { ...stackNode.identity, ...named }
    const policy = await new AttributeResolver(context, 'recall').evaluate(definition.updatePolicy, stackNode)
    const facade: Facade = {
      metadata: wanted.metadata,
      updatePolicy: checkUpdatePolicy(type, policy, (path) => definition.updatePolicy.locate(path), context.limits),
      deletionPolicy: definition.deletionPolicy,
    }
    if (old?.rescale && !options.planning) context.state.touch(Object.assign(old, { rescale: undefined }))
    const terms = 'properties' in decision ? decision.properties : wanted.properties
    const values = [terms, wanted.properties, ...Object.values<Term>({ ...facade, ...identity })]
    const verdict = decision.kind === 'keep' ? this.skipping?.consider(node, instance, values) : undefined
    if (verdict?.kind === 'skip') return this.#skip(node, instance, verdict)
    if (verdict?.onDone) this.#onDone.set(node, verdict.onDone)
    const reads = verdict?.reads ?? stackNode.reads
    const inner = reads?.context ?? context
    const expansion = type.expand({
      parent: stackNode.stack,
      definition,
      terms,
      properties: typed(type.properties, terms),
      facade,
      identity,
      room: context.limits.resources - this.size,
      reserve(members, each, placeholder): void {
        context.sizeLimit.reserve(definition, members, each, placeholder)
      },
      peer: (id) => peerWithId(inner, id),
      sibling(name): PeerResource | undefined {
        reads?.readVolatile()
        const chosen = stackNode.nodes.get(name)?.instance
        return chosen && asPeer(context, chosen)
      },
      adoptData: node.adoptData,
      previous: old && this.#previous(inner, old),
    })
    node.instance = instance
    node.child = this.#populate({
      path: node.path,
      owner: node,
      stack: expansion.stack,
      identity: { ...identity, region: expansion.region ?? identity.region },
      expansion,
      name: instance.physicalName,
      region: expansion.region ?? stackNode.region,
      inherited: inheritedWithin(node),
      undecided: stackNode.undecided || expansion.undecided === true || expansion.stack.undecided,
      nodes: new Map(),
      reads,
      changes: 0,
    })
    await this.#visitor.enter?.(node, wanted, decision)
  }

  #skip(node: ResourceNode, instance: Instance, { members, bytes, rebuild }: SubtreeVerdict & { kind: 'skip' }): void {
    let opening: Promise<void> | undefined
    const open = (): Promise<void> => (opening ??= rebuild().then((child) => void (node.child = child)))
    node.instance = instance
    node.skipped = { members, open }
    for (const member of members) this.skipped.add(member)
    this.#checkSize(node)
    const { sizeLimit } = node.stackNode.reads?.context ?? this.#context
    sizeLimit.addSkipped(node, bytes, node.definition.place)
  }

  #checkSize(owner: ResourceNode | undefined): void {
    const { resources } = this.#context.limits
    if (this.size > resources)
      throw TemplateError.at(
        owner?.definition.place,
        `a stack may have at most ${resources} resources ${nameLimit('resources')}`,
      )
  }

  #previous(context: JobContext, composite: Instance): Expanding['previous'] {
    const { state } = context
    const undoing = this.#options.mode === 'rollback' && (composite.priorSerial ?? 0) > state.record.completedSerial
    const members = (): NonNullable<Expanding['previous']>['members'] => {
      this.#membersByParent ??= Map.groupBy(state.current(), (instance) => instance.parent)
      return (this.#membersByParent.get(composite.key) ?? []).map((member) => ({
        name: nameOf(member.path),
        reference: isReady(member) ? referenceOf(context, member) : member.id,
        failed: hasFailed(state, member),
      }))
    }
    return {
      terms: composite.properties,
      data: undoing ? (composite.priorData ?? new Map()) : composite.data,
      scaled: composite.scaled,
      interrupted: composite.status !== 'COMPLETE' || undoing,
      undoing,
      created: isReady(composite),
      members: members(),
    }
  }

  #populate(stackNode: StackNode): StackNode {
    const { catalogue, limits, sizeLimit } = stackNode.reads?.context ?? this.#context
    for (const [name, definition] of stackNode.stack.resources) {
      const type = typeOf(catalogue, definition)
      stackNode.nodes.set(name, {
        path: childPath(stackNode.path, name),
        definition,
        type,
        stackNode,
        dependencies: [],
      })
    }
    for (const node of stackNode.nodes.values()) {
      node.dependencies.push(...node.definition.dependsOn.flatMap((name) => stackNode.nodes.get(name) ?? []))
      this.nodes.set(node.path, node)
      this.#context.activity.places.set(node.path, node.definition.place)
    }
    this.#checkSize(stackNode.owner)
    addImplicitEdges(stackNode.nodes, new SizeLimit(limits))
    const sizes = [...stackNode.nodes.values()].map(({ type, dependencies }) => ({
      isObject: type.kind === 'object',
      dependencies: dependencies.length,
      inherited: stackNode.inherited,
    }))
    sizeLimit.addStack(stackNode.owner ?? stackNode, stackNode.stack, stackNode.owner?.definition.place, sizes)
    return stackNode
  }
}
