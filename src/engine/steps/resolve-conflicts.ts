import type { TermDict } from '../../hot/value/value.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { type Conflict, Conflicts, exclusivesOf } from '../graph/conflicts.ts'
import type { Mode } from '../graph/decide.ts'
import type { ResourceNode } from '../graph/graph.ts'
import { inOrder } from '../graph/instance-order.ts'
import type { Walk } from '../graph/walk.ts'
import { Failure } from '../model/failure.ts'
import type { Exclusive } from '../resource/resource-type.ts'
import { type Instance, mentions } from '../state/instance.ts'
import { requireApproved } from './approved-plan.ts'
import { deleteInstance, type DeleteOptions, reasonToKeep } from './delete.ts'

const RECHECK_MILLIS = 50

type Fate = 'staying' | 'going' | 'undecided'

/** Gets the stack's outgoing objects out of the way of their successors, reversibly wherever that can be done. */
export class ConflictResolver {
  private readonly context: OperationContext
  private readonly walk: Walk
  private readonly claims: Conflicts
  /** By path, the releases and removals under way. */
  private readonly turns = new Map<string, Promise<unknown>>()

  /** What each instance that has come this far will claim. */
  private readonly wants = new Map<Instance, readonly Exclusive[]>()
  private readonly mode: Mode

  constructor(context: OperationContext, walk: Walk, mode: Mode) {
    this.mode = mode
    this.context = context
    this.walk = walk
    this.claims = new Conflicts(context)
  }

  /** Resolves when nobody is working on the path's old instances. */
  async quiet(path: string): Promise<void> {
    await this.turns.get(path)
  }

  async resolveConflicts(node: ResourceNode, self: Instance, properties: TermDict): Promise<void> {
    const { context } = this
    const { cancellation } = context
    const claims = exclusivesOf(context, objectTypeOf(context, self), properties)
    this.wants.set(self, claims)
    const open = (): Conflict[] => this.claims.find(claims, self)
    // A holder that the revision has not reached may let go by itself. If nothing else can move, the cloud decides.
    while (this.walk.busy > 1 && open().some(({ holder }) => this.fate(holder) === 'undecided')) {
      this.walk.busy--
      await context.clock.sleep(RECHECK_MILLIS, cancellation.draining).finally(() => this.walk.busy++)
    }
    for (const collision of open()) {
      const { holder } = collision
      if (this.fate(holder) !== 'going' && !this.willLetGo(collision)) continue
      if (collision.releasable && holder.ready) await this.inTurn(holder, () => this.release(collision, node))
      else await this.evict(collision, node)
    }
  }

  /** Whether a holder that cannot move before its successor does is known not to want these claims. */
  private willLetGo({ holder, keys, releasable }: Conflict): boolean {
    if (!releasable || this.fate(holder) !== 'undecided') return false
    const wants = this.wants.get(holder)
    if (wants) return holder.ready && !wants.some(({ key }) => keys.includes(key))
    // A revision that was applied once has no collisions of its own.
    const proven = holder.ready && (this.mode === 'undo' || this.mode === 'rewind')
    return proven || this.context.state.at(holder.path).at(-1) !== holder
  }

  private fate(instance: Instance): Fate {
    const node = this.walk.nodes.get(instance.path)
    if (node?.instance && node.instance !== instance) return 'going'
    if (node?.instance) return this.walk.done.has(node) || node.child ? 'staying' : 'undecided'
    const parent = this.context.state.byKey(instance.parent)
    const around = parent ? this.fate(parent) : 'staying'
    return around === 'staying' ? (node ? 'undecided' : 'going') : around
  }

  /** A nested stack that is on its way out may retain all that is in it. */
  private isKept(instance: Instance): boolean {
    const { state } = this.context
    const going = new Set<Instance>()
    for (
      let outer = state.byKey(instance.parent);
      outer && this.fate(outer) === 'going';
      outer = state.byKey(outer.parent)
    ) {
      going.add(outer)
    }
    return reasonToKeep(state, instance, going) !== undefined
  }

  private inTurn(instance: Instance, work: () => Promise<void>): Promise<void> {
    const turn = this.quiet(instance.path).then(() => (this.context.state.byKey(instance.key) ? work() : undefined))
    this.turns.set(
      instance.path,
      turn.catch(() => undefined),
    )
    return turn
  }

  private async release({ holder, keys }: Conflict, heir: ResourceNode): Promise<void> {
    const { context } = this
    await context.ownership.require(holder)
    // Noted first so that a rollback takes it back, and again afterwards so that a retry does not skip it.
    holder.releasing = [...new Set([...(holder.releasing ?? []), ...keys])]
    context.state.touch(holder)
    await context.state.flush()
    await objectTypeOf(context, holder).release?.(resourceContext(context, holder), keys)
    holder.released = [...new Set([...(holder.released ?? []), ...keys])]
    context.state.touch(holder)
    context.state.addEvent(holder.path, 'UPDATE_IN_PROGRESS', `the old object made way for ${heir.path}`, false)
  }

  private async evict({ holder, keys }: Conflict, heir: ResourceNode): Promise<void> {
    const { context } = this
    if (this.isKept(holder)) return
    await context.ownership.require(holder)
    if (holder.ready && context.state.isEstablished(holder))
      requireApproved(this.context.operation, holder.path, 'Delete')
    const reason = `deleted early, because it was in the way of ${heir.path}`
    try {
      await this.removeWithLinks(holder, { sparing: keys, reason })
    } catch (error) {
      const users = this.outgoingUsers(holder)
      if (!(error instanceof Failure) || error.category !== 'InUse' || users.length === 0) throw error
      for (const user of users)
        if (user.ready && context.state.isEstablished(user))
          requireApproved(this.context.operation, user.path, 'Delete')
      await this.removeAll(users, { reason })
      await this.removeWithLinks(holder, { sparing: keys, reason })
    }
  }

  private async removeAll(instances: readonly Instance[], removal: DeleteOptions): Promise<void> {
    const errors: unknown[] = []
    await inOrder(this.context.state, instances, 'users first', async (instance) => {
      await this.removeWithLinks(instance, removal).catch((error: unknown) => errors.push(error))
      return errors.length === 0
    })
    if (errors.length > 0) throw errors[0]
  }

  private async removeWithLinks(instance: Instance, removal: DeleteOptions): Promise<void> {
    const { context } = this
    const isLink = (other: Instance): boolean =>
      other !== instance &&
      other.kind === 'object' &&
      objectTypeOf(context, other).link === true &&
      mentions(other, instance.id) &&
      this.walk.nodes.get(other.path)?.instance !== other &&
      !this.isKept(other)
    const links = objectTypeOf(context, instance).link ? [] : context.state.all().filter(isLink)
    for (const link of links)
      await this.inTurn(link, () => deleteInstance(this.context, link, { reason: removal.reason }))
    await this.inTurn(instance, () => deleteInstance(this.context, instance, removal))
  }

  /** What is built on the holder, directly or not, and is on its way out anyway. Never anything that holds data. */
  private outgoingUsers(holder: Instance): Instance[] {
    const { context } = this
    const outgoing = context.state.all().filter((other) => {
      if (other.kind !== 'object' || this.fate(other) !== 'going') return false
      return !objectTypeOf(context, other).holdsData && !this.isKept(other)
    })
    const found = new Set([holder])
    for (const used of found) {
      for (const other of outgoing) if (other.requires.includes(used.key) || mentions(other, used.id)) found.add(other)
    }
    found.delete(holder)
    return [...found]
  }
}
