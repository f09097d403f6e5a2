import type { JsonObject } from '../../hot/value/plain.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import type { HookContext } from '../common/hook-context.ts'
import { pollWithin } from '../common/limited-poll.ts'
import { idOf } from '../common/response.ts'
import { blockedBy, deleteWhenUnused } from '../rest/delete.ts'
import { BUILD_MILLIS, DELETE_MILLIS, instanceFailure, newFault, trove } from './client.ts'

export async function deleteInstance(context: HookContext, id: string): Promise<void> {
  const [api, path, what] = [trove(context), ['instances', id], `database instance ${id}`]
  let live: JsonObject | undefined
  const refresh = async (): Promise<JsonObject | undefined> => (live = await api.read('instances', id))

  // Trove refuses to delete an instance in BUILD. Forcing one that is still being built could leave its server behind.
  await pollWithin(context, `${what} to be built`, BUILD_MILLIS, async () => {
    const current = await refresh()
    return current?.status !== 'BUILD' || newFault(current) !== undefined
  })
  const before = live
  if (!before) return
  if (before.status === 'BUILD') {
    await api.post([...path, 'action'], { reset_status: { force_delete: true } }, { idempotent: true })
    // It then has the status of its server, which Nova may still be building.
    await pollWithin(context, `the server of ${what}`, BUILD_MILLIS, async () => (await refresh())?.status !== 'BUILD')
  }

  const replicas = async (): Promise<JsonObject[]> => objectsIn((await refresh())?.replicas)
  await deleteWhenUnused(context, {
    what,
    request: () => api.delete(path),
    inUseStatuses: before.replicas ? [403] : [],
    blockers: async () =>
      (await replicas()).map((replica) => blockedBy(context, { type: 'database_instance', id: idOf(replica) })),
  })
  await pollWithin(context, `${what} to be deleted`, DELETE_MILLIS, async () => {
    const current = await refresh()
    // The last step of a delete changes the time of an old fault, so only another message is a failure.
    return !current || ![undefined, newFault(before)].includes(newFault(current))
  })
  if (live) throw await instanceFailure(context, id, `Trove has not deleted ${what}.`, before)
}
