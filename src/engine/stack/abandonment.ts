import type { JobContext } from '../context/job-context.ts'
import { otherOwnersOf } from '../context/other-owners.ts'
import { markersOf } from '../context/ownership.ts'
import type { StackContext } from '../context/stack-context.ts'
import { isInCloud } from '../machine/instance.ts'
import { converges } from '../machine/stack-record.ts'
import type { State } from '../state/state.ts'
import { unmark } from '../steps/marking.ts'
import { setStatus } from './transitions.ts'

/** Ends the stack without deleting what is left of it, and lists that. */
export function letGo({ state }: StackContext, how: string): void {
  const left = [
    ...state
      .all()
      .filter(isInCloud)
      .map(({ path, type, id, key }) => `${path} (${type} ${id === '' ? `with marker ${key}` : id})`),
    ...state.record.snapshots.flatMap(({ name, parts }) =>
      parts.map(({ path, token }) => `snapshot ${name} of ${path} (${token})`),
    ),
  ]
  Object.assign(state.record, { operation: undefined, released: true })
  const reason = left.length > 0 ? `${how}; left in the cloud: ${left.join(', ')}` : how
  setStatus(state, { kind: 'delete' }, 'COMPLETE', reason)
}

/** Ends the stack and keeps its state, for a later HeatStack of its name. */
export function abandon(context: StackContext, because: string): void {
  const { state } = context
  const { record } = state
  if (record.operation) Object.assign(record, { clean: false })
  if (state.all().length > 0 || record.snapshots.length > 0)
    record.abandoned = { status: record.status, reason: record.reason }
  letGo(context, `Abandoned, because ${because}`)
}

/** Ends the stack and leaves no trace of it on its objects. */
export async function forget(context: JobContext): Promise<void> {
  const results = await Promise.allSettled(context.state.all().map((instance) => unmark(context, instance)))
  const failure = results.find((result) => result.status === 'rejected')
  if (failure) throw failure.reason
  letGo(context, 'Forgotten')
}

/** Gives state that another HeatStack left, or that was restored from a backup, to this one. */
export function takeBack({ state, random }: StackContext, restored: boolean): void {
  const { record } = state
  // What was under way is planned again, since it may now need approval.
  if (record.operation && converges(record.operation.kind)) record.operation = undefined
  if (!record.clean && !record.hold) record.attempted = undefined
  if (record.abandoned) Object.assign(record, record.abandoned, { abandoned: undefined, released: undefined })
  Object.assign(record, { takenBack: true, holdersUnchecked: true, plan: undefined })
  record.pending.force = undefined
  if (restored) {
    // The original may still be running. It finds that its objects are taken once they carry another marker.
    Object.assign(record, { holder: random.uuid(), claimedElsewhereAt: undefined, recovery: 'claim' })
    for (const instance of state.all().filter(isInCloud)) state.amend(instance, { restored: true })
  } else startAfresh(state)
  state.addEvent(
    '',
    'ADOPT_COMPLETE',
    `Took back ${state.current().length} resources, with their generated values`,
    true,
  )
  state.touchRecord()
}

/** What was asked of the earlier HeatStack, and not done, is not asked of this one. */
function startAfresh({ record }: State): void {
  if (record.hold) record.attempted = undefined
  Object.assign(record, { pending: { queue: [] }, marks: [], handled: {}, answers: {}, setback: undefined })
}

/** While nobody ran the stack, others may have adopted objects of it that cannot show so by a marker. */
export async function noteOtherHolders(context: JobContext): Promise<void> {
  const { state } = context
  if (!state.record.holdersUnchecked) return
  const owned = state.all().filter((each) => isInCloud(each) && each.ownership !== 'external')
  for (const [instance, holdings] of await otherOwnersOf(
    context,
    owned.filter((each) => !markersOf(context, each)?.write),
  )) {
    // Of two abandoned stacks, the one that took the object last has it.
    if (holdings.some(({ abandoned, adoptedAt = 0 }) => !abandoned || adoptedAt > (instance.adoptedAt ?? 0)))
      state.amend(instance, { usedElsewhere: true })
  }
  await state.flush()
  state.record.holdersUnchecked = undefined
  state.touchRecord()
}
