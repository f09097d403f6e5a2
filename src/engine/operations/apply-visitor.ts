import { EXPIRATION } from '../../hot/constraints/custom-constraints.ts'
import type { Hook } from '../../hot/core/definition.ts'
import type { Term } from '../../hot/value/value.ts'
import { setResourceStatus } from '../context/activity.ts'
import { takesData } from '../context/data-loss.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { keeping, type Reuse } from '../graph/decide.ts'
import {
  type Decision,
  definitionFields,
  type DesiredResource,
  newInstanceFor,
  type WalkOptions,
  whyReplaced,
} from '../graph/evaluate-resource.ts'
import { ancestors, isTemporary, parentKey, requirements, type ResourceNode, type StackNode } from '../graph/graph.ts'
import { UnchangedSubtrees } from '../graph/unchanged-subtrees.ts'
import { type Visitor, Walk } from '../graph/walk.ts'
import { advancePhase, isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { unlessSame } from '../machine/requirements.ts'
import { Failure } from '../model/failure.ts'
import { childPath, isWithin } from '../model/path.ts'
import { differences } from '../resource/compare-terms.ts'
import type { Batch } from '../resource/expansion.ts'
import { adoptObject, markerBefore } from '../steps/adopt.ts'
import { computeLocal, createObject, updateSecrecy } from '../steps/create.ts'
import { deleteInstance } from '../steps/delete.ts'
import { passHook } from '../steps/hooks.ts'
import { findLostCreate } from '../steps/lost-requests.ts'
import { mark, needsMarking, unmark } from '../steps/marking.ts'
import { recordFailure } from '../steps/record-failure.ts'
import { ConflictResolver } from '../steps/resolve-conflicts.ts'
import { checkStep, requireTakeover } from '../steps/step-checks.ts'
import { updateObject } from '../steps/update.ts'
import { deleteAll } from './delete-all.ts'

/** Acts on each decision of a walk. Nothing is deleted here but what is in the way or never came to be. */
export class ApplyVisitor implements Visitor {
  readonly draining: AbortSignal
  readonly walk: Walk
  readonly #context: OperationContext
  readonly #options: WalkOptions
  readonly #conflicts: ConflictResolver
  /** Nodes whose object is being changed. If that fails, the object counts as failed. */
  readonly #acting = new Set<ResourceNode>()
  #membersByParent: Map<string, Instance[]> | undefined

  constructor(context: OperationContext, options: WalkOptions) {
    this.#context = context
    this.#options = options
    this.draining = context.cancellation.draining
    this.walk = new Walk(context, options, this, new UnchangedSubtrees(context, options))
    this.#conflicts = new ConflictResolver(context, this.walk, options.mode)
  }

  /** What the walk has not chosen, and what it chose only for a while. */
  leftovers(): Instance[] {
    const unchosen = this.#context.state.all().filter((instance) => {
      const node = this.walk.nodes.get(instance.path)
      return !this.walk.hasChosen(instance) || (node !== undefined && isTemporary(node))
    })
    const kept = this.#options.mode === 'repair' ? this.#keepData(unchosen) : undefined
    return kept ? unchosen.filter((instance) => !kept.has(instance)) : unchosen
  }

  /** Without a person, only scaling in deletes data. Any other stays, with the stacks around it, and shows as drift. */
  #keepData(unchosen: readonly Instance[]): Set<Instance> {
    const context = this.#context
    const { state } = context
    const marked = state.record.unhealthy.flatMap((key) => state.byKey(key)?.path ?? [])
    const kept = new Set<Instance>()
    for (const instance of unchosen.filter((each) => isReady(each) && takesData(context, each))) {
      const line = [instance]
      for (const each of line) line.push(...[state.byKey(each.parent) ?? []].flat())
      const member = line.find((each) => state.byKey(each.parent)?.scaled && !this.walk.nodes.has(each.path))
      if (member && !marked.some((path) => isWithin(path, member.path))) continue
      state.amend(instance, { deferred: [] })
      for (const each of line) kept.add(each)
    }
    return kept
  }

  async before(node: ResourceNode): Promise<void> {
    this.#acting.delete(node)
    await this.#conflicts.whenIdle(node.path)
    const { state } = this.#context
    for (const instance of state.at(node.path)) await findLostCreate(this.#context, instance)
    // Documents are not atomic together, so a new nested stack must be durable before what has moved into it names it.
    const parent = parentKey(node.stackNode)
    if (parent !== '' && state.at(node.path).some(({ placement }) => placement === 'moved')) await state.flush()
  }

  async leaf(node: ResourceNode, wanted: DesiredResource, decision: Decision): Promise<void> {
    await checkStep(this.#context, node, decision, this.#options.mode)
    if (decision.kind === 'adopt') await this.#adopt(node, wanted, decision)
    else if (decision.kind === 'finish') await this.#create(node, this.#putInService(node, decision.instance))
    else if ('properties' in decision) await this.#reuse(node, wanted, decision)
    else await this.#create(node, await this.#createSuccessor(node, wanted), replacing(decision))
    this.#acting.delete(node)
    await this.#finishNode(node, wanted)
  }

  async enter(node: ResourceNode, wanted: DesiredResource, decision: Decision): Promise<void> {
    const { instance, child } = node
    if (!instance || !child) return
    await checkStep(this.#context, node, decision, this.#options.mode)
    const data = child.expansion.data ?? new Map<string, Term>()
    const regrouped = differences(instance.data, data).length > 0
    const changing = decision.kind !== 'keep' || instance.status !== 'COMPLETE' || regrouped
    const names = changing ? child.stack.lookups.filter(({ kind }) => kind !== EXPIRATION) : []
    if (names.length > 0) await Promise.all(names.map((lookup) => this.#context.lookups.verify(lookup, child.region)))
    this.#watchTime(node, child.expansion.timeoutMillis)
    const { state } = this.#context
    const leavesPrior = regrouped && (instance.priorSerial ?? 0) <= state.record.completedSerial
    state.amend(this.#putInService(node, instance), {
      id: instance.key,
      deferred: 'deferred' in decision && decision.deferred.length > 0 ? decision.deferred : undefined,
      requires: unlessSame(instance, [...new Set([...instance.requires, ...requirements(node)])]),
      data,
      ...(leavesPrior && { priorData: instance.data, priorSerial: state.record.serial }),
    })
    if (changing) this.#begin(node, instance, replacing(decision))
  }

  async leave(node: ResourceNode, wanted: DesiredResource): Promise<void> {
    const { instance } = node
    if (!instance) return
    const kept = new Set([...(instance.deferred ?? []), ...this.#context.ignoredChanges.at(node.path)])
    this.#context.state.amend(instance, { properties: keeping(kept, instance.properties, wanted.properties) })
    if (instance.status !== 'COMPLETE') this.#complete(node, instance)
    await this.#finishNode(node, wanted)
  }

  async afterBatch(stackNode: StackNode, batch: Batch, pause: boolean): Promise<void> {
    const { state } = this.#context
    // Whatever is made after this was chosen by the walk, so the index need not know it.
    this.#membersByParent ??= Map.groupBy(state.all(), ({ parent }) => parent)
    const within = new Set(batch.members.flatMap((name) => state.at(childPath(stackNode.path, name))))
    for (const { key } of within) for (const member of this.#membersByParent.get(key) ?? []) within.add(member)
    const replaced = [...within].filter((old) => state.byKey(old.key) && !this.walk.hasChosen(old))
    const kept = this.#options.mode === 'repair' ? this.#keepData(replaced) : new Set()
    await deleteAll(
      this.#context,
      replaced.filter((old) => !kept.has(old)),
    )
    if (this.#context.failures.first) this.#context.failures.windDown()
    this.draining.throwIfAborted()
    if (!pause || batch.pauseMillis <= 0) return
    this.#context.activity.waitingFor(stackNode.path, 'the pause between two batches to end')
    await this.#context.clock.sleep(batch.pauseMillis, this.draining)
    this.#context.activity.waits.delete(stackNode.path)
  }

  failed(node: ResourceNode, error: unknown): void {
    recordFailure(this.#context, node, error, { acting: this.#acting.has(node) })
  }

  #watchTime(node: ResourceNode, millis: number | undefined): void {
    if (millis === undefined) return
    const { cancellation } = this.#context
    cancellation.after(millis, () => {
      if (this.walk.done.has(node) || cancellation.draining.aborted) return
      const hint = "Find out what its resources were waiting for, or raise the nested stack's own time-out."
      this.failed(node, new Failure('Timeout', `timed out after ${Math.round(millis / 1000)} s`, { hint }))
      cancellation.cancel('failed')
    })
  }

  #putInService(node: ResourceNode, instance: Instance): Instance {
    node.instance = instance
    const { state } = this.#context
    state.promote(instance)
    if (instance.placement)
      state.touch(Object.assign(instance, { parent: parentKey(node.stackNode), placement: undefined }))
    if (instance.unused) state.amend(instance, { unused: undefined })
    return instance
  }

  /** Clears away attempts that came to nothing, and gives a new instance. */
  async #createSuccessor(node: ResourceNode, wanted: DesiredResource): Promise<Instance> {
    const context = this.#context
    const options = this.#options
    for (const old of context.state.at(node.path)) {
      const missing = options.drift?.get(old.key)?.kind === 'missing'
      const abortive = !isReady(old) && !old.lateCreate && old.kind !== 'composite'
      if (missing || abortive) await deleteInstance(context, old, { missing })
    }
    if (options.mode === 'rollback' && node.type.kind === 'object' && !node.type.link) {
      context.state.dispatch({
        kind: 'note-added',
        note: `${node.path} had to be made again, because the original is gone`,
      })
    }
    return this.#putInService(node, newInstanceFor(context, node, wanted))
  }

  async #create(node: ResourceNode, instance: Instance, reason = ''): Promise<void> {
    this.#begin(node, instance, reason)
    if (instance.kind === 'object') await this.#conflicts.resolveConflicts(node, instance, instance.properties)
    this.#acting.add(node)
    if (node.type.kind === 'local') computeLocal(this.#context, node.type, instance, instance.properties)
    else await createObject(this.#context, instance)
    this.#complete(node, instance)
  }

  async #adopt(
    node: ResourceNode,
    wanted: DesiredResource,
    { id, external }: Decision & { kind: 'adopt' },
  ): Promise<void> {
    const known = this.#context.state
      .at(node.path)
      .findLast((old) => old.id === id && old.type === node.type.name && isReady(old) && (external || !old.movedTo))
    const context = this.#context
    if (known) {
      if (external) await unmark(context, known)
      context.state.amend(this.#putInService(node, known), external ? { ownership: 'external' } : {})
      return this.#markAdopted(known)
    }
    const formerMarker = external ? undefined : await markerBefore(context, newInstanceFor(context, node, wanted), id)
    const instance = Object.assign(newInstanceFor(context, node, wanted, formerMarker), {
      marker: formerMarker,
      formerMarker,
    })
    if (!external) await requireTakeover(this.#context, { ...instance, id })
    await adoptObject(context, instance, id, external)
    if (node.type.kind === 'local') computeLocal(context, node.type, instance, wanted.properties)
    if (formerMarker !== undefined && context.state.withId(id).length === 0)
      context.state.dispatch({ kind: 'marked-object-adopted' })
    setResourceStatus(
      context,
      this.#putInService(node, instance),
      external ? 'CREATE' : 'ADOPT',
      'COMPLETE',
      external ? '' : id,
      !external,
    )
    for (const outer of ancestors(node)) this.#markInProgress(outer)
    return this.#markAdopted(instance)
  }

  /** The record is durable first, so that no object carries a marker that no state accounts for. */
  async #markAdopted(instance: Instance): Promise<void> {
    if (!needsMarking(this.#context, instance)) return
    await this.#context.state.flush()
    await mark(this.#context, instance)
  }

  /** An object whose `external_id` is taken out of the template is adopted. */
  async #own(instance: Instance): Promise<void> {
    const formerMarker = await markerBefore(this.#context, instance, instance.id)
    await requireTakeover(this.#context, { ...instance, marker: formerMarker })
    const adoptedAt = this.#context.clock.now()
    this.#context.state.amend(instance, { ownership: 'adopted', adoptedAt, marker: formerMarker, formerMarker })
    await this.#markAdopted(instance)
  }

  async #reuse(node: ResourceNode, wanted: DesiredResource, step: Reuse): Promise<void> {
    const context = this.#context
    const instance = this.#putInService(node, step.instance)
    if (instance.movedTo) {
      const changed = differences(instance.properties, wanted.properties)
      context.state.amend(instance, { unreverted: changed.length > 0 ? changed : undefined })
      const ignored = changed.length > 0 ? `, so its ${changed.join(' and ')} here is not applied` : ''
      return context.state.dispatch({
        kind: 'note-added',
        note: `${node.path} has moved to HeatStack ${instance.movedTo.stack}${ignored}`,
      })
    }
    if (instance.ownership === 'external' && instance.kind === 'object') {
      instance.properties = step.properties
      await this.#own(instance)
    } else if (instance.ownership === 'adopted' && !context.state.isEstablished(instance)) {
      // A crash may have come between its record and its marker, and until then its former owner takes it for its own.
      await this.#markAdopted(instance)
    }
    if (step.unreverted.length > 0 && this.#options.mode !== 'forward') {
      this.#context.state.dispatch({
        kind: 'note-added',
        note: `${node.path} keeps its ${step.unreverted.join(' and ')}, which cannot be taken back`,
      })
    }
    if (step.kind !== 'keep' || instance.releasing) {
      const changes = step.changed.length > 0 ? `changing ${step.changed.join(', ')}` : 'taking back what it gave up'
      this.#begin(node, instance, step.kind === 'rebuild' ? `rebuilding for ${step.because.join(', ')}` : changes)
      instance.requires = [...new Set([...instance.requires, ...requirements(node)])]
      if (instance.kind === 'object') await this.#conflicts.resolveConflicts(node, instance, step.properties)
      this.#acting.add(node)
      if (node.type.kind === 'local') computeLocal(context, node.type, instance, step.properties)
      else await updateObject(context, step)
    } else if (node.type.kind === 'local')
      updateSecrecy(node.stackNode.reads?.context ?? context, node.type, instance, step.properties)
    context.state.amend(instance, {
      properties: step.properties,
      tolerated: step.tolerated.size > 0 ? step.tolerated : undefined,
      unreverted: step.unreverted.length > 0 ? step.unreverted : undefined,
      deferred: step.deferred.length > 0 ? step.deferred : undefined,
      attempted: undefined,
      dirty: undefined,
      ownership: instance.ownership === 'external' ? 'adopted' : instance.ownership,
    })
    if (step.kind === 'rebuild' || step.destroys !== undefined) {
      const what = step.destroys === undefined ? 'was rebuilt' : `lost ${step.destroys}`
      context.state.addEvent(node.path, 'UPDATE_IN_PROGRESS', `${instance.id} ${what}`, true, step.losesData)
    }
    if (instance.status !== 'COMPLETE') this.#complete(node, instance)
  }

  #begin(node: ResourceNode, instance: Instance, reason: string): void {
    for (const outer of ancestors(node)) this.#markInProgress(outer)
    setResourceStatus(
      this.#context,
      instance,
      isReady(instance) ? 'UPDATE' : 'CREATE',
      'IN_PROGRESS',
      reason,
      reason.startsWith('replacing'),
    )
  }

  #markInProgress({ instance, child }: ResourceNode): void {
    if (child) child.changes++
    if (instance?.status === 'COMPLETE') setResourceStatus(this.#context, instance, 'UPDATE', 'IN_PROGRESS')
  }

  #complete({ definition }: ResourceNode, instance: Instance): void {
    const action = isReady(instance) ? 'UPDATE' : 'CREATE'
    const hook: Hook = isReady(instance) ? 'post-update' : 'post-create'
    advancePhase(instance, 'completed')
    Object.assign(instance, {
      failed: undefined,
      pendingHook: definition.hooks.includes(hook) ? hook : undefined,
    })
    if (instance.kind === 'composite') instance.completedAt = this.#context.clock.now()
    setResourceStatus(this.#context, instance, action, 'COMPLETE')
  }

  async #finishNode(node: ResourceNode, wanted: DesiredResource): Promise<void> {
    const { instance } = node
    if (!instance) return
    const fields = definitionFields(node, wanted)
    this.#context.state.amend(instance, { ...fields, requires: unlessSame(instance, fields.requires) })
    if (!instance.pendingHook) return
    await passHook(this.#context, node.path, node.definition.hooks, instance.pendingHook)
    this.#context.state.amend(instance, { pendingHook: undefined })
  }
}

function replacing(decision: Decision): string {
  return decision.kind === 'replace' ? `replacing it, because ${whyReplaced(decision)}` : ''
}
