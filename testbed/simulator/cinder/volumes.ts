import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { findImage } from '../glance.ts'
import {
  accepted,
  type Actor,
  type ApiCall,
  ok,
  parse,
  refuse,
  requireAdmin,
  type Routes,
  runAction,
} from '../service.ts'
import { listRoutes } from './listing.ts'
import { failToSchedule } from './messages.ts'
import { type Copy, type Stored, type Volume } from '../tables/cinder.ts'
import { discard, occupy, requireStatus, requireStored, requireVolume } from './rows.ts'
import { DEFAULT_TYPE, isMultiattach, isOnNfs, requireType } from './volume-types.ts'

/** In GiB. No backend has room for more. */
const LARGEST_VOLUME = 1_000_000

const metadataShape = z.record(z.string().min(1).max(255), z.string().max(255))
export const labels = z.object({
  name: z.string().trim().max(255).nullish(),
  description: z.string().trim().max(255).nullish(),
  metadata: metadataShape.optional(),
})
const creatable = labels.extend({
  size: z.coerce.number().int().min(1).optional(),
  availability_zone: z.string().nullish(),
  volume_type: z.string().nullish(),
  imageRef: z.string().nullish(),
  snapshot_id: z.string().nullish(),
  source_volid: z.string().nullish(),
  backup_id: z.string().nullish(),
})
type VolumeRequest = z.infer<typeof creatable>

export function newStored({ who }: Actor, given: z.infer<typeof labels>, size: number): Stored {
  const { name = null, description = null, metadata = {} } = given
  const created_at = new Date().toISOString().replace('Z', '000')
  return {
    id: randomUUID(),
    project_id: who.projectId,
    created_at,
    name,
    description,
    metadata,
    size,
    status: 'available',
  }
}

function sourceOf(actor: Actor, given: VolumeRequest): (Stored & { imageId: string | undefined }) | undefined {
  const { snapshots, backups } = actor.simulation.cinder
  if (given.source_volid) return requireVolume(actor, given.source_volid)
  if (given.snapshot_id) return requireStored(actor, snapshots, 'Snapshot', given.snapshot_id)
  return given.backup_id ? requireStored(actor, backups, 'Backup', given.backup_id) : undefined
}

export function createVolume(actor: ApiCall, given: VolumeRequest): Volume {
  const { simulation, who } = actor
  const { availability_zone: zone, snapshot_id = null, source_volid = null, imageRef } = given
  if (zone && zone !== 'nova') refuse(400, `Availability zone '${zone}' is invalid.`)
  const type = requireType(actor, given.volume_type ?? DEFAULT_TYPE)
  if (imageRef && !findImage(actor, imageRef))
    refuse(400, 'Invalid image identifier or unable to access requested image.')
  const source = sourceOf(actor, given)
  if (source) requireStatus(source, 'Source', 'available', 'in-use')
  const size = given.size ?? source?.size ?? refuse(400, "Invalid input received: 'size' is a required property")
  if (source && size < source.size) {
    refuse(400, `Invalid input received: Volume size '${size}'GB cannot be smaller than its source's ${source.size}GB.`)
  }
  const limit = simulation.quota(who.projectId, 'volumes')
  if (simulation.cinder.volumes.count('project_id', who.projectId) >= limit) {
    refuse(413, `VolumeLimitExceeded: Maximum number of volumes allowed (${limit}) exceeded for quota 'volumes'.`)
  }
  const imageId = imageRef ?? source?.imageId
  const origin = { snapshot_id, source_volid, imageId, bootable: imageId !== undefined }
  const volume = simulation.cinder.volumes.add({
    ...newStored(actor, given, size),
    ...origin,
    type,
    user_id: who.userId,
    attachments: [],
  })
  const backup = simulation.cinder.backups.get(given.backup_id ?? '')
  occupy(actor, volume, 'creating', () => {
    if (size > LARGEST_VOLUME) failToSchedule(actor, volume)
    else if (backup) restoreMetadata(volume, backup)
  })
  return volume
}

/** A backup that has metadata replaces the volume's. A volume that was made for the restore also gets the labels. */
export function restoreMetadata(volume: Volume, backup: Copy): void {
  const restored = Object.keys(backup.metadata).length > 0 ? backup.metadata : volume.metadata
  const source = backup.volume_id !== volume.id || 'src_backup_id' in restored
  volume.metadata = { ...restored, ...(source && { src_backup_id: backup.id }) }
  if (backup.labels.name && (!volume.name || volume.name.startsWith('restore_backup_')))
    Object.assign(volume, backup.labels)
}

function show(
  { minor }: ApiCall,
  { imageId, readOnly, type, project_id: _, reservations: __, ...volume }: Volume,
): object {
  return {
    ...volume,
    updated_at: volume.created_at,
    availability_zone: 'nova',
    volume_type: type.name,
    volume_type_id: minor >= 63 ? type.id : undefined,
    bootable: `${volume.bootable}`,
    encrypted: false,
    multiattach: isMultiattach(type),
    metadata: { ...(readOnly !== undefined && { readonly: readOnly ? 'True' : 'False' }), ...volume.metadata },
    attachments: volume.attachments.map((each) => ({ id: volume.id, volume_id: volume.id, host_name: null, ...each })),
    volume_image_metadata: imageId && { image_id: imageId },
  }
}

