import PQueue from 'p-queue'
import type { TermDict } from '../../hot/value/value.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { type Conflict, Conflicts, exclusivesOf } from '../graph/conflicts.ts'
import type { Mode } from '../graph/decide.ts'
import type { ResourceNode } from '../graph/graph.ts'
import { inOrder } from '../graph/instance-order.ts'
import type { Walk } from '../graph/walk.ts'
import { isReady } from '../machine/instance-phase.ts'
import { type Instance, mentions } from '../machine/instance.ts'
import { isRequiredBy } from '../machine/requirements.ts'
import { Failure } from '../model/failure.ts'
import type { Exclusive } from '../resource/resource-type.ts'
import { requireApproved } from './approved-plan.ts'
import { deleteInstance, type DeleteOptions, isSpared, reasonToKeep } from './delete.ts'

const RECHECK_MILLIS = 50

type Outlook = 'staying' | 'going' | 'undecided'

/** Gets the stack's outgoing objects out of the way of their successors, reversibly wherever that can be done. */
export class ConflictResolver {
  readonly #context: OperationContext
  readonly #walk: Walk
  readonly #conflicts: Conflicts
  /** By path, the releases and removals under way. */
  readonly #queues = new Map<string, PQueue>()

  /** What each instance that has come this far will need. */
  readonly #wants = new Map<Instance, readonly Exclusive[]>()
  readonly #mode: Mode

  constructor(context: OperationContext, walk: Walk, mode: Mode) {
    this.#mode = mode
    this.#context = context
    this.#walk = walk
    this.#conflicts = new Conflicts(context)
  }

  /** Resolves when nobody is working on the path's old instances. */
  async whenIdle(path: string): Promise<void> {
    await this.#queues.get(path)?.onIdle()
  }

