import { poll } from '../../engine/resource/poll.ts'
import type { Schema } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import type { HookContext } from '../common/hook-context.ts'
import { pollWithin } from '../common/limited-poll.ts'
import { textOf } from '../common/response.ts'
import type { SeparateProperty } from '../rest/declaration.ts'
import { CONDUCTOR_MILLIS, isInProgress, magnum, notStartedFailure, statusFailure } from './client.ts'

type Role = 'worker' | 'master'

/** A cluster's own `node_count` also counts the groups that users add. */
async function defaultGroup(context: HookContext, role: Role): Promise<JsonObject> {
  const groups = await magnum(context).list(['clusters', context.id, 'nodegroups'], 'nodegroups')
  return groups.find((group) => group.is_default === true && group.role === role) ?? {}
}

/** A group keeps the count of a resize that failed. */
function hasSize(group: JsonObject, count: number): boolean {
  return group.node_count === count && group.status !== 'UPDATE_FAILED'
}

/** Unlike a PATCH, the resize action is also taken after an update that failed. */
async function resize(context: HookContext, role: Role, count: number): Promise<void> {
  const [api, path] = [magnum(context), ['clusters', context.id]]
  const waitUntilIdle = (): Promise<JsonObject> =>
    poll(context, `cluster ${context.id} to be updated`, async () => {
      const live = await api.get(path)
      return !isInProgress(live) && live
    })
  const before = await waitUntilIdle()
  const group = await defaultGroup(context, role)
  if (hasSize(group, count)) return
  await api.post([...path, 'actions', 'resize'], { node_count: count, nodegroup: group.uuid }, { idempotent: true })
  const work = `resize cluster ${context.id}`
  const started = await pollWithin(context, `Magnum to ${work}`, CONDUCTOR_MILLIS, async () => {
    const [current, live] = [await defaultGroup(context, role), await api.get(path)]
    if (isInProgress(live) || (hasSize(current, count) && !isInProgress(current))) return true
    return live.status === 'UPDATE_FAILED' && live.updated_at !== before.updated_at
  })
  if (!started) throw notStartedFailure(work)
  const after = await waitUntilIdle()
  if (!textOf(after.status).endsWith('_COMPLETE') || after.status === 'ROLLBACK_COMPLETE')
    throw statusFailure(context, after)
}

/** The property that is the size of a default node group. */
export function groupSize(property: string, role: Role): SeparateProperty<Schema> {
  return {
    sentOnCreate: true,
    apply: (context) => resize(context, role, Number(context.properties[property])),
    isApplied: async (context) => hasSize(await defaultGroup(context, role), Number(context.properties[property])),
    async actual(context) {
      const { node_count, status } = await defaultGroup(context, role)
      return status === 'UPDATE_FAILED' ? status : node_count
    },
  }
}
