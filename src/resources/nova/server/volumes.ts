import {
  clearDeleteOnTermination,
  findAttachment,
  MUTABLE_DELETE_ON_TERMINATION,
  setDeleteOnTermination,
  volumeKey,
} from '../../clients/attachments.ts'
import { nova } from '../../clients/nova.ts'
import type { ServerContext, ServerProperties } from './schema.ts'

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
export function volumesDeletedWithServer(properties: ServerProperties): string[] {
  return mappedVolumes(properties).flatMap(({ id, deleteOnTermination }) => (deleteOnTermination ? [id] : []))
}

/** Applies the delete_on_termination that the boot request held back, so that a failed build takes no data with it. */
export async function applyDeleteOnTermination(context: ServerContext): Promise<void> {
  const volumes = volumesDeletedWithServer(context.properties)
  if (volumes.length === 0 || !(await nova(context).supports(MUTABLE_DELETE_ON_TERMINATION))) return
  for (const id of volumes) await setDeleteOnTermination(context, context.id, id, true)
}

/** Makes sure that deleting the server leaves these volumes. */
export async function preserveVolumes(context: ServerContext, keys: readonly string[]): Promise<void> {
  for (const { id, deleteOnTermination } of mappedVolumes(context.properties)) {
    const attachment = keys.includes(volumeKey(id)) && (await findAttachment(context, context.id, id))
    if (attachment && (attachment.delete_on_termination ?? deleteOnTermination))
      await clearDeleteOnTermination(context, context.id, id)
  }
}
