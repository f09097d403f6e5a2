import { type Instance, loadInstance, storeInstance } from '../state/instance.ts'
import { isOwnMarker } from '../context/ownership.ts'
import type { JobContext } from '../context/job-context.ts'
import type { State } from '../state/state.ts'

/** How long to keep looking for an unanswered request's object before sending the request again. */
const SEARCH_MILLIS = 3000
/** How long a record must outlive its unanswered request, in case that still lands. */
const HOLD_MILLIS = 30_000
/** When the marker is searched for again, counted from the moment of doubt. */
const SWEEPS = [HOLD_MILLIS, 300_000]
/** After those, each drift check and operation searches too, until one has done so this late. */
const MEMORY_MILLIS = 30 * 24 * 3_600_000
const LOST_REQUESTS_KEPT = 200

/** The ids that carry an instance's marker, but for any that the stack knows as something else. */
async function search<C>(run: JobContext<C>, instance: Instance): Promise<string[]> {
  const found = (await run.objectType(instance).find?.(run.context(instance))) ?? []
  return found.filter((id) => run.state.withId(id).every((owner) => owner === instance || owner.type !== instance.type))
}

/** Takes the object that carries the marker, if there is one that has not `failed`. The next sweep deletes the rest. */
export async function takeByMarker<C>(run: JobContext<C>, instance: Instance, failed?: Set<string>): Promise<boolean> {
  const [id, ...extras] = (await search(run, instance)).filter((found) => !failed?.has(found))
  if (id === undefined) return false
  instance.id = id
  if (extras.length > 0) instance.doubt ??= { since: run.shop.clock.now(), searchedAt: 0 }
  run.state.touch(instance)
  return true
}

/** Settles whether a request that got no answer made an object. If none shows, it may still: that is a doubt. */
export async function findLostCreate<C>(run: JobContext<C>, instance: Instance): Promise<void> {
  if (!instance.unanswered) return
  const { clock } = run.shop
  const since = clock.now()
  run.waitingFor(instance.path, 'the outcome of a request that got no answer')
  for (let pause = 200; !(await takeByMarker(run, instance)); pause *= 2) {
    if (clock.now() - since >= SEARCH_MILLIS) {
      instance.doubt = { since, searchedAt: clock.now() }
      break
    }
    await clock.sleep(pause, run.signals.signal)
  }
  instance.unanswered = undefined
  run.state.touch(instance)
}

/** Deletes what a late request made beside the instance's own object. An instance with none takes the first. */
export async function deleteLateCreates<C>(run: JobContext<C>, instance: Instance): Promise<void> {
  await findLostCreate(run, instance)
  if (!instance.doubt) return
  if (instance.id === '') await takeByMarker(run, instance)
  await deleteDuplicates(run, instance)
  run.state.touch(instance)
}

async function deleteDuplicates<C>(run: JobContext<C>, instance: Instance): Promise<void> {
  const { doubt } = instance
  if (!doubt) return
  const type = run.objectType(instance)
  const searchedAt = run.shop.clock.now()
  for (const id of await search(run, instance)) {
    if (id === instance.id) continue
    const context = run.context({ ...instance, id })
    const marker = await type.markers?.read(context)
    if (marker !== undefined && !isOwnMarker(run.shop, instance, marker)) continue
    await type.delete(context)
    const reason = `deleted ${id}, a duplicate from a request that landed late`
    run.state.addEvent(instance.path, 'DELETE_COMPLETE', reason, true)
  }
  // What is found by a natural key may be a stranger's before long.
  const memory = type.markers ? MEMORY_MILLIS : Math.max(...SWEEPS)
  instance.doubt = doubt.since + memory > searchedAt ? { ...doubt, searchedAt } : undefined
}

/** Keeps an instance's unanswered request in mind after the instance itself is gone. */
export function rememberLostRequest<C>(run: JobContext<C>, instance: Instance): void {
  const { state } = run
  if (!instance.doubt || !run.objectType(instance).markers) return
  state.record.lostRequests = [...(state.record.lostRequests ?? []), storeInstance(instance)].slice(-LOST_REQUESTS_KEPT)
  state.touchRecord()
}

/** Deletes what the requests of instances that are gone have made since. One that cannot be settled now is kept. */
export async function sweepLostRequests<C>(run: JobContext<C>): Promise<void> {
  const { state } = run
  const before = state.record.lostRequests ?? []
  if (before.length === 0 || !run.hasCloud) return
  const instances = before.map(loadInstance)
  await Promise.allSettled(instances.map((instance) => deleteDuplicates(run, instance)))
  run.signals.signal.throwIfAborted()
  const open = instances.filter(({ doubt }) => doubt).map(storeInstance)
  state.record.lostRequests = [...open, ...(state.record.lostRequests ?? []).filter((each) => !before.includes(each))]
  state.touchRecord()
}

/** The last look before an instance is forgotten. It deletes all that it finds, but for the instance's own object. */
export async function awaitLateCreate<C>(run: JobContext<C>, instance: Instance): Promise<void> {
  await findLostCreate(run, instance)
  if (!instance.doubt) return
  const { clock } = run.shop
  run.waitingFor(instance.path, 'a request that got no answer and may still land')
  await clock.sleep(instance.doubt.since + HOLD_MILLIS - clock.now(), run.signals.signal)
  await deleteDuplicates(run, instance)
}

/** When a marker is next due to be searched for. */
export function nextSweep(state: State): number {
  let first = Infinity
  for (const { unanswered, doubt } of [...state.all(), ...(state.record.lostRequests ?? [])]) {
    const times = doubt ? SWEEPS.map((after) => doubt.since + after).filter((time) => time > doubt.searchedAt) : []
    first = Math.min(first, ...(unanswered ? [0] : times))
  }
  return first
}
