import { isDeepStrictEqual } from 'node:util'
import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn, textIn } from '../../openstack/http/fields.ts'
import { categoryOfReason } from '../cloud/classify-error.ts'
import type { Api } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { awaitReason } from '../common/late-reason.ts'
import { idOf, textOf } from '../common/response.ts'

/** An instance's statuses. */
export const BUSY = ['NEW', 'BUILD', 'REBOOT', 'RESIZE', 'BACKUP', 'UPGRADE', 'PROMOTE', 'EJECT', 'DETACH']
export const FAILED = ['ERROR', 'FAILED']
export const RUNNING = ['ACTIVE', 'HEALTHY', 'RESTART_REQUIRED']

/** Trove's own limit for a build is 15 minutes by default. One that takes twice that will not end. */
export const BUILD_MILLIS = 1_800_000
/** Trove leaves an object that it fails to delete as it is. */
export const DELETE_MILLIS = 900_000

export function trove(context: HookContext): Api {
  return context.cloud.api('database', context)
}

export async function requireInstance(context: HookContext, id: string): Promise<JsonObject> {
  return objectIn((await trove(context).get(['instances', id])).instance)
}

/** An instance keeps its last fault for good, so only one that `before` did not have is about the work in hand. */
export function newFault({ fault }: JsonObject, before: JsonObject = {}): string | undefined {
  return isDeepStrictEqual(fault, before.fault) ? undefined : textIn(objectIn(fault).message)
}

/** `problem`, with the instance's fault, which Trove records a moment after it has changed the status. */
export async function instanceFailure(
  context: HookContext,
  id: string,
  problem: string,
  before?: JsonObject,
  isFaultExpected = false,
): Promise<Failure> {
  const fault = await awaitReason(
    context,
    async () => newFault((await trove(context).read('instances', id)) ?? {}, before),
    isFaultExpected,
  )
  if (fault === undefined)
    return new Failure('Rejected', problem, {
      hint: 'Trove gives no reason; the operator of the cloud can find it in the logs.',
    })
  return new Failure(categoryOfReason(fault), `${problem} Trove: ${fault.replaceAll(/\s+/g, ' ')}`)
}

export function statusProblem(live: JsonObject): string {
  return `The status of database instance ${idOf(live)} is ${textOf(live.status)}.`
}

/** Some failures leave an instance in BUILD or RESIZE for good, and show only as a fault. */
export async function waitUntilRunning(context: HookContext, id: string, before?: JsonObject): Promise<JsonObject> {
  const live = await poll(context, `database instance ${id} to be ready`, async () => {
    const current = await requireInstance(context, id)
    return (!BUSY.includes(textOf(current.status)) || newFault(current, before) !== undefined) && current
  })
  if (RUNNING.includes(textOf(live.status))) return live
  throw await instanceFailure(context, id, statusProblem(live), BUSY.includes(textOf(live.status)) ? before : undefined)
}
