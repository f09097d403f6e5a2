import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Filter } from '../../openstack/client/list-poller.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { nova } from './nova.ts'

/** Nova ignores a filter that it does not allow, and then lists a server whatever its state. */
const MAX_LIST_ONLY_MILLIS = 60_000

/**
 * Polls with `probe`, but not while Nova lists the server under `busy`. Showing a server costs Nova two calls to Neutron,
 * which is what a build or a delete is waiting for. Listing ids costs none. `wasListed` says that the server has been
 * busy since the last probe.
 */
export async function watchServer<T>(
  context: ResourceContext<Cloud>,
  what: string,
  busy: Filter | undefined,
  probe: (wasListed: boolean) => Promise<T | undefined | false>,
): Promise<T> {
  const { clock, id } = context
  let probedAt = clock.now()
  let wasListed = false
  const api = nova(context)
  const ask = async (): Promise<T | undefined | false> => {
    const listSuffices = busy !== undefined && clock.now() - probedAt < MAX_LIST_ONLY_MILLIS
    if (listSuffices && (await api.isListed('servers', busy, id))) {
      wasListed = true
      return false
    }
    probedAt = clock.now()
    const result = await probe(wasListed)
    wasListed = false
    return result
  }
  return poll(context, `server ${id} to ${what}`, ask, await api.lastWriteMillis(), { cheap: busy !== undefined })
}
