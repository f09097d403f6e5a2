import { type Blocker, Failure } from '../../engine/model/failure.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import { cinder, holdersOf, listFiltered, type Volume } from '../clients/cinder.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { idOf } from '../common/response.ts'

const REMEDIES = new Map([
  ['server', 'detach the volume'],
  ['attachment', 'detach the volume'],
  ['snapshot', 'delete its snapshots'],
  ['volume_group', 'take the volume out of its group'],
  ['volume_transfer', 'cancel its transfer'],
])

async function transfersOf(context: ResourceContext<Cloud>, volume: Volume): Promise<Blocker[]> {
  if (volume.status !== 'awaiting-transfer') return []
  const transfers = await cinder(context).list(['os-volume-transfer'], 'transfers')
  return transfers
    .filter((each) => each['volume_id'] === volume.id)
    .map((each) => ({ type: 'volume_transfer', id: idOf(each) }))
}

/** What makes Cinder refuse to delete the volume. `leaving` is true while one of its snapshots is being deleted. */
export async function volumeBlockers(
  context: ResourceContext<Cloud>,
  volume: Volume,
): Promise<{ lasting: Blocker[]; leaving: boolean }> {
  const [holders, transfers, listed] = await Promise.all([
    holdersOf(context, volume),
    transfersOf(context, volume),
    listFiltered(context, 'snapshots', { query: { volume_id: volume.id } }),
  ])
  const snapshots = listed.filter((snapshot) => snapshot['volume_id'] === volume.id)
  const staying = snapshots.filter(({ status }) => status !== 'deleting')
  const group = volume.group_id ?? volume.consistencygroup_id
  return {
    lasting: [
      ...holders,
      ...staying.map((snapshot) => ({ type: 'snapshot', id: idOf(snapshot) })),
      ...(group ? [{ type: 'volume_group', id: group }] : []),
      ...transfers,
    ],
    leaving: staying.length < snapshots.length,
  }
}

export function volumeInUseFailure(volume: Volume, blockedBy: readonly Blocker[]): Failure {
  const names = blockedBy.map(({ type, id }) => `${type} ${id}`).join(', ')
  const remedies = [...new Set(blockedBy.map(({ type }) => REMEDIES.get(type)))].join(' and ')
  const hint = `The delete goes on by itself once you ${remedies}.`
  return new Failure('InUse', `Volume ${volume.id} is in use by ${names}`, { blockedBy, hint })
}
