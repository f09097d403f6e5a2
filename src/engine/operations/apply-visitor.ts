import { EXPIRATION } from '../../hot/constraints/custom-constraints.ts'
import type { Hook } from '../../hot/core/definition.ts'
import type { Term } from '../../hot/value/value.ts'
import { checkStep, requireTakeover } from '../steps/step-checks.ts'
import { markerBefore, adoptObject } from '../steps/adopt.ts'
import { recordFailure } from '../steps/record-failure.ts'
import { computeLocal, createObject, updateSecrecy } from '../steps/create.ts'
import { takesData } from '../context/data-loss.ts'
import { differences, keeping, type Reuse } from '../graph/decide.ts'
import { findLostCreate } from '../steps/lost-requests.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { Failure } from '../model/failure.ts'
import { ancestors, type StackNode, type ResourceNode } from '../graph/graph.ts'
import { ConflictResolver } from '../steps/resolve-conflicts.ts'
import type { Instance } from '../state/instance.ts'
import { mark, needsMarking, unmark } from '../steps/marking.ts'
import { childPath, isWithin } from '../model/path.ts'
import { deleteInstance } from '../steps/delete.ts'
import type { Batch } from '../resource/resource-type.ts'
import type { JobContext } from '../context/job-context.ts'
import { deleteAll } from './delete-all.ts'
import { updateObject } from '../steps/update.ts'
import { type Visitor, Walk } from '../graph/walk.ts'
import {
  type Decision,
  newInstanceFor,
  type WalkOptions,
  factsOf,
  type DesiredResource,
  whyReplaced,
} from '../graph/evaluate-resource.ts'

/** Acts on each decision of a walk. Nothing is deleted here but what is in the way or never came to be. */
export class ApplyVisitor<C> implements Visitor<C> {
  readonly draining: AbortSignal
  readonly walk: Walk<C>
  private readonly effort: OperationContext<C>
  private readonly run: JobContext<C>
  private readonly course: WalkOptions
  private readonly handover: ConflictResolver<C>
  /** Nodes whose instance a hook is working on, and which is to blame if that fails. */
  private readonly acting = new Set<ResourceNode<C>>()
  private membersByParent: Map<string, Instance[]> | undefined

  constructor(effort: OperationContext<C>, course: WalkOptions) {
    this.effort = effort
    this.run = effort.run
    this.course = course
    this.draining = effort.cancellation.draining
    this.walk = new Walk(effort.run, course, this)
    this.handover = new ConflictResolver(effort, this.walk, course.mode)
  }

  /** What the walk has not chosen, and what it chose only for a while. */
  leftovers(): Instance[] {
    const unchosen = this.run.state.all().filter((instance) => {
      const node = this.walk.nodes.get(instance.path)
      return node?.instance !== instance || isTemporary(node)
    })
    const spared = this.course.mode === 'repair' ? this.spareData(unchosen) : undefined
    return spared ? unchosen.filter((instance) => !spared.has(instance)) : unchosen
  }

  /** Without a person, only scaling in deletes data. Any other stays, with the stacks around it, and shows as drift. */
  private spareData(unchosen: readonly Instance[]): Set<Instance> {
    const { state, shop } = this.run
    const marked = state.record.marks.flatMap((key) => state.byKey(key)?.path ?? [])
    const spared = new Set<Instance>()
    for (const instance of unchosen.filter((each) => each.ready && takesData(shop, each))) {
      const line = [instance]
      for (const each of line) line.push(...[state.byKey(each.parent) ?? []].flat())
      const member = line.find((each) => state.byKey(each.parent)?.scaled && !this.walk.nodes.has(each.path))
      if (member && !marked.some((path) => isWithin(path, member.path))) continue
      state.amend(instance, { deferred: [] })
      for (const each of line) spared.add(each)
    }
    return spared
  }

  async before(node: ResourceNode<C>): Promise<void> {
    this.acting.delete(node)
    await this.handover.quiet(node.path)
    for (const instance of this.run.state.at(node.path)) await findLostCreate(this.run, instance)
  }

  async leaf(node: ResourceNode<C>, wanted: DesiredResource, choice: Decision): Promise<void> {
    await checkStep(this.effort, node, choice, this.course.mode)
    if (choice.kind === 'adopt') await this.adopt(node, wanted, choice)
    else if (choice.kind === 'finish') await this.create(node, this.serve(node, choice.instance))
    else if ('properties' in choice) await this.reuse(node, wanted, choice)
    else await this.create(node, await this.createSuccessor(node, wanted), replacing(choice))
    this.acting.delete(node)
    await this.wrapUp(node, wanted)
  }

