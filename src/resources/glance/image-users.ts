import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import { cinder } from '../clients/cinder.ts'
import { nova } from '../clients/nova.ts'
import type { HookContext } from '../common/hook-context.ts'
import type { DeleteBlocker } from '../rest/delete.ts'
import { listedBlockers } from '../rest/listed-blockers.ts'

/** On Ceph, the disks of servers and volumes are clones of the image, and Glance refuses to delete it while they exist. */
export async function imageUsers(context: HookContext): Promise<DeleteBlocker[]> {
  const servers = nova(context).list(['servers'], 'servers', { query: { image: context.id } })
  const volumes = cinder(context).list(['volumes', 'detail'], 'volumes')
  const isClone = (volume: JsonObject): boolean => objectIn(volume.volume_image_metadata).image_id === context.id
  const found = await Promise.all([
    listedBlockers(context, 'server', servers),
    listedBlockers(
      context,
      'volume',
      volumes.then((all) => all.filter(isClone)),
    ),
  ])
  return found.flat()
}
