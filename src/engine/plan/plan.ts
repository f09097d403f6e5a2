import type { StackDefinition } from '../../hot/core/definition.ts'
import { isKnown, type TermDict } from '../../hot/value/value.ts'
import { Interrupted } from '../context/cancellation.ts'
import { holdsData, isInService } from '../context/data-loss.ts'
import type { JobContext } from '../context/job-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { Conflicts, exclusivesOf } from '../graph/conflicts.ts'
import type { Mode, Reuse } from '../graph/decide.ts'
import {
  type Decision,
  type DesiredResource,
  newInstanceFor,
  type WalkOptions,
  whyReplaced,
} from '../graph/evaluate-resource.ts'
import { ancestors, isInherited, type ResourceNode, type StackNode } from '../graph/graph.ts'
import { UnchangedSubtrees } from '../graph/unchanged-subtrees.ts'
import { type Visitor, Walk } from '../graph/walk.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import type { Takeover } from '../machine/operation.ts'
import { Reported, reportFailure } from '../model/failure-report.ts'
import { isTransient, toFailure } from '../model/failure.ts'
import { isWithin } from '../model/path.ts'
import type { PlannedChange } from '../model/stack-status.ts'
import { typed } from '../resource/typed-properties.ts'
import { markerBefore } from '../steps/adopt.ts'
import { computeLocal } from '../steps/create.ts'
import { deletedAlong, reasonToKeep } from '../steps/delete.ts'
import { failureLocationOf } from '../steps/record-failure.ts'
import { refusalOf } from '../steps/step-checks.ts'
import { withSuggestedMoves } from './suggest-moves.ts'

export interface PlanResult {
  /** What each resource would be, by path. Only a dry run has those of nested stacks that are unchanged. */
  readonly wanted: ReadonlyMap<string, { readonly type: string; readonly properties: TermDict }>
  /** Every resource that there would be. */
  readonly paths: ReadonlySet<string>
  readonly changes: readonly PlannedChange[]
  /** Nested stacks whose members are not known until applied. */
  readonly open: readonly string[]
  /** Keys of the instances whose data would be lost, as far as that needs approval. */
  readonly losses: readonly string[]
  /** The objects that the stack would begin to own. */
  readonly takeovers: readonly Takeover[]
  /** Paths that would get a newly generated value or signal URL. */
  readonly generated: readonly string[]
  /** The graph that was walked, for reading outputs. */
  readonly root?: StackNode
}

/** A validated revision, or no resources at all. */
export type PlanTarget = { readonly stack: StackDefinition } | 'empty'

export function isDestructive({ action, irreversible, reason }: PlannedChange): boolean {
  // An update has a reason only if it destroys something.
  if (action === 'Update') return irreversible === true && reason !== undefined
  return action === 'Delete' || action === 'Replace' || action === 'Rebuild'
}

/** What converging would do: the same walk and the same decisions, without their effects. */
export async function plan(
  context: JobContext,
  target: PlanTarget,
  options: Omit<WalkOptions, 'planning'>,
): Promise<PlanResult> {
  await context.reservations.refresh()
  const visitor = new PlanVisitor(context, options.mode)
  const planning = { ...options, planning: true }
  // A dry run, which has no policy, shows what every resource would be.
  const walk = new Walk(context, planning, visitor, context.policy && new UnchangedSubtrees(context, planning))
  const root = target === 'empty' ? undefined : walk.root(target.stack)
  if (root) await walk.visit(root)
  if (visitor.errors.length > 0) throw visitor.errors[0]
  return { ...visitor.conclude(walk), root }
}

class PlanVisitor implements Visitor {
  readonly draining: AbortSignal
  readonly errors: unknown[] = []
  readonly #context: JobContext
  readonly #conflicts: Conflicts
  readonly #changes = new Map<string, PlannedChange>()
  readonly #open: string[] = []
  readonly #wanted = new Map<string, { type: string; properties: TermDict }>()
  readonly #inTheWay = new Set<Instance>()
  readonly #losses = new Set<string>()
  readonly #takeovers: Takeover[] = []
  readonly #generated: string[] = []