  async enter(node: ResourceNode<C>, wanted: DesiredResource, choice: Decision): Promise<void> {
    const { instance, child } = node
    if (!instance || !child) return
    await checkStep(this.effort, node, choice, this.course.mode)
    const data = child.expansion.data ?? new Map<string, Term>()
    const regrouped = differences(instance.data, data).length > 0
    const changing = choice.kind !== 'keep' || instance.status !== 'COMPLETE' || regrouped
    const names = changing ? child.stack.lookups.filter(({ kind }) => kind !== EXPIRATION) : []
    if (names.length > 0) await Promise.all(names.map((lookup) => this.run.verify(lookup, child.region)))
    this.watchTime(node, child.expansion.timeoutMillis)
    const { state } = this.run
    const leavesPrior = regrouped && (instance.priorSerial ?? 0) <= state.record.completedSerial
    state.amend(this.serve(node, instance), {
      id: instance.key,
      deferred: 'deferred' in choice && choice.deferred.length > 0 ? choice.deferred : undefined,
      requires: [...new Set([...instance.requires, ...child.inherited])],
      data,
      ...(leavesPrior && { priorData: instance.data, priorSerial: state.record.serial }),
    })
    if (changing) this.begin(node, instance, replacing(choice))
  }

  async leave(node: ResourceNode<C>, wanted: DesiredResource): Promise<void> {
    const { instance } = node
    if (!instance) return
    this.run.state.amend(instance, {
      properties: keeping(new Set(instance.deferred), instance.properties, wanted.properties),
    })
    if (instance.status !== 'COMPLETE') this.complete(node, instance)
    await this.wrapUp(node, wanted)
  }

  async afterBatch(frame: StackNode<C>, batch: Batch, pause: boolean): Promise<void> {
    const { state } = this.run
    // Whatever is made after this was chosen by the walk, so the index need not know it.
    this.membersByParent ??= Map.groupBy(state.all(), ({ parent }) => parent)
    const within = new Set(batch.members.flatMap((name) => state.at(childPath(frame.path, name))))
    for (const { key } of within) for (const member of this.membersByParent.get(key) ?? []) within.add(member)
    const replaced = [...within].filter(
      (old) => state.byKey(old.key) && this.walk.nodes.get(old.path)?.instance !== old,
    )
    const spared = this.course.mode === 'repair' ? this.spareData(replaced) : new Set()
    await deleteAll(
      this.effort,
      replaced.filter((old) => !spared.has(old)),
    )
    if (this.effort.failure) this.effort.windDown()
    this.draining.throwIfAborted()
    if (!pause || batch.pauseMillis <= 0) return
    this.run.waitingFor(frame.path, 'the pause between two batches to end')
    await this.run.shop.clock.sleep(batch.pauseMillis, this.draining)
    this.run.waits.delete(frame.path)
  }

  failed(node: ResourceNode<C>, error: unknown): void {
    recordFailure(this.effort, node, error, { acting: this.acting.has(node) })
  }

  private watchTime(node: ResourceNode<C>, millis: number | undefined): void {
    if (millis === undefined) return
    const { cancellation } = this.effort
    cancellation.after(millis, () => {
      if (this.walk.done.has(node) || cancellation.draining.aborted) return
      const hint = "Find out what its resources were waiting for, or raise the nested stack's own time-out."
      this.failed(node, new Failure('Timeout', `timed out after ${Math.round(millis / 1000)} s`, { hint }))
      cancellation.cancel('failed')
    })
  }

  private serve(node: ResourceNode<C>, instance: Instance): Instance {
    node.instance = instance
    this.run.state.promote(instance)
    return instance
  }

  /** Clears away attempts that came to nothing, and gives a new instance. */
  private async createSuccessor(node: ResourceNode<C>, wanted: DesiredResource): Promise<Instance> {
    const { run, effort, course } = this
    for (const old of run.state.at(node.path)) {
      const missing = course.drift?.get(old.key)?.kind === 'missing'
      const abortive = !old.ready && !old.doubt && old.kind !== 'composite'
      if (missing || abortive) await deleteInstance(effort, old, { missing })
    }
    if (course.mode === 'undo' && node.type.kind === 'object' && !node.type.link) {
      effort.note(`${node.path} had to be made again, because the original is gone`)
    }
    return this.serve(node, newInstanceFor(run, node, wanted))
  }

  private async create(node: ResourceNode<C>, instance: Instance, reason = ''): Promise<void> {
    this.begin(node, instance, reason)
    if (instance.kind === 'object') await this.handover.resolveConflicts(node, instance, instance.properties)
    this.acting.add(node)
    if (node.type.kind === 'local') computeLocal(this.run, node.type, instance, instance.properties)
    else await createObject(this.run, instance)
    this.complete(node, instance)
  }

  private async adopt(
    node: ResourceNode<C>,
    wanted: DesiredResource,
    { id, external }: Decision & { kind: 'adopt' },
  ): Promise<void> {
    const known = this.run.state
      .at(node.path)
      .findLast((old) => old.id === id && old.type === node.type.name && old.ready)
    const { run } = this
    if (known) {
      if (external) await unmark(run, known)
      run.state.amend(this.serve(node, known), external ? { ownership: 'external' } : {})
      return this.markAdopted(known)
    }
    const formerMarker = external ? undefined : await markerBefore(run, newInstanceFor(run, node, wanted), id)
    const instance = Object.assign(newInstanceFor(run, node, wanted, formerMarker), {
      marker: formerMarker,
      formerMarker,
    })
    if (!external) await requireTakeover(this.effort, { ...instance, id })
    await adoptObject(run, instance, id, external)
    if (node.type.kind === 'local') computeLocal(run, node.type, instance, wanted.properties)
    if (formerMarker !== undefined && run.state.withId(id).length === 0) this.effort.tookBack()
    run.transition(this.serve(node, instance), external ? 'CREATE' : 'ADOPT', 'COMPLETE', external ? '' : id, !external)
    for (const outer of ancestors(node)) this.stir(outer)
    return this.markAdopted(instance)
  }

