import type { JobContext } from '../context/job-context.ts'
import { otherOwnersOf } from '../context/other-owners.ts'
import { markersOf } from '../context/ownership.ts'
import type { StackContext } from '../context/stack-context.ts'
import { isInCloud } from '../machine/instance.ts'
import { isLeaving } from '../machine/move-records.ts'
import type { State } from '../state/state.ts'
import { unmark } from '../steps/marking.ts'
import { transition } from './transitions.ts'

/** A status reason that lists what the stack leaves in the cloud. */
function leaving(state: State, how: string): string {
  const left = [
    ...state
      .all()
      .filter(isInCloud)
      .map(({ path, type, id, key }) => `${path} (${type} ${id === '' ? `with marker ${key}` : id})`),
    ...state.record.snapshots.flatMap(({ name, parts }) =>
      parts.map(({ path, token }) => `snapshot ${name} of ${path} (${token})`),
    ),
  ]
  return left.length > 0 ? `${how}; left in the cloud: ${left.join(', ')}` : how
}

/** Ends the stack without deleting what is left of it. */
export function dropStack({ state, clock }: StackContext, how: string): void {
  transition(state, { kind: 'deleted', reason: leaving(state, how), time: clock.now() })
}

/** Ends the stack and keeps its state, for a later HeatStack of its name. */
export function abandonStack(context: StackContext, because: string): void {
  const { state } = context
  const how = `Abandoned, because ${because}`
  for (const copy of state.all()) if (copy.movedTo && !isLeaving(state.record, copy)) state.remove(copy)
  if (state.all().length === 0 && state.record.snapshots.length === 0) dropStack(context, how)
  else transition(state, { kind: 'abandoned', reason: leaving(state, how) })
}

/** Ends the stack and leaves no trace of it on its objects. */
export async function forget(context: JobContext): Promise<void> {
  const results = await Promise.allSettled(context.state.all().map((instance) => unmark(context, instance)))
  const failure = results.find((result) => result.status === 'rejected')
  if (failure) throw failure.reason
  dropStack(context, 'Forgotten')
}

/** Gives state that another HeatStack left, or that was restored from a backup, to this one. */
export function takeBack({ state, random }: StackContext, restored: boolean): void {
  state.dispatch({ kind: 'taken-back', holder: restored ? random.uuid() : undefined })
  if (restored) for (const instance of state.all().filter(isInCloud)) state.amend(instance, { restored: true })
  state.addEvent(
    '',
    'ADOPT_COMPLETE',
    `Took back ${state.current().length} resources, with their generated values`,
    true,
  )
}

/** While nobody ran the stack, others may have adopted objects of it that cannot show so by a marker. */
export async function noteOtherOwners(context: JobContext): Promise<void> {
  const { state } = context
  if (!state.record.ownersUnchecked) return
  const owned = state.all().filter((each) => isInCloud(each) && each.ownership !== 'external')
  for (const [instance, owners] of await otherOwnersOf(
    context,
    owned.filter((each) => !markersOf(context, each)?.write),
  )) {
    // Of two abandoned stacks, the one that took the object last has it.
    if (owners.some(({ abandoned, adoptedAt = 0 }) => !abandoned || adoptedAt > (instance.adoptedAt ?? 0)))
      state.amend(instance, { usedElsewhere: true })
  }
  await state.flush()
  state.dispatch({ kind: 'owners-checked' })
}
