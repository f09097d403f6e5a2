import { setResourceStatus } from '../context/activity.ts'
import { holdsData, requireLossAllowed } from '../context/data-loss.ts'
import type { JobContext } from '../context/job-context.ts'
import type { OperationContext } from '../context/operation-context.ts'
import { staysOnRollback } from '../context/reservations.ts'
import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { exclusivesOf } from '../graph/conflicts.ts'
import { isReady } from '../machine/instance-phase.ts'
import { type Instance, isInCloud, mentions } from '../machine/instance.ts'
import { goesBack } from '../machine/operation.ts'
import { adoptionKey, operationOf } from '../machine/stack-record.ts'
import { resourceData } from '../state/resource-data.ts'
import type { State } from '../state/state.ts'
import { passHook } from './hooks.ts'
import { awaitLateCreate, findLostCreate, rememberLostRequest } from './lost-requests.ts'
import { mark, unmark } from './marking.ts'

export interface DeleteOptions {
  /** What else is going, so that a nested stack's Retain covers its members. */
  readonly deleting?: ReadonlySet<Instance>
  /** Keys of the exclusives that a successor needs intact. */
  readonly preserving?: readonly string[]
  /** A drift check found it missing, so nothing is asked to delete it. */
  readonly missing?: boolean
  readonly reason?: string
}

/** Why an instance's object outlives its record, if it does. */
export function reasonToKeep(
  state: State,
  instance: Instance,
  deleting?: ReadonlySet<Instance>,
  goingBack = goesBack(operationOf(state.record)),
): string | undefined {
  if (instance.ownership === 'external') return 'external, so left as it is'
  if (isReleased(state, instance, goingBack)) {
    return `released: ${state.isEstablished(instance) ? 'the stack did not make it' : 'its adoption never completed'}`
  }
  if (!isReady(instance)) return undefined
  if (instance.deletionPolicy === 'Retain') return 'retained'
  for (let owner = state.byKey(instance.parent); owner && deleting?.has(owner); owner = state.byKey(owner.parent)) {
    if (owner.deletionPolicy === 'Retain') return `retained with ${owner.path}`
  }
  return instance.kind === 'object' && newOwnerOf(state, instance, deleting)
    ? 'now known under another name'
    : undefined
}

/** An adoption that did not complete, or is taken back, leaves the object as it was found. */
function isReleased(state: State, instance: Instance, goingBack = goesBack(operationOf(state.record))): boolean {
  return instance.ownership === 'adopted' && (goingBack || !state.isEstablished(instance))
}

/** The instance that has taken this one's object over. */
function newOwnerOf(state: State, instance: Instance, deleting?: ReadonlySet<Instance>): Instance | undefined {
  const others = state.withId(instance.id).filter((other) => other !== instance && other.type === instance.type)
  return others.find((other) => other.ownership !== 'own' && !deleting?.has(other))
}

function boundIds(context: JobContext, instance: Instance): readonly string[] {
  const type = objectTypeOf(context, instance)
  return type.deletesAlong?.(resourceData(context, instance, type.properties)) ?? []
}

function objectsWithData(context: JobContext, id: string): Instance[] {
  const { state } = context
  return state
    .withId(id)
    .filter((holder) => holdsData(context, { ...holder, ownership: holder.movedTo?.ownership ?? holder.ownership }))
}

/**
 * The ids of other objects whose data goes when this one is deleted. What takes its place keeps those that it uses, and
 * one that is to be retained or backed up stays.
 */
export function deletedAlong(
  context: JobContext,
  instance: Instance,
  successor: Instance | undefined,
): readonly string[] {
  return boundIds(context, instance)
    .filter((id) => !successor || !mentions(successor, id))
    .filter((id) =>
      objectsWithData(context, id).every(({ deletionPolicy, movedTo }) => deletionPolicy === 'Delete' && !movedTo),
    )
}

/** The instance's exclusives on objects that must not go with it: by their deletion policy, or because another stack has them. */
async function exclusivesOfKept(context: OperationContext, instance: Instance): Promise<string[]> {
  const kept: string[] = []
  for (const holder of boundIds(context, instance).flatMap((id) => objectsWithData(context, id))) {
    if (
      holder.deletionPolicy !== 'Delete' ||
      holder.movedTo ||
      isSpared(context, holder) ||
      (await context.ownership.isTaken(holder))
    )
      kept.push(holder.id)
  }
  const exclusives = kept.length > 0 ? exclusivesOf(context, objectTypeOf(context, instance), instance.properties) : []
  return exclusives.map(({ key }) => key).filter((key) => kept.some((id) => key.endsWith(id)))
}

/** Whether the instance stays in state for a move between stacks. Call `reservations.refresh` first. */
export function isSpared({ reservations, state, operation }: OperationContext, instance: Instance): boolean {
  if (!isReady(instance) && !instance.movedTo) return false
  return (
    reservations.takerOf(instance) !== undefined ||
    (!instance.movedTo && staysOnRollback(state.record, operation, instance))
  )
}

