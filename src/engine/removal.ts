import { adoptionKey } from './adoption.ts'
import { claimsOf } from './claims.ts'
import { outlastDoubt, resolveUnanswered } from './doubt.ts'
import type { Effort } from './effort.ts'
import { goesBack } from './head.ts'
import type { Instance } from './instance.ts'
import type { State } from './state.ts'

export interface Removal {
  /** What else is going, so that a nested stack's Retain covers its members. */
  readonly doomed?: ReadonlySet<Instance>
  /** Claims that a successor needs intact. */
  readonly sparing?: readonly string[]
  /** A drift check found it missing, so nothing is asked to delete it. */
  readonly missing?: boolean
  readonly reason?: string
}

/** Why an instance's object outlives its record, if it does. */
export function reasonToKeep(
  state: State,
  instance: Instance,
  doomed?: ReadonlySet<Instance>,
  goingBack = goesBack(state.head.operation),
): string | undefined {
  if (instance.ownership === 'external') return 'external, so left as it is'
  if (instance.ownership === 'adopted' && !state.isEstablished(instance))
    return 'released: its adoption never completed'
  if (instance.ownership === 'adopted' && goingBack) return 'released: the stack did not make it'
  if (!instance.ready) return undefined
  if (instance.deletionPolicy === 'Retain') return 'retained'
  for (let owner = state.byKey(instance.parent); owner && doomed?.has(owner); owner = state.byKey(owner.parent)) {
    if (owner.deletionPolicy === 'Retain') return `retained with ${owner.path}`
  }
  return instance.kind === 'object' && heirOf(state, instance, doomed) ? 'now known under another name' : undefined
}

/** The instance that has taken this one's object over. */
function heirOf(state: State, instance: Instance, doomed?: ReadonlySet<Instance>): Instance | undefined {
  const others = state.withId(instance.id).filter((other) => other !== instance && other.type === instance.type)
  return others.find((other) => other.ownership !== 'own' && !doomed?.has(other))
}

/** Deletes an instance's object, unless it is to be kept, and then forgets it. */
export async function remove<C>(effort: Effort<C>, instance: Instance, removal: Removal = {}): Promise<void> {
  const { run } = effort
  const { state } = run
  const kept = reasonToKeep(state, instance, removal.doomed)
  const hooks = instance.ready && !removal.missing ? instance.hooks : []
  await effort.passHook(instance.path, hooks, 'pre-delete')
  if (kept === undefined && instance.kind === 'object' && (instance.intended || instance.id !== '')) {
    await deleteObject(effort, instance, removal)
  }
  await effort.passHook(instance.path, hooks, 'post-delete')
  run.waits.delete(instance.path)
  if (kept !== undefined) handOn(state, instance, removal.doomed)
  state.remove(instance)
  const left = kept !== undefined && instance.kind === 'object'
  const reason = left ? `${run.secretsOf(instance.properties).scrubWhole(instance.id)} ${kept}` : (removal.reason ?? '')
  state.record(instance.path, 'DELETE_COMPLETE', reason, left || removal.sparing !== undefined)
}

/** Leaves word, so that a rollback finds the object under its new name and the next update adopts it again. */
function handOn(state: State, instance: Instance, doomed: Removal['doomed']): void {
  const { head } = state
  const heir = heirOf(state, instance, doomed)
  if (heir) state.touch(Object.assign(heir, { formerPath: instance.path }))
  if (instance.ownership !== 'adopted' || !goesBack(head.operation)) return
  head.adopted = head.adopted.filter((entry) => entry !== adoptionKey(instance.path, instance.id))
  state.touchHead()
}

async function deleteObject<C>(effort: Effort<C>, instance: Instance, removal: Removal): Promise<void> {
  const { run, operation } = effort
  const type = run.objectType(instance)
  if (instance.action !== 'DELETE' || instance.status === 'COMPLETE') {
    run.transition(instance, 'DELETE', 'IN_PROGRESS', removal.reason)
  }
  await run.state.flush()
  run.signals.signal.throwIfAborted()
  await resolveUnanswered(run, instance)
  if (instance.id === '') await outlastDoubt(run, instance)
  if (instance.id !== '' && !removal.missing) {
    const context = run.context(instance)
    if (instance.ready && instance.deletionPolicy === 'Snapshot' && (await type.read(context))) {
      await type.snapshots?.take(context, instance.key)
    }
    // An attempt that came to nothing, or that is being taken back, must take nothing with it.
    const undone = !instance.ready || operation.kind === 'rollback' || run.state.at(instance.path).length > 1
    const sparing = removal.sparing ?? (undone ? claimsOf(run, type, instance.properties).map(({ key }) => key) : [])
    if (sparing.length > 0) await type.spare?.(context, sparing)
    await type.delete(context)
    if (type.holdsData && instance.ready && run.state.isEstablished(instance)) {
      run.state.head.pointOfNoReturn ??= instance.path
      run.state.touchHead()
    }
  }
  await outlastDoubt(run, instance)
  await type.tidy?.(run.context(instance))
}