const ACTIONS: Record<string, (call: ApiCall, volume: Volume, argument: unknown) => void> = {
  'os-extend'(call, volume, argument) {
    const { new_size: size } = parse(z.object({ new_size: z.int() }), argument)
    requireStatus(volume, 'Volume', 'available', ...(call.minor >= 42 ? ['in-use'] : []))
    if (size <= volume.size) {
      const sizes = `(current: ${volume.size}, extended: ${size})`
      refuse(400, `Invalid input received: New size for extend must be greater than current size. ${sizes}.`)
    }
    const refusedByDriver = isOnNfs(volume.type) && volume.attachments.length > 0
    occupy(call, volume, 'extending', () =>
      Object.assign(volume, refusedByDriver ? { status: 'error_extending' } : { size }),
    )
  },
  'os-update_readonly_flag'(_, volume, argument) {
    requireStatus(volume, 'Volume', 'available')
    volume.readOnly = parse(z.object({ readonly: z.boolean() }), argument).readonly
  },
  'os-set_bootable'(_, volume, argument) {
    volume.bootable = parse(z.object({ bootable: z.boolean() }), argument).bootable
  },
  'os-retype'(call, volume, argument) {
    const type = requireType(call, parse(z.object({ new_type: z.string() }), argument).new_type)
    if (type === volume.type)
      refuse(400, 'Invalid input received: New volume type must be different from the current one.')
    requireStatus(
      volume,
      'Volume',
      'available',
      ...(isMultiattach(type) === isMultiattach(volume.type) ? ['in-use'] : []),
    )
    occupy(call, volume, 'retyping', () => (volume.type = type))
  },
  'os-reset_status'(call, volume, argument) {
    requireAdmin(call, 'volume_extension:volume_admin_actions:reset_status')
    volume.status = parse(z.object({ status: z.string() }), argument).status
  },
}

function remove(call: ApiCall, volume: Volume): void {
  const { volumes, snapshots } = call.simulation.cinder
  const idle = ['available', 'error', 'error_restoring', 'error_extending'].includes(volume.status)
  if (!idle || volume.attachments.length > 0 || snapshots.count('volume_id', volume.id) > 0) {
    const statuses = 'available or error or error_restoring or error_extending or error_managing'
    const rest = 'must not be migrating, attached, belong to a group, have snapshots, awaiting a transfer'
    refuse(400, `Invalid volume: Volume status must be ${statuses} and ${rest}.`)
  }
  discard(call, volumes, volume)
}

export const volumeRoutes: Routes = {
  ...listRoutes<Volume>(
    'volumes',
    ({ simulation, who }) => simulation.cinder.volumes.where('project_id', who.projectId),
    ['name', 'status'],
    show,
  ),
  'POST volumes'(call) {
    const { volume } = parse(z.object({ volume: creatable }), call.body)
    if (volume.backup_id && call.minor < 47) refuse(400, "Additional properties are not allowed ('backup_id')")
    return accepted({ volume: show(call, createVolume(call, volume)) })
  },
  'GET volumes/:': (call, id) => ok({ volume: show(call, requireVolume(call, id)) }),
  'PUT volumes/:'(call, id) {
    const { volume } = parse(z.object({ volume: labels }), call.body)
    return ok({ volume: show(call, Object.assign(requireVolume(call, id), volume)) })
  },
  'PUT volumes/:/metadata'(call, id) {
    const given = parse(z.object({ metadata: metadataShape }), call.body)
    Object.assign(requireVolume(call, id), given)
    return ok(given)
  },
  'POST volumes/:/metadata'(call, id) {
    const volume = requireVolume(call, id)
    volume.metadata = { ...volume.metadata, ...parse(z.object({ metadata: metadataShape }), call.body).metadata }
    return ok({ metadata: volume.metadata })
  },
  'DELETE volumes/:/metadata/:'(call, id, key) {
    const volume = requireVolume(call, id)
    const { [key]: removed, ...rest } = volume.metadata
    if (removed === undefined) refuse(404, `Volume ${id} has no metadata with key ${key}.`)
    volume.metadata = rest
    return ok({})
  },
  'GET attachments'({ simulation, who, url }) {
    const wanted = url.searchParams.get('volume_id')
    const volumes = simulation.cinder.volumes
      .where('project_id', who.projectId)
      .filter(({ id }) => id === (wanted ?? id))
    const attachments = volumes.flatMap(({ id: volume_id, attachments: attached, reservations: reserved = [] }) =>
      Object.entries({ attached, reserved }).flatMap(([status, all]) =>
        all.map(({ attachment_id: id, server_id: instance }) => ({ id, status, instance, volume_id })),
      ),
    )
    return ok({ attachments })
  },
  'GET attachments/:'({ simulation, who }, id) {
    const own = simulation.cinder.volumes.where('project_id', who.projectId)
    const volume = own.find(({ attachments }) => attachments.some((each) => each.attachment_id === id))
    if (!volume) refuse(404, `Volume attachment could not be found with filter: attachment_id = ${id}.`)
    const connection_info = { driver_volume_type: isOnNfs(volume.type) ? 'nfs' : 'iscsi' }
    return ok({ attachment: { id, volume_id: volume.id, connection_info } })
  },
  'POST volumes/:/action': (call, id) => runAction(ACTIONS, call, requireVolume(call, id)),
  'DELETE volumes/:'(call, id) {
    remove(call, requireVolume(call, id))
    return accepted()
  },
}