/** Deletes an instance's object, unless it is to be kept, and then forgets it. */
export async function deleteInstance(
  context: OperationContext,
  instance: Instance,
  options: DeleteOptions = {},
): Promise<void> {
  const { state } = context
  const hooks = isReady(instance) && !options.missing ? instance.hooks : []
  if (!instance.movedTo) await passHook(context, instance.path, hooks, 'pre-delete')
  await context.reservations.refresh()
  if (!options.missing && isSpared(context, instance)) return state.amend(instance, { unused: true })
  if (instance.movedTo) return state.remove(instance)
  const kept =
    reasonToKeep(state, instance, options.deleting) ??
    ((await isRetainedElsewhere(context, instance)) ? 'retained' : undefined)
  const outcome = isInCloud(instance) ? await deleteOrRelease(context, instance, options, kept) : undefined
  await passHook(context, instance.path, hooks, 'post-delete')
  context.activity.waits.delete(instance.path)
  if (kept !== undefined) recordNewPath(state, instance, options.deleting)
  if (outcome !== undefined) rememberLostRequest(context, instance)
  state.remove(instance)
  const real = outcome !== undefined && instance.id !== ''
  const reason = [real && `${instance.id} ${outcome}`, options.reason].filter(Boolean).join(': ')
  const notable = real && !objectTypeOf(context, instance).cloudless
  state.addEvent(instance, 'DELETE_COMPLETE', reason, notable, notable && holdsData(context, instance))
}

/**
 * `Retain` does not keep an object whose creation was interrupted. But if its marker has gone, another stack may have
 * claimed it, used it and retained it.
 */
async function isRetainedElsewhere(context: OperationContext, instance: Instance): Promise<boolean> {
  if (isReady(instance) || instance.failed) return false
  let outer: Instance | undefined = instance
  while (outer && outer.deletionPolicy !== 'Retain') outer = context.state.byKey(outer.parent)
  if (!outer || !(await context.ownership.isUnmarked(instance))) return false
  return Boolean(await objectTypeOf(context, instance).read(resourceContext(context, instance)))
}

/** Gives what became of the object, in words that follow its id. */
async function deleteOrRelease(
  context: OperationContext,
  instance: Instance,
  options: DeleteOptions,
  kept?: string,
): Promise<string> {
  const taken = !options.missing && (await context.ownership.isTaken(instance))
  if (!taken && kept === undefined) return deleteObject(context, instance, options)
  await awaitLateCreate(context, instance)
  if (taken || kept === undefined) {
    context.ownership.keepWhatItUses(instance)
    return 'left as it is: another stack has taken it'
  }
  const others = context.state.withId(instance.id).filter((other) => other !== instance && other.type === instance.type)
  const staying = others.find((other) => other.ownership !== 'external' && !options.deleting?.has(other))
  if (staying) await mark(context, staying)
  else await unmark(context, instance, isReleased(context.state, instance) ? instance.formerMarker : undefined)
  return kept
}

/** Leaves word, so that a rollback finds the object under its new name and the next update adopts it again. */
function recordNewPath(state: State, instance: Instance, deleting: DeleteOptions['deleting']): void {
  const successor = newOwnerOf(state, instance, deleting)
  if (successor) state.touch(Object.assign(successor, { formerPath: instance.path }))
  if (instance.ownership !== 'adopted' || !goesBack(operationOf(state.record))) return
  state.dispatch({ kind: 'adoption-undone', key: adoptionKey(instance.path, instance.id) })
}

async function deleteObject(context: OperationContext, instance: Instance, options: DeleteOptions): Promise<string> {
  const { operation } = context
  const { state } = context
  const type = objectTypeOf(context, instance)
  const successor = state.at(instance.path).findLast((other) => other !== instance)
  const takesOthers = !options.preserving && deletedAlong(context, instance, successor).length > 0
  if (type.holdsData || takesOthers) requireLossAllowed(state, operation, instance)
  if (instance.action !== 'DELETE' || instance.status === 'COMPLETE') {
    setResourceStatus(context, instance, 'DELETE', 'IN_PROGRESS', options.reason)
  }
  await state.flush()
  context.signals.signal.throwIfAborted()
  await findLostCreate(context, instance)
  if (instance.id === '') await awaitLateCreate(context, instance)
  let outcome = options.missing
    ? 'was gone already'
    : successor && isReady(successor)
      ? `deleted, and replaced by ${successor.id}`
      : 'deleted'
  if (instance.id !== '' && !options.missing) {
    const resource = resourceContext(context, instance)
    if (isReady(instance) && instance.deletionPolicy === 'Snapshot' && (await type.read(resource))) {
      await type.snapshots?.take(resource, instance.key)
      outcome = `backed up with the marker ${instance.key}, then ${outcome}`
    }
    // An attempt that came to nothing, or that is being taken back, must take nothing with it.
    const undone = !isReady(instance) || operation.kind === 'rollback' || successor !== undefined
    const needed =
      options.preserving ?? (undone ? exclusivesOf(context, type, instance.properties).map(({ key }) => key) : [])
    const preserving = [...needed, ...(await exclusivesOfKept(context, instance))]
    if (preserving.length > 0) await type.preserve?.(resource, preserving)
    await type.delete(resource)
    if (type.holdsData && isReady(instance) && state.isEstablished(instance)) {
      state.dispatch({ kind: 'data-deleted', path: instance.path })
    }
  }
  await awaitLateCreate(context, instance)
  await type.cleanUp?.(resourceContext(context, instance))
  if (instance.id !== '') await type.ownerRecord?.write(resourceContext(context, instance), undefined)
  return outcome
}