  readonly #mode: Mode

  constructor(context: JobContext, mode: Mode) {
    this.#mode = mode
    this.#context = context
    this.draining = context.signals.signal
    this.#conflicts = new Conflicts(context)
  }

  async before(): Promise<void> {}
  async leave(): Promise<void> {}
  async afterBatch(): Promise<void> {}

  failed(node: ResourceNode, error: unknown): void {
    const explained = error instanceof Interrupted || isTransient(error)
    this.errors.push(explained ? error : new Reported(reportFailure(toFailure(error), failureLocationOf(node, error))))
  }

  async enter(node: ResourceNode): Promise<void> {
    if (node.child?.undecided && !node.stackNode.undecided) this.#open.push(node.path)
  }

  async leaf(node: ResourceNode, wanted: DesiredResource, decision: Decision): Promise<void> {
    this.#wanted.set(node.path, { type: node.type.name, properties: wanted.properties })
    const old = this.#context.state.at(node.path).findLast((each) => isReady(each) && !each.movedTo)
    const refusal = isKnown(wanted.properties) ? refusalOf(node, decision, this.#mode) : undefined
    if (refusal) throw refusal
    if (decision.kind === 'adopt') {
      const known = this.#context.state.at(node.path).findLast((each) => isReady(each) && each.id === decision.id)
      const ownership = decision.external ? 'external' : 'adopted'
      node.instance = known ?? { ...newInstanceFor(this.#context, node, wanted), id: decision.id, ownership }
      if (decision.id === '') node.unknown = 'everything'
      if (!known) this.#add(node, { action: 'Adopt', physicalId: decision.id || undefined })
      if (!known && !decision.external) await this.#takeOver(node.instance)
      if (!known) this.#noteGenerated(node, wanted)
    } else if (decision.kind === 'refuse') throw refusalOf(node, decision, this.#mode)
    else if ('properties' in decision && decision.kind !== 'finish') await this.#reuse(node, decision)
    else {
      const because = decision.kind === 'replace' ? decision.because : []
      const conditional = because.length > 0 && because.every((name) => !isKnown(wanted.properties.get(name) ?? null))
      this.#predict(node, newInstanceFor(this.#context, node, wanted), wanted.properties)
      node.placeholder = true
      this.#noteGenerated(node, wanted)
      const reason = decision.kind === 'replace' ? whyReplaced(decision) : undefined
      if (node.type.kind === 'object') this.#findConflicts(node, wanted.properties, old)
      this.#add(
        node,
        old
          ? {
              action: 'Replace',
              properties: because,
              conditional,
              reason,
              physicalId: old.kind === 'object' ? old.id : undefined,
            }
          : { action: isInherited(node) ? 'Adopt' : 'Create' },
      )
    }
  }

  async #takeOver(instance: Instance): Promise<void> {
    const { path, type, id } = instance
    this.#takeovers.push({ path, type, id, marker: await markerBefore(this.#context, instance, id) })
  }

  #noteGenerated({ type, adoptData, path }: ResourceNode, { properties }: DesiredResource): void {
    const given = typed(type.properties, properties)
    const makesUp = type.kind === 'object' ? type.generates?.(given) : type.kind === 'local' && type.generated
    const isCalled = type.endpoint && (type.endpoint.isUsed?.(given) ?? true)
    if (isCalled || (makesUp && !adoptData?.secrets)) this.#generated.push(path)
  }

  async #reuse(node: ResourceNode, step: Reuse): Promise<void> {
    const { kind, instance, properties, changed, because, irreversible, destroys } = step
    node.instance = instance
    if (instance.movedTo) return
    if (instance.ownership === 'external' && instance.kind === 'object') await this.#takeOver(instance)
    if (kind === 'keep' && !instance.releasing) return
    const listed = kind === 'rebuild' ? because : changed
    const conditional = listed.length > 0 && listed.every((name) => !isKnown(properties.get(name) ?? null))
    const action = kind === 'rebuild' ? 'Rebuild' : 'Update'
    const erased = kind === 'rebuild' && node.type.kind === 'object' && node.type.hasDisks === true
    const losses = [
      ...(erased ? ['rebuilding it erases its disk'] : []),
      ...(destroys ? [`it destroys ${destroys}`] : []),
    ]
    const reason = losses.join(', and ') || undefined
    if (step.losesData && isInService(this.#context.state, instance)) this.#losses.add(instance.key)
    this.#add(node, {
      action,
      properties: listed,
      conditional,
      irreversible: irreversible.length > 0 || destroys !== undefined,
      physicalId: instance.kind === 'object' ? instance.id : undefined,
      losesData: erased || step.losesData,
      reason,
    })
    this.#predict(node, { ...instance }, properties)
    if (node.type.kind === 'object') this.#findConflicts(node, properties, instance)
  }