  async resolveConflicts(node: ResourceNode, self: Instance, properties: TermDict): Promise<void> {
    const context = this.#context
    const { cancellation } = context
    const exclusives = exclusivesOf(context, objectTypeOf(context, self), properties)
    this.#wants.set(self, exclusives)
    const open = (): Conflict[] => this.#conflicts.find(exclusives, self)
    // A holder that the revision has not reached may let go by itself. If nothing else can move, the cloud decides.
    while (this.#walk.busy > 1 && open().some(({ holder }) => this.#outlookOf(holder) === 'undecided')) {
      this.#walk.busy--
      await context.clock.sleep(RECHECK_MILLIS, cancellation.draining).finally(() => this.#walk.busy++)
    }
    for (const conflict of open()) {
      const { holder } = conflict
      if (this.#outlookOf(holder) !== 'going' && !this.#willRelease(conflict)) continue
      if (conflict.releasable && isReady(holder)) await this.#enqueue(holder, () => this.#release(conflict, node))
      else await this.#deleteEarly(conflict, node)
    }
  }

  /** Whether a holder that cannot move before its successor does is known not to want these exclusives. */
  #willRelease({ holder, keys, releasable }: Conflict): boolean {
    if (!releasable || this.#outlookOf(holder) !== 'undecided') return false
    const wants = this.#wants.get(holder)
    if (wants) return isReady(holder) && !wants.some(({ key }) => keys.includes(key))
    // A revision that was applied once has no collisions of its own.
    const proven = isReady(holder) && (this.#mode === 'rollback' || this.#mode === 'revert')
    return proven || this.#context.state.at(holder.path).at(-1) !== holder
  }

  #outlookOf(instance: Instance): Outlook {
    if (this.#walk.skipped.has(instance)) return 'staying'
    const node = this.#walk.nodes.get(instance.path)
    if (node?.instance && node.instance !== instance) return 'going'
    if (node?.instance) return this.#walk.done.has(node) || node.child ? 'staying' : 'undecided'
    if (instance.placement === 'moved' && !node) return 'undecided'
    const parent = this.#context.state.byKey(instance.parent)
    const around = parent ? this.#outlookOf(parent) : 'staying'
    return around === 'staying' ? (node ? 'undecided' : 'going') : around
  }

  /** A nested stack that is on its way out may retain all that is in it. */
  #isKept(instance: Instance): boolean {
    const { state } = this.#context
    const going = new Set<Instance>()
    for (
      let outer = state.byKey(instance.parent);
      outer && this.#outlookOf(outer) === 'going';
      outer = state.byKey(outer.parent)
    ) {
      going.add(outer)
    }
    return reasonToKeep(state, instance, going) !== undefined || isSpared(this.#context, instance)
  }

  #enqueue(instance: Instance, work: () => Promise<void>): Promise<void> {
    const queue = this.#queues.get(instance.path) ?? new PQueue({ concurrency: 1 })
    this.#queues.set(instance.path, queue)
    return queue.add(async () => (this.#context.state.byKey(instance.key) ? work() : undefined))
  }

  async #release({ holder, keys }: Conflict, successor: ResourceNode): Promise<void> {
    const context = this.#context
    await context.reservations.refresh()
    if (holder.path !== successor.path && isSpared(context, holder)) return
    await context.ownership.require(holder)
    // Noted first so that a rollback takes it back, and again afterwards so that a retry does not skip it.
    holder.releasing = [...new Set([...(holder.releasing ?? []), ...keys])]
    context.state.touch(holder)
    await context.state.flush()
    await objectTypeOf(context, holder).release?.(resourceContext(context, holder), keys)
    holder.released = [...new Set([...(holder.released ?? []), ...keys])]
    context.state.touch(holder)
    context.state.addEvent(holder.path, 'UPDATE_IN_PROGRESS', `the old object made way for ${successor.path}`, false)
  }

  async #deleteEarly({ holder, keys }: Conflict, successor: ResourceNode): Promise<void> {
    const context = this.#context
    await context.reservations.refresh()
    if (this.#isKept(holder)) return
    // A link that goes with the holder may be in a nested stack that the walk has yet to reach.
    this.#walk.skipping?.stop()
    await context.ownership.require(holder)
    if (isReady(holder) && context.state.isEstablished(holder))
      requireApproved(this.#context.operation, holder.path, 'Delete')
    const reason = `deleted early, because it was in the way of ${successor.path}`
    try {
      await this.#removeWithLinks(holder, { preserving: keys, reason })
    } catch (error) {
      const users = this.#outgoingUsers(holder)
      if (!(error instanceof Failure) || error.category !== 'InUse' || users.length === 0) throw error
      for (const user of users)
        if (isReady(user) && context.state.isEstablished(user))
          requireApproved(this.#context.operation, user.path, 'Delete')
      await this.#removeAll(users, { reason })
      await this.#removeWithLinks(holder, { preserving: keys, reason })
    }
  }

  async #removeAll(instances: readonly Instance[], options: DeleteOptions): Promise<void> {
    const errors: unknown[] = []
    await inOrder(this.#context.state, instances, 'users first', async (instance) => {
      await this.#removeWithLinks(instance, options).catch((error: unknown) => errors.push(error))
      return errors.length === 0
    })
    if (errors.length > 0) throw errors[0]
  }

  async #removeWithLinks(instance: Instance, options: DeleteOptions): Promise<void> {
    const context = this.#context
    const isLink = (other: Instance): boolean =>
      other !== instance &&
      other.kind === 'object' &&
      objectTypeOf(context, other).link === true &&
      mentions(other, instance.id) &&
      !this.#walk.hasChosen(other) &&
      !this.#isKept(other)
    const links = objectTypeOf(context, instance).link ? [] : context.state.all().filter(isLink)
    for (const link of links)
      await this.#enqueue(link, () => deleteInstance(this.#context, link, { reason: options.reason }))
    await this.#enqueue(instance, () => deleteInstance(this.#context, instance, options))
  }

  /** What is built on the holder, directly or not, and is on its way out anyway. Never anything that holds data. */
  #outgoingUsers(holder: Instance): Instance[] {
    const context = this.#context
    const outgoing = context.state.all().filter((other) => {
      if (other.kind !== 'object' || this.#outlookOf(other) !== 'going') return false
      return !objectTypeOf(context, other).holdsData && !this.#isKept(other)
    })
    const found = new Set([holder])
    for (const used of found) {
      for (const other of outgoing) if (isRequiredBy(other, used.key) || mentions(other, used.id)) found.add(other)
    }
    found.delete(holder)
    return [...found]
  }
}
