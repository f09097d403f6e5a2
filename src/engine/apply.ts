import { EXPIRATION } from '../hot/custom-constraints.ts'
import type { Hook } from '../hot/definition.ts'
import type { Term } from '../hot/value.ts'
import { admit } from './admission.ts'
import { takeOver } from './adoption.ts'
import { blame } from './blame.ts'
import { computeLocal, createObject } from './creation.ts'
import { differences, type Reuse } from './decide.ts'
import { resolveUnanswered } from './doubt.ts'
import type { Effort } from './effort.ts'
import { Failure } from './failure.ts'
import { ancestors, type Frame, type Node } from './graph.ts'
import { Handover } from './handover.ts'
import type { Instance } from './instance.ts'
import { childPath } from './path.ts'
import { remove } from './removal.ts'
import type { Batch } from './resource-type.ts'
import type { Run } from './run.ts'
import { tearDown } from './teardown.ts'
import { updateObject } from './update.ts'
import { type Effects, Walk } from './walk.ts'
import { type Choice, conceive, type Course, factsOf, type Wanted } from './wanted.ts'

/** Acts on each decision of a walk. Nothing is deleted here but what is in the way or never came to be. */
export class Applier<C> implements Effects<C> {
  readonly halt: AbortSignal
  readonly walk: Walk<C>
  private readonly effort: Effort<C>
  private readonly run: Run<C>
  private readonly course: Course
  private readonly handover: Handover<C>
  /** Nodes whose instance a hook is working on, and which is to blame if that fails. */
  private readonly acting = new Set<Node<C>>()
  private membersByParent: Map<string, Instance[]> | undefined

  constructor(effort: Effort<C>, course: Course) {
    this.effort = effort
    this.run = effort.run
    this.course = course
    this.halt = effort.brake.halt
    this.walk = new Walk(effort.run, course, this)
    this.handover = new Handover(effort, this.walk, course.mode)
  }

  /** What the walk has not chosen, and what it chose only for a while. */
  leftovers(): Instance[] {
    return this.run.state.all().filter((instance) => {
      const node = this.walk.nodes.get(instance.path)
      return node?.instance !== instance || isTemporary(node)
    })
  }

  async before(node: Node<C>): Promise<void> {
    this.acting.delete(node)
    await this.handover.quiet(node.path)
    for (const instance of this.run.state.at(node.path)) await resolveUnanswered(this.run, instance)
  }

  async leaf(node: Node<C>, wanted: Wanted, choice: Choice): Promise<void> {
    await admit(this.effort, node, choice, this.course.mode)
    if (choice.kind === 'adopt') await this.adopt(node, wanted, choice)
    else if (choice.kind === 'finish') await this.create(node, this.serve(node, choice.instance))
    else if ('properties' in choice) await this.reuse(node, wanted, choice)
    else await this.create(node, await this.succeed(node, wanted), choice.kind === 'replace' ? whyReplaced(choice) : '')
    this.acting.delete(node)
    await this.wrapUp(node, wanted)
  }

  async enter(node: Node<C>, wanted: Wanted, choice: Choice): Promise<void> {
    const { instance, child } = node
    if (!instance || !child) return
    await admit(this.effort, node, choice, this.course.mode)
    const data = child.expansion.data ?? new Map<string, Term>()
    const regrouped = differences(instance.data, data).length > 0
    const changing = choice.kind !== 'keep' || instance.status !== 'COMPLETE' || regrouped
    const names = changing ? child.stack.lookups.filter(({ kind }) => kind !== EXPIRATION) : []
    if (names.length > 0) await Promise.all(names.map((lookup) => this.run.verify(lookup, child.region)))
    this.watchTime(node, child.expansion.timeoutMillis)
    const { state } = this.run
    const leavesPrior = regrouped && (instance.priorSerial ?? 0) <= state.head.completedSerial
    state.amend(this.serve(node, instance), {
      id: instance.key,
      requires: [...new Set([...instance.requires, ...child.inherited])],
      data,
      ...(leavesPrior && { priorData: instance.data, priorSerial: state.head.serial }),
    })
    if (changing) this.begin(node, instance, choice.kind === 'replace' ? whyReplaced(choice) : '')
  }

  async leave(node: Node<C>, wanted: Wanted): Promise<void> {
    const { instance } = node
    if (!instance) return
    this.run.state.amend(instance, { properties: wanted.properties })
    if (instance.status !== 'COMPLETE') this.complete(node, instance)
    await this.wrapUp(node, wanted)
  }

  async afterBatch(frame: Frame<C>, batch: Batch, pause: boolean): Promise<void> {
    const { state } = this.run
    // Whatever is made after this was chosen by the walk, so the index need not know it.
    this.membersByParent ??= Map.groupBy(state.all(), ({ parent }) => parent)
    const within = new Set(batch.members.flatMap((name) => state.at(childPath(frame.path, name))))
    for (const { key } of within) for (const member of this.membersByParent.get(key) ?? []) within.add(member)
    const replaced = [...within].filter(
      (old) => state.byKey(old.key) && this.walk.nodes.get(old.path)?.instance !== old,
    )
    await tearDown(this.effort, replaced)
    if (this.effort.failure) this.effort.windDown()
    this.halt.throwIfAborted()
    if (!pause || batch.pauseMillis <= 0) return
    this.run.waitingFor(frame.path, 'the pause between two batches to end')
    await this.run.shop.clock.sleep(batch.pauseMillis, this.halt)
    this.run.waits.delete(frame.path)
  }