  /** A local resource's attributes follow from its properties; an object's are the cloud's to say. */
  #predict(node: ResourceNode, instance: Instance, properties: TermDict): void {
    node.instance = instance
    if (node.type.kind === 'local' && !node.type.generated && !node.type.endpoint && isKnown(properties)) {
      computeLocal(this.#context, node.type, instance, properties)
    } else node.unknown = 'attributes'
  }

  #findConflicts(node: ResourceNode, properties: TermDict, old: Instance | undefined): void {
    const guessed = [...properties].map(
      ([name, term]) => [name, isKnown(term) ? term : old?.properties.get(name)] as const,
    )
    const known = new Map(guessed.flatMap(([name, term]) => (term === undefined ? [] : [[name, term] as const])))
    if (node.type.kind !== 'object' || known.size < properties.size) return
    for (const { holder, releasable } of this.#conflicts.find(
      exclusivesOf(this.#context, node.type, known),
      undefined,
    )) {
      if (!releasable && holder.key !== node.instance?.key) this.#inTheWay.add(holder)
    }
  }

  #add(node: ResourceNode, change: Omit<PlannedChange, 'path' | 'type'>): void {
    const rolling =
      change.action === 'Replace' &&
      [node, ...ancestors(node)].some(({ stackNode }) => stackNode.expansion.batches?.length)
    this.#changes.set(node.path, {
      path: node.path,
      type: node.definition.declaredType,
      ...change,
      conditional: change.conditional === true || node.stackNode.undecided,
      early: rolling,
    })
  }

  conclude(walk: Walk): PlanResult {
    const { state } = this.#context
    const skipped = [...walk.skipped]
    const walked = state.all().filter((instance) => !walk.skipped.has(instance))
    const deleting = new Set(walked.filter(({ path, key }) => walk.nodes.get(path)?.instance?.key !== key))
    const goingBack = this.#mode === 'rollback' || this.#mode === 'revert'
    const chosen = [...[...walk.nodes.values()].flatMap(({ instance }) => instance ?? []), ...skipped]
    const adopted = new Set(chosen.filter(({ ownership }) => ownership !== 'own').map(({ id }) => id))
    const deletions: PlannedChange[] = []
    for (const instance of deleting) {
      const { path, declaredType: type } = instance
      if (!isReady(instance) || instance.kind === 'composite') continue
      const replacement = this.#changes.get(path)
      const toStack = instance.movedTo ? undefined : this.#context.reservations.takerOf(instance)
      if (toStack !== undefined && !walk.nodes.has(path)) {
        const reason = `it stays until HeatStack ${toStack} takes it`
        deletions.push({
          path,
          type,
          action: 'Move',
          from: path,
          toStack,
          physicalId: instance.kind === 'object' ? instance.id : undefined,
          reason,
        })
        continue
      }
      if (instance.unused && goingBack) continue
      const kept = reasonToKeep(state, instance, deleting, goingBack)
      if (kept !== undefined && replacement?.action === 'Replace') this.#keepReplaced(instance, replacement, kept)
      if (kept !== undefined || (adopted.has(instance.id) && instance.kind === 'object')) continue
      const early = this.#inTheWay.has(instance)
      const loss = this.#lossOf(instance, early ? instance : walk.nodes.get(path)?.instance)
      if (replacement?.action === 'Replace' && (!replacement.losesData || !loss.losesData)) {
        const reason = [replacement.reason, loss.reason].filter(Boolean).join('; ')
        const own = replacement.losesData ? {} : { ...loss, reason }
        this.#changes.set(path, { ...replacement, ...own, early: early || replacement.early })
      } else {
        const conditional = this.#open.some((open) => isWithin(path, open))
        const why = walk.nodes.has(path) ? 'another object has taken its place' : 'the stack no longer has it'
        const reason = [why, loss.reason].filter(Boolean).join('; ')
        deletions.push({ path, type, action: 'Delete', early, conditional, ...loss, reason })
      }
    }
    const own = [...this.#changes.values(), ...deletions]
    const suggested = this.#mode === 'forward' ? withSuggestedMoves(state, walk.nodes, this.#wanted, own) : own
    const changes = [...(this.#context.plannedMoves ?? []), ...suggested].map(normalised)
    return {
      changes: changes.toSorted((a, b) => a.path.localeCompare(b.path, 'en', { numeric: true })),
      open: this.#open,
      wanted: this.#wanted,
      paths: new Set([...walk.nodes.keys(), ...skipped.map(({ path }) => path)]),
      losses: [...this.#losses],
      takeovers: this.#takeovers,
      generated: this.#generated.toSorted(),
    }
  }

  /** What goes with an instance that is deleted. */
  #lossOf(
    instance: Instance,
    successor: Instance | undefined,
  ): Pick<PlannedChange, 'physicalId' | 'losesData' | 'reason'> {
    if (instance.kind !== 'object') return {}
    const context = this.#context
    const { holdsData: holds = false, hasDisks = false } = objectTypeOf(context, instance)
    const along = deletedAlong(context, instance, successor)
    if ((holds || along.length > 0) && isInService(context.state, instance)) this.#losses.add(instance.key)
    const reasons = [
      holds && instance.deletionPolicy === 'Snapshot' && 'it is backed up first',
      hasDisks && 'its own disks go with it',
      along.length > 0 && `the cloud deletes ${along.join(', ')} with it`,
    ]
    const losesData = holds || hasDisks || along.length > 0
    return { physicalId: instance.id, losesData, reason: reasons.filter(Boolean).join('; ') }
  }

  /** Its data stays, but what used it gets an empty object in its place. */
  #keepReplaced(instance: Instance, replacement: PlannedChange, kept: string): void {
    const context = this.#context
    const { state } = context
    if (holdsData(context, instance) && isInService(state, instance)) this.#losses.add(instance.key)
    const reason = [replacement.reason, `the old one is ${kept}`].filter(Boolean).join('; ')
    this.#changes.set(instance.path, { ...replacement, reason })
  }
}

/** What is deleted early is not there for a rollback to give back. */
function normalised(change: PlannedChange): PlannedChange {
  const { path, type, action, properties, conditional, irreversible, early, physicalId, losesData, reason } = change
  const { from, fromStack, toStack, moved } = change
  return {
    path,
    type,
    action,
    ...(from ? { from } : {}),
    ...(fromStack ? { fromStack } : {}),
    ...(toStack ? { toStack } : {}),
    ...(moved ? { moved } : {}),
    ...(properties?.length ? { properties } : {}),
    ...(conditional ? { conditional } : {}),
    ...(irreversible || early ? { irreversible: true } : {}),
    ...(early ? { early } : {}),
    ...(physicalId ? { physicalId } : {}),
    ...(losesData ? { losesData } : {}),
    ...(reason ? { reason } : {}),
  }
}
