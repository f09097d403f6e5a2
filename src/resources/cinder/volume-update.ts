import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { Failure } from '../../engine/model/failure.ts'
import type { Change, Health } from '../../engine/resource/resource-type.ts'
import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import { MARKER_KEY, unmarkText } from '../common/marker.ts'
import { healthFrom } from '../common/health.ts'
import {
  type Metadata,
  metadataDifference,
  type MetadataStore,
  serialise,
  updateMetadata,
  withoutKeys,
} from '../common/metadata.ts'
import { readData } from '../common/resource-data.ts'
import { textOf } from '../common/response.ts'
import { isOffloaded, readServer } from '../clients/nova.ts'
import { reattach, whileDetached } from '../clients/attachments.ts'
import { waitForAvailableBackup, findBackups, restoreBackup } from './backups.ts'
import { isBroken, readVolume, waitForIdleVolume, cinder, type Volume, volumeFailure } from '../clients/cinder.ts'
import { markVolume } from './volume-markers.ts'
import { shrinkingMessage, type VolumeContext, type VolumeSchema } from './volume-schema.ts'

/** Cinder strips a name. */
export function volumeName({ properties, physicalName }: VolumeContext): string {
  return properties.name?.trim() || physicalName
}

async function runAction(context: VolumeContext, action: JsonObject, what: string): Promise<Volume> {
  await cinder(context).post(['volumes', context.id, 'action'], action)
  const volume = await waitForIdleVolume(context, context.id, what)
  if (isBroken(volume)) throw await volumeFailure(context, volume, what)
  return volume
}

function readOnlyDiffers(wanted: boolean | undefined, volume: Volume): boolean {
  return wanted !== undefined && wanted !== (volume.metadata['readonly']?.toLowerCase() === 'true')
}

async function typeDiffers(context: VolumeContext, volume: Volume): Promise<boolean> {
  const wanted = context.properties.volume_type
  if (!wanted || wanted === volume.volume_type || wanted === volume.volume_type_id) return false
  // Before 3.63 a volume shows only the name of its type.
  if (volume.volume_type_id || !volume.volume_type) return true
  const type = (await cinder(context).find(['types', wanted]))?.['volume_type']
  return z.object({ name: z.string() }).optional().parse(type)?.name !== volume.volume_type
}

/** These are shown as metadata but stored apart, and a copy would hide the real ones' changes. */
const ADMIN_KEYS = ['readonly', 'attached_mode']
/** Data key: the metadata that the template does not state, from before a restore that is under way. */
const UNSTATED_METADATA = 'unstatedMetadata'

function metadataOf(context: VolumeContext): MetadataStore {
  const [api, path] = [cinder(context), ['volumes', context.id, 'metadata']]
  const unstated = ADMIN_KEYS.filter((key) => !context.properties.metadata.has(key))
  return {
    read: async () => (await waitForIdleVolume(context, context.id)).metadata,
    merge: (metadata) => api.post(path, { metadata }, { idempotent: true }),
    replace: (metadata) => api.put(path, { metadata: withoutKeys(metadata, unstated) }),
  }
}

/** A restore brings the metadata of the backup. This puts the template's in its place, beside the `unstated` keys. */
export async function resetMetadata(context: VolumeContext, restored: Volume, unstated: Metadata = {}): Promise<void> {
  const kept = Object.entries(restored.metadata).filter(([key]) => [...ADMIN_KEYS, 'src_backup_id'].includes(key))
  const metadata = { ...unstated, ...Object.fromEntries(kept), ...serialise(context.properties.metadata) }
  if (!isDeepStrictEqual(metadata, restored.metadata)) await metadataOf(context).replace(metadata)
}

export async function setReadOnly(context: VolumeContext, readonly: boolean): Promise<void> {
  await runAction(context, { 'os-update_readonly_flag': { readonly } }, 'change its access mode')
}

async function retype(context: VolumeContext): Promise<void> {
  const action = { 'os-retype': { new_type: context.properties.volume_type, migration_policy: 'never' } }
  const volume = await runAction(context, action, 'change its type')
  if (await typeDiffers(context, volume)) throw await volumeFailure(context, volume, 'change its type')
}

/** How hosts reach a volume that is a file on a share. */
const FILE_PROTOCOLS = new Set(['nfs', 'glusterfs', 'quobyte', 'smbfs', 'vzstorage'])

/**
 * Cinder accepts the request to grow such a volume in use. The driver then refuses, and leaves a status that only an
 * administrator can reset. The attachment is the one place where a member can see the protocol.
 */
async function isAttachedAsFile(context: VolumeContext, { attachments: [first] }: Volume): Promise<boolean> {
  try {
    const shown = first && (await cinder(context).find(['attachments', first.attachment_id]))
    return FILE_PROTOCOLS.has(textOf(objectIn(objectIn(shown?.['attachment']).connection_info).driver_volume_type))
  } catch (error) {
    if (hasStatus(error, 403)) return false
    throw error
  }
}

/** An attachment to an offloaded server has no connection that would show the protocol, and no guest to disturb. */
async function isOnOffloadedServer(context: VolumeContext, { attachments: [first] }: Volume): Promise<boolean> {
  return first?.server_id ? isOffloaded(await readServer(context, first.server_id)) : false
}

