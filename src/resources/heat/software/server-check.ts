import { Failure } from '../../../engine/model/failure.ts'
import type { ResourceContext } from '../../../engine/resource/context.ts'
import { readServer } from '../../clients/nova.ts'
import type { Cloud } from '../../cloud/cloud.ts'

const CHECK_MILLIS = 60_000
/** A guest may be off for a moment, as when a script or a person restarts it. */
const STOPPED_MILLIS = 300_000
const NOT_RUNNING = new Set([
  'SHUTOFF',
  'PAUSED',
  'SUSPENDED',
  'SHELVED',
  'SHELVED_OFFLOADED',
  'SOFT_DELETED',
  'RESCUE',
  'ERROR',
])

/**
 * For each turn of one wait for a guest. It reads the server now and then, and throws if no answer can come. With
 * `mayBeGone`, a deleted server is left for the caller to notice.
 */
export function serverCheck(context: ResourceContext<Cloud>, id: string, mayBeGone: boolean): () => Promise<void> {
  const { clock } = context
  let [checkedAt, lastRunning] = [clock.now(), clock.now()]
  return async () => {
    const peer = context.peer(id)
    if (peer?.type !== 'OS::Nova::Server' || clock.now() - checkedAt < CHECK_MILLIS) return
    checkedAt = clock.now()
    // An outage of Nova says nothing about the guest.
    const status = await readServer(context, id).then(
      (server) => server?.status ?? 'DELETED',
      (error: unknown) => {
        if (!(error instanceof Failure)) throw error
        return 'UNKNOWN'
      },
    )
    if (status === 'DELETED' && !mayBeGone) {
      throw new Failure('Rejected', `server ${id} no longer exists, so it cannot run the deployment`, {
        hint: `Mark ${peer.path} unhealthy to get a new server.`,
      })
    }
    if (!NOT_RUNNING.has(status)) lastRunning = checkedAt
    if (checkedAt - lastRunning < STOPPED_MILLIS) return
    throw new Failure('Rejected', `server ${id} is ${status}, so it cannot run the deployment`, {
      hint: `Get ${peer.path} running again, and set the retry annotation.`,
    })
  }
}