  failed(node: Node<C>, error: unknown, wanted: Wanted | undefined): void {
    blame(this.effort, node, error, { wanted, acting: this.acting.has(node) })
  }

  private watchTime(node: Node<C>, millis: number | undefined): void {
    if (millis === undefined) return
    const { brake } = this.effort
    brake.after(millis, () => {
      if (this.walk.done.has(node) || brake.halt.aborted) return
      const hint = "Find out what its resources were waiting for, or raise the nested stack's own time-out."
      this.failed(node, new Failure('Timeout', `timed out after ${Math.round(millis / 1000)} s`, { hint }), undefined)
      brake.pull('failed')
    })
  }

  private serve(node: Node<C>, instance: Instance): Instance {
    node.instance = instance
    this.run.state.promote(instance)
    return instance
  }

  /** Clears away attempts that came to nothing, and gives a new instance. */
  private async succeed(node: Node<C>, wanted: Wanted): Promise<Instance> {
    const { run, effort, course } = this
    for (const old of run.state.at(node.path)) {
      const missing = course.drift?.get(old.key)?.kind === 'missing'
      const abortive = !old.ready && !old.doubt && old.kind !== 'composite'
      if (missing || abortive) await remove(effort, old, { missing })
    }
    if (course.mode === 'undo' && node.type.kind === 'object' && !node.type.link) {
      effort.note(`${node.path} had to be made again, because the original is gone`)
    }
    return this.serve(node, conceive(run, node, wanted))
  }

  private async create(node: Node<C>, instance: Instance, reason = ''): Promise<void> {
    this.begin(node, instance, reason)
    if (instance.kind === 'object') await this.handover.makeWay(node, instance, instance.properties)
    this.acting.add(node)
    if (node.type.kind === 'local') computeLocal(this.run, node.type, instance, instance.properties)
    else await createObject(this.run, instance)
    this.complete(node, instance)
  }

  private async adopt(node: Node<C>, wanted: Wanted, { id, external }: Choice & { kind: 'adopt' }): Promise<void> {
    const known = this.run.state
      .at(node.path)
      .findLast((old) => old.id === id && old.type === node.type.name && old.ready)
    if (known) return this.run.state.amend(this.serve(node, known), external ? { ownership: 'external' } : {})
    const instance = conceive(this.run, node, wanted)
    await takeOver(this.run, instance, id, external)
    if (node.type.kind === 'local') computeLocal(this.run, node.type, instance, wanted.properties)
    this.run.transition(this.serve(node, instance), external ? 'CREATE' : 'ADOPT', 'COMPLETE', '', !external)
    for (const outer of ancestors(node)) this.stir(outer)
  }

  private async reuse(node: Node<C>, wanted: Wanted, step: Reuse): Promise<void> {
    const { run } = this
    const instance = this.serve(node, step.instance)
    if (step.left.length > 0 && this.course.mode !== 'forward') {
      this.effort.note(`${node.path} keeps its ${step.left.join(' and ')}, which cannot be taken back`)
    }
    if (step.kind !== 'keep' || instance.releasing) {
      const changes = step.changed.length > 0 ? `changing ${step.changed.join(', ')}` : 'taking back what it gave up'
      this.begin(node, instance, step.kind === 'rebuild' ? `rebuilding for ${step.because.join(', ')}` : changes)
      instance.requires = [...new Set([...instance.requires, ...factsOf(node, wanted).requires])]
      if (instance.kind === 'object') await this.handover.makeWay(node, instance, step.properties)
      this.acting.add(node)
      if (node.type.kind === 'local') computeLocal(run, node.type, instance, step.properties)
      else await updateObject(run, step)
    }
    run.state.amend(instance, {
      properties: step.properties,
      tolerated: step.tolerated.size > 0 ? step.tolerated : undefined,
      left: step.left.length > 0 ? step.left : undefined,
      attempted: undefined,
      dirty: undefined,
      ownership: instance.ownership === 'external' ? 'adopted' : instance.ownership,
    })
    if (instance.status !== 'COMPLETE') this.complete(node, instance)
  }

  private begin(node: Node<C>, instance: Instance, reason: string): void {
    for (const outer of ancestors(node)) this.stir(outer)
    this.run.transition(
      instance,
      instance.ready ? 'UPDATE' : 'CREATE',
      'IN_PROGRESS',
      reason,
      reason.startsWith('replacing'),
    )
  }

  private stir({ instance, child }: Node<C>): void {
    if (child) child.changes++
    if (instance?.status === 'COMPLETE') this.run.transition(instance, 'UPDATE', 'IN_PROGRESS')
  }

  private complete({ definition }: Node<C>, instance: Instance): void {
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

  private async wrapUp(node: Node<C>, wanted: Wanted): Promise<void> {
    const { instance } = node
    if (!instance) return
    this.run.state.amend(instance, factsOf(node, wanted))
    if (!instance.owedHook) return
    await this.effort.passHook(node.path, node.definition.hooks, instance.owedHook)
    this.run.state.amend(instance, { owedHook: undefined })
  }
}

function whyReplaced({ because, why }: Choice & { kind: 'replace' }): string {
  return `replacing it, because ${why ?? (because.length > 0 ? `${because.join(', ')} changed` : 'its policy says so')}`
}

function isTemporary<C>(node: Node<C>): boolean {
  return [node, ...ancestors(node)].some(({ frame, definition }) =>
    frame.expansion.temporary?.includes(definition.name),
  )
}
