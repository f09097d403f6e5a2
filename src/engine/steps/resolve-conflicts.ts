import type { TermDict } from '../../hot/value/value.ts'
import { Conflicts, exclusivesOf, type Conflict, mentions } from '../graph/conflicts.ts'
import type { Mode } from '../graph/decide.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { Failure } from '../model/failure.ts'
import type { ResourceNode } from '../graph/graph.ts'
import type { Instance } from '../state/instance.ts'
import { inOrder } from '../graph/instance-order.ts'
import { reasonToKeep, deleteInstance, type DeleteOptions } from './delete.ts'
import type { Exclusive } from '../resource/resource-type.ts'
import type { Walk } from '../graph/walk.ts'

const RECHECK_MILLIS = 50

type Fate = 'staying' | 'going' | 'undecided'

/** Gets the stack's outgoing objects out of the way of their successors, reversibly wherever that can be done. */
export class ConflictResolver<C> {
  private readonly effort: OperationContext<C>
  private readonly walk: Walk<C>
  private readonly claims: Conflicts<C>
  /** By path, the releases and removals under way. */
  private readonly turns = new Map<string, Promise<unknown>>()

  /** What each instance that has come this far will claim. */
  private readonly wants = new Map<Instance, readonly Exclusive[]>()
  private readonly mode: Mode

  constructor(effort: OperationContext<C>, walk: Walk<C>, mode: Mode) {
    this.mode = mode
    this.effort = effort
    this.walk = walk
    this.claims = new Conflicts(effort.run)
  }

  /** Resolves when nobody is working on the path's old instances. */
  async quiet(path: string): Promise<void> {
    await this.turns.get(path)
  }

  async resolveConflicts(node: ResourceNode<C>, self: Instance, properties: TermDict): Promise<void> {
    const { run, cancellation } = this.effort
    const claims = exclusivesOf(run, run.objectType(self), properties)
    this.wants.set(self, claims)
    const open = (): Conflict[] => this.claims.find(claims, self)
    // A holder that the revision has not reached may let go by itself. If nothing else can move, the cloud decides.
    while (this.walk.busy > 1 && open().some(({ holder }) => this.fate(holder) === 'undecided')) {
      this.walk.busy--
      await run.shop.clock.sleep(RECHECK_MILLIS, cancellation.draining).finally(() => this.walk.busy++)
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
    return proven || this.effort.run.state.at(holder.path).at(-1) !== holder
  }

  private fate(instance: Instance): Fate {
    const node = this.walk.nodes.get(instance.path)
    if (node?.instance && node.instance !== instance) return 'going'
    if (node?.instance) return this.walk.done.has(node) || node.child ? 'staying' : 'undecided'
    const parent = this.effort.run.state.byKey(instance.parent)
    const around = parent ? this.fate(parent) : 'staying'
    return around === 'staying' ? (node ? 'undecided' : 'going') : around
  }

  /** A nested stack that is on its way out may retain all that is in it. */
  private isKept(instance: Instance): boolean {
    const { state } = this.effort.run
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
    const turn = this.quiet(instance.path).then(() => (this.effort.run.state.byKey(instance.key) ? work() : undefined))
    this.turns.set(
      instance.path,
      turn.catch(() => undefined),
    )
    return turn
  }

  private async release({ holder, keys }: Conflict, heir: ResourceNode<C>): Promise<void> {
    const { run } = this.effort
    await run.ownership.require(holder)
    // Noted first so that a rollback takes it back, and again afterwards so that a retry does not skip it.
    holder.releasing = [...new Set([...(holder.releasing ?? []), ...keys])]
    run.state.touch(holder)
    await run.state.flush()
    await run.objectType(holder).release?.(run.context(holder), keys)
    holder.released = [...new Set([...(holder.released ?? []), ...keys])]
    run.state.touch(holder)
    run.state.addEvent(holder.path, 'UPDATE_IN_PROGRESS', `the old object made way for ${heir.path}`, false)
  }

  private async evict({ holder, keys }: Conflict, heir: ResourceNode<C>): Promise<void> {
    const { run } = this.effort
    if (this.isKept(holder)) return
    await run.ownership.require(holder)
    if (holder.ready && run.state.isEstablished(holder)) this.effort.permit(holder.path, 'Delete')
    const reason = `deleted early, because it was in the way of ${heir.path}`
    try {
      await this.removeWithLinks(holder, { sparing: keys, reason })
    } catch (error) {
      const users = this.outgoingUsers(holder)
      if (!(error instanceof Failure) || error.category !== 'InUse' || users.length === 0) throw error
      for (const user of users) if (user.ready && run.state.isEstablished(user)) this.effort.permit(user.path, 'Delete')
      await this.removeAll(users, { reason })
      await this.removeWithLinks(holder, { sparing: keys, reason })
    }
  }

  private async removeAll(instances: readonly Instance[], removal: DeleteOptions): Promise<void> {
    const errors: unknown[] = []
    await inOrder(this.effort.run.state, instances, 'users first', async (instance) => {
      await this.removeWithLinks(instance, removal).catch((error: unknown) => errors.push(error))
      return errors.length === 0
    })
    if (errors.length > 0) throw errors[0]
  }

  private async removeWithLinks(instance: Instance, removal: DeleteOptions): Promise<void> {
    const { run } = this.effort
    const isLink = (other: Instance): boolean =>
      other !== instance &&
      other.kind === 'object' &&
      run.objectType(other).link === true &&
      mentions(other, instance.id) &&
      this.walk.nodes.get(other.path)?.instance !== other &&
      !this.isKept(other)
    const links = run.objectType(instance).link ? [] : run.state.all().filter(isLink)
    for (const link of links)
      await this.inTurn(link, () => deleteInstance(this.effort, link, { reason: removal.reason }))
    await this.inTurn(instance, () => deleteInstance(this.effort, instance, removal))
  }

  /** What is built on the holder, directly or not, and is on its way out anyway. Never anything that holds data. */
  private outgoingUsers(holder: Instance): Instance[] {
    const { run } = this.effort
    const outgoing = run.state.all().filter((other) => {
      if (other.kind !== 'object' || this.fate(other) !== 'going') return false
      return !run.objectType(other).holdsData && !this.isKept(other)
    })
    const found = new Set([holder])
    for (const used of found) {
      for (const other of outgoing) if (other.requires.includes(used.key) || mentions(other, used.id)) found.add(other)
    }
    found.delete(holder)
    return [...found]
  }
}
