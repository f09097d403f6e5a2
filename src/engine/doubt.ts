import type { Instance } from './instance.ts'
import type { Run } from './run.ts'

/** How long to keep looking for an unanswered request's object before sending the request again. */
const SEARCH_MILLIS = 3000
/** How long a record must outlive its unanswered request, in case that still lands. */
const HOLD_MILLIS = 30_000
/** When the marker is searched for again, counted from the moment of doubt. */
const SWEEPS = [HOLD_MILLIS, 300_000]

/** The ids that carry an instance's marker, but for any that the stack knows as something else. */
async function search<C>(run: Run<C>, instance: Instance): Promise<string[]> {
  const found = (await run.objectType(instance).find?.(run.context(instance))) ?? []
  return found.filter((id) => run.state.withId(id).every((owner) => owner === instance || owner.type !== instance.type))
}

/** Takes the object that carries the marker, if there is one that has not `failed`. The next sweep deletes the rest. */
export async function claimByMarker<C>(run: Run<C>, instance: Instance, failed?: Set<string>): Promise<boolean> {
  const [id, ...extras] = (await search(run, instance)).filter((found) => !failed?.has(found))
  if (id === undefined) return false
  instance.id = id
  if (extras.length > 0) instance.doubt ??= { since: run.shop.clock.now(), searchedAt: 0 }
  run.state.touch(instance)
  return true
}

/** Settles whether a request that got no answer made an object. If none shows, it may still: that is a doubt. */
export async function resolveUnanswered<C>(run: Run<C>, instance: Instance): Promise<void> {
  if (!instance.unanswered) return
  const { clock } = run.shop
  const since = clock.now()
  run.waitingFor(instance.path, 'the outcome of a request that got no answer')
  for (let pause = 200; !(await claimByMarker(run, instance)); pause *= 2) {
    if (clock.now() - since >= SEARCH_MILLIS) {
      instance.doubt = { since, searchedAt: clock.now() }
      break
    }
    await clock.sleep(pause, run.signals.signal)
  }
  instance.unanswered = undefined
  run.state.touch(instance)
}

/** Deletes what a late request made beside the instance's own object. */
export async function sweep<C>(run: Run<C>, instance: Instance): Promise<void> {
  await resolveUnanswered(run, instance)
  const { doubt } = instance
  if (!doubt) return
  const searchedAt = run.shop.clock.now()
  for (const id of await search(run, instance)) {
    if (instance.id === '') instance.id = id
    if (id === instance.id) continue
    await run.objectType(instance).delete(run.context({ ...instance, id }))
    run.state.record(
      instance.path,
      'DELETE_COMPLETE',
      `deleted ${id}, a duplicate from a request that landed late`,
      true,
    )
  }
  instance.doubt = SWEEPS.some((after) => doubt.since + after > searchedAt) ? { ...doubt, searchedAt } : undefined
  run.state.touch(instance)
}

/** The last look before an instance is forgotten. */
export async function outlastDoubt<C>(run: Run<C>, instance: Instance): Promise<void> {
  await resolveUnanswered(run, instance)
  if (!instance.doubt) return
  const { clock } = run.shop
  run.waitingFor(instance.path, 'a request that got no answer and may still land')
  await clock.sleep(instance.doubt.since + HOLD_MILLIS - clock.now(), run.signals.signal)
  await sweep(run, instance)
}

/** When the instance's marker is next due to be searched for. */
export function nextSweep({ unanswered, doubt }: Instance): number | undefined {
  if (unanswered) return 0
  return doubt && (SWEEPS.map((after) => doubt.since + after).find((time) => time > doubt.searchedAt) ?? 0)
}
