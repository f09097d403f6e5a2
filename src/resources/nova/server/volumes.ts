import { Failure } from '../../../engine/model/failure.ts'
import { findAttachment, volumeKey } from '../../clients/attachments.ts'
import { compute } from '../../clients/nova.ts'
import type { ServerContext, ServerProperties } from './schema.ts'

/** From this microversion on, delete_on_termination can be changed. */
export const CHANGEABLE_FATE = '2.85'

interface MappedVolume {
  readonly id: string
  readonly boots: boolean
  readonly device: string | undefined
  readonly deleteOnTermination: boolean | undefined
}

/** The volumes that existed before the server. */
export function mappedVolumes(properties: ServerProperties): MappedVolume[] {
  const legacy = (properties.block_device_mapping ?? []).map((entry) => ({
    entry,
    boots: /^(\/dev\/)?vda$/.test(entry.device_name),
  }))
  const current = (properties.block_device_mapping_v2 ?? []).map((entry) => ({ entry, boots: !entry.boot_index }))
  return [...legacy, ...current].flatMap(({ entry, boots }) => {
    const { volume_id: id, device_name: device, delete_on_termination: deleteOnTermination } = entry
    return id ? [{ id, boots, device, deleteOnTermination }] : []
  })
}

/** The ids of those that Nova deletes with the server. */
export function doomedVolumes(properties: ServerProperties): string[] {
  return mappedVolumes(properties).flatMap(({ id, deleteOnTermination }) => (deleteOnTermination ? [id] : []))
}

async function setFate(context: ServerContext, id: string, deleted: boolean): Promise<void> {
  const body = { volumeAttachment: { volumeId: id, delete_on_termination: deleted } }
  await compute(context).put(['servers', context.id, 'os-volume_attachments', id], body)
}

/** Applies the delete_on_termination that the boot request held back, so that a failed build takes no data with it. */
export async function bindVolumes(context: ServerContext): Promise<void> {
  const doomed = doomedVolumes(context.properties)
  if (doomed.length === 0 || !(await compute(context).supports(CHANGEABLE_FATE))) return
  for (const id of doomed) await setFate(context, id, true)
}

/** Makes sure that deleting the server leaves these volumes. */
export async function spareServer(context: ServerContext, keys: readonly string[]): Promise<void> {
  for (const { id, deleteOnTermination } of mappedVolumes(context.properties)) {
    const held = keys.includes(volumeKey(id)) && (await findAttachment(context, context.id, id))
    if (!held || !(held.delete_on_termination ?? deleteOnTermination)) continue
    if (!(await compute(context).supports(CHANGEABLE_FATE))) {
      throw new Failure('InUse', `Volume ${id} would be deleted with server ${context.id}, and has to stay`, {
        hint: `Changing delete_on_termination takes Nova's microversion ${CHANGEABLE_FATE}. Detach the volume, or use a copy of it.`,
        blockedBy: [{ type: 'server', id: context.id }],
      })
    }
    await setFate(context, id, false)
  }
}
