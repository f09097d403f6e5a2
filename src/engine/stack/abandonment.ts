import { converges } from '../state/stack-record.ts'
import { holdersOf } from '../context/other-owners.ts'
import { isInCloud } from '../state/instance.ts'
import { unmark } from '../steps/marking.ts'
import { setStatus } from './transitions.ts'
import { markersOf } from '../context/ownership.ts'
import type { Run, Workshop } from '../context/job-context.ts'
import type { State } from '../state/state.ts'

/** Ends the stack without deleting what is left of it, and lists that. */
export function letGo<C>({ state }: Workshop<C>, how: string): void {
  const left = [
    ...state
      .all()
      .filter(isInCloud)
      .map(({ path, type, id, key }) => `${path} (${type} ${id === '' ? `with marker ${key}` : id})`),
    ...state.head.snapshots.flatMap(({ name, parts }) =>
      parts.map(({ path, token }) => `snapshot ${name} of ${path} (${token})`),
    ),
  ]
  Object.assign(state.head, { operation: undefined, released: true })
  const reason = left.length > 0 ? `${how}; left in the cloud: ${left.join(', ')}` : how
  setStatus(state, { kind: 'delete' }, 'COMPLETE', reason)
}

/** Ends the stack and keeps its state, for a later HeatStack of its name. */
export function abandon<C>(shop: Workshop<C>, because: string): void {
  const { state } = shop
  const { head } = state
  if (head.operation) Object.assign(head, { clean: false })
  if (state.all().length > 0 || head.snapshots.length > 0) head.abandoned = { status: head.status, reason: head.reason }
  letGo(shop, `Abandoned, because ${because}`)
}

/** Ends the stack and leaves no trace of it on its objects. */
export async function forget<C>(run: Run<C>): Promise<void> {
  const results = await Promise.allSettled(run.state.all().map((instance) => unmark(run, instance)))
  const failure = results.find((result) => result.status === 'rejected')
  if (failure) throw failure.reason
  letGo(run.shop, 'Forgotten')
}

/** Gives state that another HeatStack left, or that was restored from a backup, to this one. */
export function takeBack<C>({ state, random }: Workshop<C>, restored: boolean): void {
  const { head } = state
  // What was under way is planned again, since it may now need approval.
  if (head.operation && converges(head.operation.kind)) head.operation = undefined
  if (!head.clean && !head.hold) head.attempted = undefined
  if (head.abandoned) Object.assign(head, head.abandoned, { abandoned: undefined, released: undefined })
  Object.assign(head, { takenBack: true, holdersUnchecked: true, plan: undefined })
  head.pending.force = undefined
  if (restored) {
    // The original may still be running. It finds that its objects are taken once they carry another marker.
    Object.assign(head, { holder: random.uuid(), claimedElsewhereAt: undefined, recovery: 'claim' })
    for (const instance of state.all().filter(isInCloud)) state.amend(instance, { restored: true })
  } else startAfresh(state)
  state.record('', 'ADOPT_COMPLETE', `Took back ${state.current().length} resources, with their generated values`, true)
  state.touchHead()
}

/** What was asked of the earlier HeatStack, and not done, is not asked of this one. */
function startAfresh({ head }: State): void {
  if (head.hold) head.attempted = undefined
  Object.assign(head, { pending: { queue: [] }, marks: [], handled: {}, answers: {}, setback: undefined })
}

/** While nobody ran the stack, others may have adopted objects of it that cannot show so by a marker. */
export async function noteOtherHolders<C>(run: Run<C>): Promise<void> {
  const { state, shop } = run
  if (!state.head.holdersUnchecked) return
  const owned = state.all().filter((each) => isInCloud(each) && each.ownership !== 'external')
  for (const [instance, holdings] of await holdersOf(
    run,
    owned.filter((each) => !markersOf(shop, each)?.write),
  )) {
    // Of two abandoned stacks, the one that took the object last has it.
    if (holdings.some(({ abandoned, adoptedAt = 0 }) => !abandoned || adoptedAt > (instance.adoptedAt ?? 0)))
      state.amend(instance, { usedElsewhere: true })
  }
  await state.flush()
  state.head.holdersUnchecked = undefined
  state.touchHead()
}
