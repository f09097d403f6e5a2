import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Api } from '../cloud/cloud.ts'
import type { CallContext } from '../common/hook-context.ts'
import { textOf } from '../rest/response.ts'

/** A turn that is kept for a create lapses after this long, in case the create never comes. */
const RESERVED_MILLIS = 5000

/** By cloud, project and load balancer: the end of the last turn that has been asked for, by any stack. */
const queues = new Map<string, Promise<unknown>>()
/** By key: how to end the turn that is kept for it. */
const reserved = new Map<string, () => void>()

/** Octavia takes no change to a load balancer in ERROR but its deletion. */
export class BrokenBalancer extends Failure {
  constructor(id: string) {
    super('Rejected', `The status of load balancer ${id} is ERROR, so nothing in it can be changed.`, {
      hint: 'Have an administrator fail it over, or mark it unhealthy to replace it. The reason is in the logs of the cloud.',
    })
  }
}

export function octavia(session: CallContext): Api {
  return session.cloud.api('load-balancer', session)
}

/** A load balancer that is gone counts as idle: the request that follows says so in the cloud's words. */
export async function isIdle(session: CallContext, balancer: string): Promise<boolean> {
  const status = textOf((await octavia(session).read('lbaas/loadbalancers', balancer))?.provisioning_status)
  if (status === 'ERROR' && balancer !== session.id) throw new BrokenBalancer(balancer)
  return !status.startsWith('PENDING_')
}

function waitFor(previous: Promise<unknown> | undefined, signal: AbortSignal): Promise<unknown> {
  signal.throwIfAborted()
  const { promise: aborted, reject } = Promise.withResolvers()
  const stop = (): void => reject(signal.reason)
  signal.addEventListener('abort', stop)
  return Promise.race([previous, aborted]).finally(() => signal.removeEventListener('abort', stop))
}

/** Waits for those ahead, and then for the load balancer. Only the first in line polls. Gives the way to end the turn. */
async function takeTurn(session: CallContext, balancer: string): Promise<() => void> {
  const key = `${session.cloud.authURL} ${session.cloud.projectId} ${balancer}`
  const previous = queues.get(key)
  const { promise: ended, resolve: end } = Promise.withResolvers<void>()
  const last: Promise<unknown> = Promise.all([previous, ended]).then(
    () => queues.get(key) === last && queues.delete(key),
  )
  queues.set(key, last)
  try {
    session.waitingFor(`its turn at load balancer ${balancer}`)
    await waitFor(previous, session.signal)
    await poll(session, `load balancer ${balancer} to finish another change`, () => isIdle(session, balancer))
    return end
  } catch (error) {
    end()
    throw error
  }
}

/** Queues before the intent to create is stored, where a cancel is prompt and leaves nothing in doubt. */
export async function reserveLock(session: CallContext, balancer: string): Promise<void> {
  const end = await takeTurn(session, balancer)
  const lapse = (): void => {
    if (reserved.get(session.key) === end) reserved.delete(session.key)
    end()
  }
  reserved.set(session.key, end)
  session.clock.sleep(RESERVED_MILLIS, session.signal).then(lapse, lapse)
}

/** Octavia takes one change at a time for each load balancer, and answers 409 to the others. */
export async function withLock<T>(session: CallContext, balancer: string, request: () => Promise<T>): Promise<T> {
  const kept = reserved.get(session.key)
  reserved.delete(session.key)
  const end = kept ?? (await takeTurn(session, balancer))
  try {
    for (let tries = 0; ; tries++) {
      try {
        return await request()
      } catch (error) {
        // Someone else was quicker. Only its words tell this 409 from that for a duplicate.
        if (!hasStatus(error, 409) || !/immutable/i.test(error.message) || error.details.uncertain) throw error
      }
      await session.clock.sleep(Math.min(100 * tries, 3000), session.signal)
      await poll(session, `load balancer ${balancer} to finish another change`, () => isIdle(session, balancer))
    }
  } finally {
    end()
  }
}
