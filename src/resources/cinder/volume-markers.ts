import { z } from 'zod'
import { parseMarker } from '../../engine/model/marker.ts'
import type { MarkedObject, Markers } from '../../engine/resource/resource-type.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import { fitsBesideMarker, hasKey, MARKER_KEY, markerIn, markText, unmarkText } from '../common/marker.ts'
import { listFiltered, readVolume, cinder, type Volume, volumeShape } from '../clients/cinder.ts'
import type { VolumeContext, VolumeSchema } from './volume-schema.ts'

/** Data key: the volume's description was empty, and not null, before it was marked. */
const EMPTY_DESCRIPTION = 'emptyDescription'

/**
 * A backup that is restored into a new volume brings the description and the metadata along. So a volume with another's
 * contents is only marked if this part of its own id stands beside the marker.
 */
function shortId({ id }: Volume): string {
  return id.slice(0, 8)
}

/** Cinder sets this key when it restores the backup of another volume. */
function sourceBackup(volume: Volume): string | undefined {
  return volume.metadata['src_backup_id']
}

export function hasSourceVolume(volume: Volume): boolean {
  return Boolean(sourceBackup(volume) || volume.source_volid || volume.snapshot_id)
}

function markerOf(volume: Volume): string | undefined {
  const inherited = hasSourceVolume(volume) && !volume.description?.includes(markText('', shortId(volume)))
  const [marker, id] = volume.metadata[MARKER_KEY]?.split(' ') ?? []
  return (inherited ? undefined : markerIn(volume.description)) ?? (id === shortId(volume) ? marker : undefined)
}

/** Undefined if there is no room. */
function markedDescription(volume: Volume, text: string, marker: string): string | undefined {
  const before = hasSourceVolume(volume) ? markText(text, shortId(volume)) : text
  return fitsBesideMarker(before, marker) ? markText(before, marker) : undefined
}

/**
 * Gives the volume this marker, or none, and this description. The marker is in the description, because restoring a
 * backup replaces all metadata. It is in the metadata only if the description leaves no room.
 */
export async function markVolume(
  context: VolumeContext,
  volume: Volume,
  marker: string | undefined,
  text = unmarkText(volume.description ?? ''),
): Promise<void> {
  const api = cinder(context)
  const path = ['volumes', volume.id]
  const marked = marker && markedDescription(volume, text, marker)
  const inMetadata = marker && !marked ? `${marker} ${shortId(volume)}` : undefined
  if (inMetadata && inMetadata !== volume.metadata[MARKER_KEY])
    await api.post([...path, 'metadata'], { metadata: { [MARKER_KEY]: inMetadata } }, { idempotent: true })
  const description = marked ?? (text || (context.data.has(EMPTY_DESCRIPTION) ? '' : null))
  if (description !== volume.description) await api.put(path, { volume: { description } })
  if (!inMetadata && MARKER_KEY in volume.metadata) await api.delete([...path, 'metadata', MARKER_KEY])
}

async function write(context: VolumeContext, marker: string | undefined): Promise<void> {
  const volume = await readVolume(context, context.id)
  if (!volume || volume.status === 'deleting' || markerOf(volume) === marker) return
  if (volume.description === '') await context.save({ [EMPTY_DESCRIPTION]: true })
  try {
    await markVolume(context, volume, marker)
  } catch (error) {
    // Cinder changes nothing of a volume that is in maintenance.
    if (!hasStatus(error, 403, 404) && !(hasStatus(error, 400) && volume.status === 'maintenance')) throw error
  }
}

/** The volumes that this resource's creating requests made. A user's copy was made from something else. */
export async function findVolumes(context: VolumeContext): Promise<string[]> {
  const { name, backup_id: backup, snapshot_id: snapshot, source_volid: original } = context.properties
  // Cinder reads a filter as a Python literal if it can, so a user's name stays out of it.
  const listed = await listFiltered(context, 'volumes', { query: { name: name ? undefined : context.physicalName } })
  const hasSameSource = (volume: Volume): boolean =>
    backup
      ? [undefined, backup].includes(sourceBackup(volume)) && !volume.snapshot_id && !volume.source_volid
      : !sourceBackup(volume) &&
        volume.status !== 'restoring-backup' &&
        Boolean(volume.snapshot_id) === Boolean(snapshot) &&
        Boolean(volume.source_volid) === Boolean(original)
  const marked = z
    .array(volumeShape)
    .parse(listed)
    .filter((volume) => hasKey(markerIn(volume.description), context.key))
  return marked
    .filter((volume) => !marked.some(({ id }) => id === volume.source_volid))
    .filter((volume) => volume.id === context.id || hasSameSource(volume))
    .map(({ id }) => id)
}

function resourceOf({ marker }: MarkedObject): string {
  const { key, stack, path } = parseMarker(marker)
  return [key, stack, path].join()
}

/** Of the volumes with one resource's marker, the oldest, which Cinder lists last. */
async function list(context: VolumeContext): Promise<MarkedObject[]> {
  const volumes = z.array(volumeShape).parse(await listFiltered(context, 'volumes', { shared: true }))
  const marked = volumes.flatMap((volume) => {
    const marker = volume.status === 'deleting' ? undefined : markerOf(volume)
    return marker === undefined ? [] : [{ id: volume.id, marker }]
  })
  return [...new Map(marked.map((each) => [resourceOf(each), each])).values()]
}

export const volumeMarkers: Markers<Cloud, VolumeSchema> = {
  async read(context) {
    const volume = await readVolume(context, context.id)
    return volume && markerOf(volume)
  },
  write,
  list,
}