  /** The record is durable first, so that no object carries a marker that no state accounts for. */
  private async markAdopted(instance: Instance): Promise<void> {
    if (!needsMarking(this.run.shop, instance)) return
    await this.run.state.flush()
    await mark(this.run, instance)
  }

  /** An object whose `external_id` is taken out of the template is adopted. */
  private async own(instance: Instance): Promise<void> {
    const formerMarker = await markerBefore(this.run, instance, instance.id)
    await requireTakeover(this.effort, { ...instance, marker: formerMarker })
    const adoptedAt = this.run.shop.clock.now()
    this.run.state.amend(instance, { ownership: 'adopted', adoptedAt, marker: formerMarker, formerMarker })
    await this.markAdopted(instance)
  }

  private async reuse(node: ResourceNode<C>, wanted: DesiredResource, step: Reuse): Promise<void> {
    const { run } = this
    const instance = this.serve(node, step.instance)
    if (instance.ownership === 'external' && instance.kind === 'object') {
      instance.properties = step.properties
      await this.own(instance)
    }
    if (step.left.length > 0 && this.course.mode !== 'forward') {
      this.effort.note(`${node.path} keeps its ${step.left.join(' and ')}, which cannot be taken back`)
    }
    if (step.kind !== 'keep' || instance.releasing) {
      const changes = step.changed.length > 0 ? `changing ${step.changed.join(', ')}` : 'taking back what it gave up'
      this.begin(node, instance, step.kind === 'rebuild' ? `rebuilding for ${step.because.join(', ')}` : changes)
      instance.requires = [...new Set([...instance.requires, ...factsOf(node, wanted).requires])]
      if (instance.kind === 'object') await this.handover.resolveConflicts(node, instance, step.properties)
      this.acting.add(node)
      if (node.type.kind === 'local') computeLocal(run, node.type, instance, step.properties)
      else await updateObject(run, step)
    } else if (node.type.kind === 'local') updateSecrecy(run, node.type, instance, step.properties)
    run.state.amend(instance, {
      properties: step.properties,
      tolerated: step.tolerated.size > 0 ? step.tolerated : undefined,
      left: step.left.length > 0 ? step.left : undefined,
      deferred: step.deferred.length > 0 ? step.deferred : undefined,
      attempted: undefined,
      dirty: undefined,
      ownership: instance.ownership === 'external' ? 'adopted' : instance.ownership,
    })
    if (step.kind === 'rebuild' || step.destroys !== undefined) {
      const what = step.destroys === undefined ? 'was rebuilt' : `lost ${step.destroys}`
      run.state.addEvent(node.path, 'UPDATE_IN_PROGRESS', `${instance.id} ${what}`, true, step.losesData)
    }
    if (instance.status !== 'COMPLETE') this.complete(node, instance)
  }

  private begin(node: ResourceNode<C>, instance: Instance, reason: string): void {
    for (const outer of ancestors(node)) this.stir(outer)
    this.run.transition(
      instance,
      instance.ready ? 'UPDATE' : 'CREATE',
      'IN_PROGRESS',
      reason,
      reason.startsWith('replacing'),
    )
  }

  private stir({ instance, child }: ResourceNode<C>): void {
    if (child) child.changes++
    if (instance?.status === 'COMPLETE') this.run.transition(instance, 'UPDATE', 'IN_PROGRESS')
  }

  private complete({ definition }: ResourceNode<C>, instance: Instance): void {
    const action = instance.ready ? 'UPDATE' : 'CREATE'
    const hook: Hook = instance.ready ? 'post-update' : 'post-create'
    Object.assign(instance, {
      ready: true,
      broken: undefined,
      owedHook: definition.hooks.includes(hook) ? hook : undefined,
    })
    if (instance.kind === 'composite') instance.completedAt = this.run.shop.clock.now()
    this.run.transition(instance, action, 'COMPLETE')
  }

  private async wrapUp(node: ResourceNode<C>, wanted: DesiredResource): Promise<void> {
    const { instance } = node
    if (!instance) return
    this.run.state.amend(instance, factsOf(node, wanted))
    if (!instance.owedHook) return
    await this.effort.passHook(node.path, node.definition.hooks, instance.owedHook)
    this.run.state.amend(instance, { owedHook: undefined })
  }
}

function replacing(choice: Decision): string {
  return choice.kind === 'replace' ? `replacing it, because ${whyReplaced(choice)}` : ''
}

function isTemporary<C>(node: ResourceNode<C>): boolean {
  return [node, ...ancestors(node)].some(({ frame, definition }) =>
    frame.expansion.temporary?.includes(definition.name),
  )
}