async function growInUse(context: VolumeContext, volume: Volume, size: number): Promise<boolean> {
  if (!(await cinder(context).supports('3.42')) || (await isAttachedAsFile(context, volume))) return false
  if (await isOnOffloadedServer(context, volume)) return false
  try {
    return (await runAction(context, { 'os-extend': { new_size: size } }, 'grow')).size >= size
  } catch (error) {
    if (!hasStatus(error, 400, 403)) throw error
    // Cinder also refuses while an earlier request, whose answer was lost, is growing the volume.
    return (await waitForIdleVolume(context, context.id, 'grow')).size >= size
  }
}

/** A volume stays attached where the cloud allows that; Heat always detaches it. */
export async function grow(context: VolumeContext, volume: Volume): Promise<void> {
  const { size } = context.properties
  if (size === undefined || size <= volume.size) return
  if (volume.status === 'in-use' && (await growInUse(context, volume, size))) return
  await whileDetached(context, async () => {
    const grown = await runAction(context, { 'os-extend': { new_size: size } }, 'grow')
    if (grown.size < size) throw await volumeFailure(context, grown, 'grow')
  })
}

async function overwrite(context: VolumeContext, backup: string, patch: Record<string, string> = {}): Promise<void> {
  await waitForAvailableBackup(context, backup)
  const { metadata } = await waitForIdleVolume(context, context.id)
  const unstated =
    readData(context, UNSTATED_METADATA, z.record(z.string(), z.string())) ??
    withoutKeys(metadata, [...context.properties.metadata.keys(), ...ADMIN_KEYS, MARKER_KEY])
  await context.save({ [UNSTATED_METADATA]: fromPlain(unstated) })
  await whileDetached(context, async () => {
    await restoreBackup(context, backup)
    await resetMetadata(context, await waitForIdleVolume(context, context.id), unstated)
    await markVolume(context, await waitForIdleVolume(context, context.id), context.marker)
    await context.save({ ...patch, [UNSTATED_METADATA]: undefined })
  })
}

export async function restoreSnapshot(context: VolumeContext, token: string): Promise<void> {
  const [backup] = await findBackups(context, token)
  if (!backup) throw new Failure('Rejected', `The snapshot's backup of volume ${context.id} no longer exists`)
  await overwrite(context, backup.id)
}

/** What can be undone goes first. */
export async function updateVolume(
  context: VolumeContext,
  { before, after, changed }: Change<VolumeSchema>,
): Promise<void> {
  const volume = await waitForIdleVolume(context, context.id)
  if (isBroken(volume)) throw await volumeFailure(context, volume, 'update')
  if (after.size !== undefined && after.size !== before.size && after.size < volume.size) {
    throw new Failure('Template', shrinkingMessage(volume.size, after.size), { property: 'size' })
  }
  if (changed.has('name')) await cinder(context).put(['volumes', context.id], { volume: { name: volumeName(context) } })
  if (changed.has('metadata')) await updateMetadata(context, metadataOf(context), before.metadata, after.metadata)
  if (changed.has('description')) await markVolume(context, volume, context.marker, after.description ?? '')
  if (changed.has('volume_type') && (await typeDiffers(context, volume))) {
    // Cinder retypes a volume that is in use, but not one that is reserved for a shelved server.
    await (volume.status === 'reserved' ? whileDetached(context, () => retype(context)) : retype(context))
  }
  const readOnly = after.read_only ?? false
  if (changed.has('read_only') && readOnlyDiffers(readOnly, volume))
    await whileDetached(context, () => setReadOnly(context, readOnly))
  // A backup needs a volume of at least its own size.
  if (changed.has('size')) await grow(context, await waitForIdleVolume(context, context.id))
  const restored = readData(context, 'restored', z.string()) ?? before.backup_id
  if (changed.has('backup_id') && after.backup_id && after.backup_id !== restored) {
    await overwrite(context, after.backup_id, { restored: after.backup_id })
  }
  await reattach(context)
}

/** The data is sound, but no server can attach the volume until a person acts. */
const UNUSABLE = new Set(['maintenance', 'awaiting-transfer'])

export async function checkVolume(context: VolumeContext): Promise<Health> {
  const volume = await readVolume(context, context.id)
  if (!volume || volume.status === 'deleting') return { kind: 'missing' }
  if (isBroken(volume)) return { kind: 'unhealthy', reason: `The volume's status is ${volume.status}` }
  const {
    name,
    description = '',
    size = volume.size,
    metadata,
    read_only: readOnly,
    backup_id: backup,
  } = context.properties
  const shownDescription = unmarkText(volume.description ?? '').trim()
  const differences = {
    name: (Boolean(name) || !context.foreign) &&
      volume.name !== volumeName(context) && { wanted: volumeName(context), actual: volume.name },
    description: shownDescription !== description.trim() && { wanted: description, actual: shownDescription },
    // A volume made from a backup is never smaller than the backup.
    size: (backup ? volume.size < size : volume.size !== size) && { actual: volume.size },
    metadata: metadataDifference(metadata, volume.metadata),
    volume_type: (await typeDiffers(context, volume)) && { actual: volume.volume_type },
    read_only: readOnlyDiffers(readOnly, volume) && { actual: !readOnly },
  }
  return healthFrom(differences, UNUSABLE.has(volume.status) ? `The volume's status is ${volume.status}` : undefined)
}
