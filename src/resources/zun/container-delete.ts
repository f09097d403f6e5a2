import { poll } from '../../engine/resource/poll.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { HookContext } from '../common/hook-context.ts'
import { pollWithin } from '../common/limited-poll.ts'
import { textOf } from '../common/response.ts'
import { HOST_MILLIS, isBeingBuilt, SEE_LOGS, statusFailure, zun } from './client.ts'

/** In any other status, a delete must be forced. */
const DELETABLE = ['Running', 'Created', 'Stopped', 'Error', 'Dead', 'Deleted']
/** A host also waits for the container's volumes to be deleted. */
const DELETE_MILLIS = 600_000

async function forceDelete(context: HookContext, live: JsonObject): Promise<void> {
  try {
    await zun(context).delete(['containers', textOf(live.uuid)], { query: { force: true } })
  } catch (error) {
    if (!hasStatus(error, 403, 409)) throw error
    throw statusFailure(
      live,
      'In this status, only an administrator can delete it: openstack appcontainer delete --force.',
    )
  }
}

/** Gives the container as it was before the request, or nothing if it is gone. */
async function requestDelete(context: HookContext, id: string): Promise<JsonObject | undefined> {
  const [api, path] = [zun(context), ['containers', id]]
  let lastBusy = context.clock.now()
  const { before } = await poll(context, `container ${id} to be ready for a delete`, async () => {
    const live = await api.read('containers', id)
    if (!live) return { before: undefined }
    const status = textOf(live.status)
    const isOverdue = context.clock.now() - lastBusy > HOST_MILLIS
    if (status === 'Deleting' && live.task_state) return { before: live }
    try {
      if (await isBeingBuilt(context, live)) lastBusy = context.clock.now()
      else if (DELETABLE.includes(status))
        return await api.delete(path, { query: { stop: true } }).then(() => ({ before: live }))
      else if (isOverdue) return await forceDelete(context, live).then(() => ({ before: live }))
      else if (status === 'Paused' && !live.task_state) await api.post([...path, 'unpause'], {})
    } catch (error) {
      // Its status has changed since it was read.
      if (!hasStatus(error, 404, 409) || isOverdue) throw error
    }
    return false
  })
  return before
}

/** An earlier Error stays until the host starts on the delete, and says nothing of it. */
export async function deleteContainer(context: HookContext, id: string): Promise<void> {
  let previous = await requestDelete(context, id)
  if (!previous) return
  await pollWithin(context, `container ${id} to be deleted`, DELETE_MILLIS, async () => {
    const [before, live] = [previous, await zun(context).read('containers', id)]
    previous = live
    if (live?.status !== 'Error') return !live
    return before?.status !== 'Error' || before.status_reason !== live.status_reason
  })
  if (previous) throw statusFailure(previous, `Zun has not deleted it. ${SEE_LOGS}`)
}
