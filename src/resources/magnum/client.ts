import { Failure } from '../../engine/model/failure.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import { categoryOfReason } from '../cloud/classify-error.ts'
import type { Api } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'

/** The API answers before the conductor has seen a request, and does not tell if the conductor drops it. */
export const CONDUCTOR_MILLIS = 120_000

export function magnum(context: HookContext): Api {
  return context.cloud.api('container-infra', context)
}

export function readCluster(context: HookContext): Promise<JsonObject | undefined> {
  return magnum(context).read('clusters', context.id)
}

export function isInProgress({ status }: JsonObject): boolean {
  return textOf(status).endsWith('_IN_PROGRESS')
}

/** The cluster's own reason is often general, and its node groups' `faults` have the cause. */
export function reasonOf({ status_reason, faults }: JsonObject): string | undefined {
  const own = textOf(status_reason)
  const causes = Object.entries(objectIn(faults))
    .filter(([, fault]) => !own.includes(textOf(fault)))
    .map(([group, fault]) => `${group}: ${textOf(fault)}`)
  if (own.includes('trustee or trust'))
    causes.push('Magnum needs a trust, which Keystone does not let an application credential make.')
  const reason = [own, ...causes].join(' ').trim()
  return reason ? `Magnum: ${reason}` : undefined
}

export function statusFailure(context: HookContext, live: JsonObject): Failure {
  const reason = reasonOf(live) ?? 'Magnum gives no reason.'
  return new Failure(
    categoryOfReason(reason),
    `The status of cluster ${context.id} is ${textOf(live.status)}. ${reason}`,
  )
}

export function notStartedFailure(work: string): Failure {
  return new Failure('Rejected', `Magnum accepted the request to ${work}, but has not started on it.`, {
    hint: "The operator of the cloud can find the reason in the log of Magnum's conductor.",
  })
}
