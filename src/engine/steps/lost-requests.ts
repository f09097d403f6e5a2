import { backoff } from '../../runtime/backoff.ts'
import type { JobContext } from '../context/job-context.ts'
import { isOwnMarker } from '../context/ownership.ts'
import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { advancePhase } from '../machine/instance-phase.ts'
import { type Instance, loadInstance, storeInstance } from '../machine/instance.ts'
import type { State } from '../state/state.ts'

/** How long to keep looking for an unanswered request's object before sending the request again. */
const SEARCH_MILLIS = 3000
/** How long a record must outlive its unanswered request, in case that still lands. */
const WAIT_MILLIS = 30_000
/** When the marker is searched for again, counted from the first search that found nothing. */
const SEARCH_AFTER_MILLIS = [WAIT_MILLIS, 300_000]
const LAST_SEARCH_MILLIS = Math.max(...SEARCH_AFTER_MILLIS)
/** After those, each drift check and operation searches too, until one has done so this late. */
const REMEMBER_MILLIS = 30 * 24 * 3_600_000
const LOST_REQUESTS_KEPT = 200

/** The ids that carry an instance's marker, but for any that the stack knows as something else. */
async function search(context: JobContext, instance: Instance): Promise<string[]> {
  const found = (await objectTypeOf(context, instance).find?.(resourceContext(context, instance))) ?? []
  return found.filter((id) =>
    context.state.withId(id).every((owner) => owner === instance || owner.type !== instance.type),
  )
}

/** Takes the object that carries the marker, if there is one that has not `failed`. `deleteLateCreates` deletes the rest. */
export async function takeByMarker(context: JobContext, instance: Instance, failed?: Set<string>): Promise<boolean> {
  const [id, ...extras] = (await search(context, instance)).filter((found) => !failed?.has(found))
  if (id === undefined) return false
  instance.id = id
  advancePhase(instance, 'id-known')
  if (extras.length > 0) instance.lateCreate ??= { since: context.clock.now(), searchedAt: 0 }
  context.state.touch(instance)
  return true
}

/** Settles whether a request that got no answer made an object. If none shows, it still may, which `lateCreate` records. */
export async function findLostCreate(context: JobContext, instance: Instance): Promise<void> {
  if (instance.phase !== 'requested') return
  const { clock } = context
  const since = clock.now()
  context.activity.waitingFor(instance.path, 'the outcome of a request that got no answer')
  for (let searches = 1; !(await takeByMarker(context, instance)); searches++) {
    if (clock.now() - since >= SEARCH_MILLIS) {
      instance.lateCreate = { since, searchedAt: clock.now() }
      break
    }
    await clock.sleep(backoff(searches, 200, SEARCH_MILLIS), context.signals.signal)
  }
  advancePhase(instance, 'nothing-created')
  context.state.touch(instance)
}

/** Deletes what a late request made beside the instance's own object. An instance with none takes the first. */
export async function deleteLateCreates(context: JobContext, instance: Instance): Promise<void> {
  await findLostCreate(context, instance)
  if (!instance.lateCreate) return
  if (instance.id === '') await takeByMarker(context, instance)
  await deleteDuplicates(context, instance)
  context.state.touch(instance)
}

/** An object without the key is never deleted, so the user is told of it, once. */
async function reportLookalikes(context: JobContext, instance: Instance): Promise<void> {
  const { state } = context
  for (const id of (await objectTypeOf(context, instance).findLookalikes?.(resourceContext(context, instance))) ?? []) {
    if (id === instance.id || state.withId(id).length > 0) continue
    const reason =
      `${id} may be a duplicate from a request that landed late. It has no marker and may be someone else's, ` +
      'so it was left. Delete it if nobody uses it'
    if (!state.events.recent.some((event) => event.reason === state.secrets.mask(reason)))
      state.addEvent({ ...instance, id }, 'DUPLICATE_CHECK_FAILED', reason, true)
  }
}

async function deleteDuplicates(context: JobContext, instance: Instance): Promise<void> {
  const { lateCreate } = instance
  if (!lateCreate) return
  const type = objectTypeOf(context, instance)
  const searchedAt = context.clock.now()
  for (const id of await search(context, instance)) {
    if (id === instance.id) continue
    const resource = Object.assign(resourceContext(context, { ...instance, id }), { duplicate: true })
    const marker = await type.markers?.read(resource)
    if (marker !== undefined && !isOwnMarker(context, instance, marker)) continue
    await type.delete(resource)
    const reason = `deleted ${id}, a duplicate from a request that landed late`
    context.state.addEvent({ ...instance, id }, 'DELETE_COMPLETE', reason, true)
  }
  if (instance.id !== '') await type.deleteLateParts?.(resourceContext(context, instance))
  // After the timed searches, a new object with the same name is most likely someone else's.
  if (lateCreate.searchedAt < lateCreate.since + LAST_SEARCH_MILLIS) await reportLookalikes(context, instance)
  // What is found by a natural key may soon be an object that is not part of this stack.
  const memory = type.markers ? REMEMBER_MILLIS : LAST_SEARCH_MILLIS
  instance.lateCreate = lateCreate.since + memory > searchedAt ? { ...lateCreate, searchedAt } : undefined
}

/** Keeps an instance's unanswered request in mind after the instance itself is gone. */
export function rememberLostRequest(context: JobContext, instance: Instance): void {
  const { state } = context
  if (!instance.lateCreate || !objectTypeOf(context, instance).markers) return
  const lostRequests = [...(state.record.lostRequests ?? []), storeInstance(instance)].slice(-LOST_REQUESTS_KEPT)
  state.dispatch({ kind: 'lost-requests-set', lostRequests })
}

/** Deletes what the requests of instances that are gone have made since. One that cannot be settled now is kept. */
export async function deleteLostRequests(context: JobContext): Promise<void> {
  const { state } = context
  const before = state.record.lostRequests ?? []
  if (before.length === 0 || !context.connection) return
  const instances = before.map(loadInstance)
  await Promise.allSettled(instances.map((instance) => deleteDuplicates(context, instance)))
  context.signals.signal.throwIfAborted()
  const open = instances.filter(({ lateCreate }) => lateCreate).map(storeInstance)
  const lostRequests = [...open, ...(state.record.lostRequests ?? []).filter((each) => !before.includes(each))]
  state.dispatch({ kind: 'lost-requests-set', lostRequests })
}

/** The last look before an instance is forgotten. It deletes all that it finds, but for the instance's own object. */
export async function awaitLateCreate(context: JobContext, instance: Instance): Promise<void> {
  await findLostCreate(context, instance)
  if (!instance.lateCreate) return
  const { clock } = context
  context.activity.waitingFor(instance.path, 'a request that got no answer and may still land')
  await clock.sleep(instance.lateCreate.since + WAIT_MILLIS - clock.now(), context.signals.signal)
  await deleteDuplicates(context, instance)
}

/** When a marker is next due to be searched for. */
export function nextLateCreateSearch(state: State): number {
  let first = Infinity
  for (const { phase, lateCreate } of [...state.all(), ...(state.record.lostRequests ?? [])]) {
    const times = lateCreate
      ? SEARCH_AFTER_MILLIS.map((after) => lateCreate.since + after).filter((time) => time > lateCreate.searchedAt)
      : []
    first = Math.min(first, ...(phase === 'requested' ? [0] : times))
  }
  return first
}
