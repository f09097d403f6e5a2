import { Failure } from '../../engine/model/failure.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { categoryOfReason } from '../cloud/classify-error.ts'
import type { Api } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'

/** The API passes work on to a host as a message, and does not tell if that is lost. */
export const HOST_MILLIS = 120_000
export const SEE_LOGS = "The operator of the cloud can find the reason in Zun's logs."

export function zun(context: HookContext): Api {
  return context.cloud.api('container', context)
}

export function statusProblem({ uuid, status, status_reason, status_detail }: JsonObject): string {
  const reason = textOf(status_reason) || textOf(status_detail)
  return `The status of container ${textOf(uuid)} is ${textOf(status)}.${reason && ` Zun: ${reason}`}`
}

export function statusFailure(live: JsonObject, hint?: string): Failure {
  const problem = statusProblem(live)
  return new Failure(categoryOfReason(problem), problem, { hint })
}

/** What has been passed on to the container's host. One that failed has a `message`. */
export function listActions(context: HookContext, id: string): Promise<JsonObject[]> {
  return zun(context).list(['containers', id, 'container_actions'], 'containerActions')
}

/** Zun records a container before it checks the volumes, and leaves it in Creating when it then refuses the request. */
export async function isBeingBuilt(context: HookContext, { uuid, status, task_state }: JsonObject): Promise<boolean> {
  if (status !== 'Creating' && status !== 'Created') return false
  if (task_state) return true
  const actions = await listActions(context, textOf(uuid))
  return actions.some(({ action, finish_time }) => action === 'create' && !finish_time)
}
