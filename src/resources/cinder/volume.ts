import { z } from 'zod'
import { poll } from '../../engine/resource/poll.ts'
import { dumps } from '../../hot/value/json.ts'
import { type JsonObject, toPlain } from '../../hot/value/plain.ts'
import { str } from '../../hot/value/python.ts'
import type { Dict, Term } from '../../hot/value/value.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import { objectType } from '../common/define.ts'
import { fitsBesideMarker, markText, unmarked } from '../common/marker.ts'
import { requireMicroversion } from '../clients/nova.ts'
import { serialise } from '../common/metadata.ts'
import { dictFrom } from '../common/shown.ts'
import { waitForAvailableBackup, removeBackups, takeBackup } from './backups.ts'
import {
  busyCheck,
  isBroken,
  readVolume,
  waitForIdleVolume,
  cinder,
  type Volume,
  volumeFailure,
} from '../clients/cinder.ts'
import { volumeBlockers, volumeInUseFailure } from './volume-blockers.ts'
import { findVolumes, hasSourceVolume, markVolume, volumeMarkers } from './volume-markers.ts'
import {
  classifyVolume,
  validateVolume,
  volumeAttributes,
  type VolumeContext,
  volumeProperties,
} from './volume-schema.ts'
import {
  grow,
  checkVolume,
  resetMetadata,
  restoreSnapshot,
  setReadOnly,
  updateVolume,
  volumeName,
} from './volume-update.ts'

const RENAMED_FIELDS = new Map([
  ['display_name', 'name'],
  ['display_description', 'description'],
  ['metadata_values', 'metadata'],
  ['attachments_list', 'attachments'],
])

async function source(context: VolumeContext): Promise<JsonObject> {
  const { backup_id: backup, size, image, snapshot_id: snapshot, source_volid: original } = context.properties
  if (!backup)
    return {
      size,
      imageRef: image || undefined,
      snapshot_id: snapshot || undefined,
      source_volid: original || undefined,
    }
  await requireMicroversion(cinder(context), '3.47', 'backup_id')
  await waitForAvailableBackup(context, backup)
  return { backup_id: backup }
}

async function create(context: VolumeContext): Promise<string> {
  const { properties } = context
  const volume = {
    ...(await source(context)),
    name: volumeName(context),
    description: markText(properties.description, context.marker),
    availability_zone: properties.availability_zone || undefined,
    volume_type: properties.volume_type || undefined,
    metadata: serialise(properties.metadata),
  }
  const hints = properties.scheduler_hints?.size ? toPlain(properties.scheduler_hints) : undefined
  const response = await cinder(context).post(['volumes'], { volume, 'OS-SCH-HNT:scheduler_hints': hints })
  return z.object({ id: z.string() }).parse(response['volume']).id
}

async function completeCreate(context: VolumeContext): Promise<void> {
  const { backup_id: backup, description, read_only: readOnly } = context.properties
  const created = await waitForIdleVolume(context, context.id, 'be created', await cinder(context).lastWriteMillis())
  if (isBroken(created)) throw await volumeFailure(context, created, 'be created')
  if (backup) {
    await resetMetadata(context, created)
    await grow(context, created)
  }
  if (hasSourceVolume(created) || !fitsBesideMarker(description, context.marker))
    await markVolume(context, await waitForIdleVolume(context, context.id), context.marker, description ?? '')
  if (readOnly !== undefined) await setReadOnly(context, readOnly)
}

/** False if it must be asked again. */
async function requestDelete(context: VolumeContext, volume: Volume): Promise<boolean> {
  try {
    await cinder(context).delete(['volumes', context.id])
    return true
  } catch (error) {
    if (!hasStatus(error, 400, 409)) throw error
    const now = await readVolume(context, context.id)
    if (now?.status !== volume.status) return false
    const { lasting, leaving } = await volumeBlockers(context, now)
    if (lasting.length > 0) throw volumeInUseFailure(now, lasting)
    if (leaving) return false
    throw error
  }
}

/** The volume is read first, because Cinder drops the record of one that is still being scheduled without any check. */
async function deleteVolume(context: VolumeContext): Promise<void> {
  let requested = false
  const isBusy = busyCheck(context)
  await poll(context, `volume ${context.id} to be deleted`, async () => {
    const volume = await readVolume(context, context.id)
    if (!volume) return true
    if (await isBusy(volume)) return false
    // A backend that finds the volume busy puts it back to available.
    if (requested || volume.status === 'error_deleting') throw await volumeFailure(context, volume, 'be deleted')
    requested = await requestDelete(context, volume)
    return false
  })
}

async function read(context: VolumeContext): Promise<Dict | undefined> {
  const found = await cinder(context).read('volumes', context.id)
  const shown = found && unmarked(found)
  return shown && dictFrom({ ...shown, description: shown['description'] || null })
}

/** Heat gives all but the renamed ones as Python prints them. */
function attribute(_: VolumeContext, name: string, shown: Dict): Term {
  const renamed = RENAMED_FIELDS.get(name)
  const value = shown.get(renamed ?? name) ?? null
  if (renamed) return value
  return name === 'metadata' ? dumps(value) : str(value)
}

export const volume = objectType({
  name: 'OS::Cinder::Volume',
  summary: 'A block device that outlives servers.',
  properties: volumeProperties,
  attributes: volumeAttributes,
  holdsData: true,
  validate: validateVolume,
  classify: classifyVolume,
  create,
  find: findVolumes,
  markers: volumeMarkers,
  completeCreate,
  update: updateVolume,
  delete: deleteVolume,
  read,
  attribute,
  check: checkVolume,
  snapshots: { take: takeBackup, restore: restoreSnapshot, remove: removeBackups },
})
