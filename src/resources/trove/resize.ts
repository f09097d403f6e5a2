import { Failure } from '../../engine/model/failure.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { deadline } from '../clients/deadline.ts'
import type { HookContext } from '../common/hook-context.ts'
import { instanceFailure, requireInstance, trove, waitUntilRunning } from './client.ts'

/**
 * Trove ends a change of flavor as soon as it has asked Nova to confirm it. Until Nova has, it refuses the next resize:
 * its API with a 422 in the first words, or its task manager with a fault in the second.
 */
const UNCONFIRMED = /(status was|must be in state .* not) (VERIFY_|REVERT_)?RESIZE\b/
const CONFIRMATION_MILLIS = 600_000
const PAUSE_MILLIS = 15_000

type IsDone = (live: JsonObject) => boolean

/** After a resize that failed, the instance is ACTIVE again as it was. */
async function resizeOnce(context: HookContext, id: string, request: JsonObject, isDone: IsDone): Promise<void> {
  const before = await waitUntilRunning(context, id, await requireInstance(context, id))
  if (isDone(before)) return
  await trove(context).post(['instances', id, 'action'], { resize: request })
  if (isDone(await waitUntilRunning(context, id, before))) return
  throw await instanceFailure(context, id, `Trove could not resize database instance ${id}.`, before, true)
}

export async function resize(context: HookContext, id: string, request: JsonObject, isDone: IsDone): Promise<void> {
  const isOverdue = deadline(context, CONFIRMATION_MILLIS)
  for (;;) {
    try {
      return await resizeOnce(context, id, request, isDone)
    } catch (error) {
      if (!(error instanceof Failure && UNCONFIRMED.test(error.message)) || isOverdue()) throw error
    }
    context.waitingFor(`Nova to confirm the last resize of database instance ${id}`)
    await context.clock.sleep(PAUSE_MILLIS, context.signal)
  }
}
