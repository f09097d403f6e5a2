import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Api } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import { KeyedLock } from '../common/keyed-lock.ts'

/** A lock that is reserved for a create is released after this long, in case the create never comes. */
const RESERVED_MILLIS = 5000

/** How long an idle load balancer may disagree with its parts before that counts as lasting. */
export const STUCK_MILLIS = 120_000
export const STUCK_HINT = 'Octavia has lost a change, so ask an administrator to fail the load balancer over.'

/** By cloud, project and load balancer, for all the stacks on this thread. */
const locks = new KeyedLock()

/** By resource key: the function that releases the lock which is reserved for its create. */
const reserved = new Map<string, () => void>()

/** Octavia takes no change to a load balancer in ERROR but its deletion. */
export class BalancerInError extends Failure {
  constructor(id: string) {
    super('Rejected', `The status of load balancer ${id} is ERROR, so nothing in it can be changed.`, {
      hint: 'Have an administrator fail it over, or mark it unhealthy to replace it. The reason is in the logs of the cloud.',
    })
  }
}

export function octavia(context: HookContext): Api {
  return context.cloud.api('load-balancer', context)
}

async function statusOf(context: HookContext, balancer: string): Promise<string> {
  return textOf((await octavia(context).read('lbaas/loadbalancers', balancer))?.provisioning_status)
}

/** A load balancer that is gone counts as idle: the request that follows says so in the cloud's words. */
export async function isIdle(context: HookContext, balancer: string): Promise<boolean> {
  const status = await statusOf(context, balancer)
  if (status === 'ERROR' && balancer !== context.id) throw new BalancerInError(balancer)
  return !status.startsWith('PENDING_')
}

/** Waits for the lock and then for the load balancer, so that only the lock's holder polls. Returns the release function. */
async function acquireLock(context: HookContext, balancer: string): Promise<() => void> {
  context.waitingFor(`its turn at load balancer ${balancer}`)
  const release = await locks.acquire(`${context.cloud.authURL} ${context.cloud.projectId} ${balancer}`, context.signal)
  try {
    await poll(context, `load balancer ${balancer} to finish another change`, () => isIdle(context, balancer))
    return release
  } catch (error) {
    release()
    throw error
  }
}

/** Takes the lock before the intent to create is stored, so that a cancel during the wait leaves no request to search for. */
export async function reserveLock(context: HookContext, balancer: string): Promise<void> {
  const release = await acquireLock(context, balancer)
  const expire = (): void => {
    if (reserved.get(context.key) === release) reserved.delete(context.key)
    release()
  }
  reserved.set(context.key, release)
  context.clock.sleep(RESERVED_MILLIS, context.signal).then(expire, expire)
}

/** Octavia takes one change at a time for each load balancer, and answers 409 to the others. */
export async function withLock<T>(context: HookContext, balancer: string, request: () => Promise<T>): Promise<T> {
  const kept = reserved.get(context.key)
  reserved.delete(context.key)
  const release = kept ?? (await acquireLock(context, balancer))
  try {
    let lastBusy = context.clock.now()
    for (let tries = 0, wasInError = false; ; tries++) {
      try {
        return await request()
      } catch (error) {
        // Another client changed the load balancer first. Only the message tells this 409 from one for a duplicate.
        if (!hasStatus(error, 409) || !/immutable/i.test(error.message) || error.details.uncertain) throw error
        const status = await statusOf(context, balancer)
        // One that went to ERROR after the refusal can still be deleted.
        if (status === 'ERROR' && wasInError) throw new BalancerInError(balancer)
        wasInError = status === 'ERROR'
        if (status.startsWith('PENDING_')) lastBusy = Infinity
        if (context.clock.now() - lastBusy >= STUCK_MILLIS) {
          const message = `Load balancer ${balancer} is idle, and still takes no change. ${error.message}`
          throw new Failure('Rejected', message, { requestId: error.details.requestId, hint: STUCK_HINT })
        }
      }
      await context.clock.sleep(Math.min(100 * tries, 3000), context.signal)
      await poll(context, `load balancer ${balancer} to finish another change`, () => isIdle(context, balancer))
      lastBusy = Math.min(lastBusy, context.clock.now())
    }
  } finally {
    release()
  }
}
