import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Change, PropertyProblem, ChangeMethod } from '../../engine/resource/resource-type.ts'
import {
  type Attributes,
  boolean,
  integer,
  map,
  type Properties,
  reference,
  string,
} from '../../engine/resource/schema.ts'
import { type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { givenKeys, isGiven } from '../common/property-rules.ts'

export const volumeProperties = {
  name: string('Defaults to a name made from the stack and the resource.').updatable(),
  description: string('What the volume is for.').updatable(),
  size: integer('In GiB. It can grow and never shrink. By default, the size of its source.')
    .range({ min: 1 })
    .updatable(),
  availability_zone: string('The zone to store it in.'),
  volume_type: string('The kind of storage. A change never moves data between backends.')
    .custom('cinder.vtype')
    .updatable(),
  metadata: map(
    'Keys and values to keep with it. A value that is not a string becomes JSON. Keys that others add stay.',
  )
    .default({})
    .updatable(),
  image: reference('glance.image', 'An image to fill it with.'),
  imageRef: string('The old name of `image`.').renamedTo('image'),
  snapshot_id: string('A snapshot to fill it with.').custom('cinder.snapshot'),
  source_volid: string('A volume to copy.').custom('cinder.volume'),
  backup_id: string('A backup to fill it with, in place of any other source. A change overwrites the volume.')
    .custom('cinder.backup')
    .updatable(),
  read_only: boolean('Whether servers get it read-only. A change detaches it for a moment.').updatable(),
  scheduler_hints: map('Hints for the scheduler, such as `same_host`.'),
  multiattach: boolean('Has no effect, as in Heat: the volume type decides.').default(false).hidden(),
}

export const volumeAttributes: Attributes = {
  availability_zone: 'The zone that it is in.',
  size: 'Its size in GiB, as a string.',
  snapshot_id: 'The snapshot that it was made from, or `None`.',
  source_volid: 'The volume that it was copied from, or `None`.',
  display_name: 'Its name.',
  display_description: 'Its description.',
  volume_type: 'The name of its type.',
  metadata: 'Its metadata as JSON text.',
  metadata_values: 'Its metadata as a map.',
  status: { description: 'Its status, such as `available`.', live: true },
  created_at: 'When it was made.',
  bootable: '`true` or `false`.',
  encrypted: '`True` or `False`.',
  multiattach: '`True` if several servers can attach it at once, or `False`.',
  attachments: { description: 'Its attachments as text.', live: true, support: 'DEPRECATED' },
  attachments_list: { description: 'Its attachments.', live: true },
}

export type VolumeSchema = typeof volumeProperties
export type VolumeContext = ResourceContext<Cloud, VolumeSchema>

export function validateVolume(_: Properties<VolumeSchema>, terms: TermDict): PropertyProblem[] {
  if (isGiven(terms.get('backup_id'))) return []
  const sources = givenKeys(terms, ['image', 'snapshot_id', 'source_volid'])
  const certain = sources.filter((key) => terms.get(key) !== UNKNOWN)
  if (certain.length > 1)
    return [{ property: certain[1], message: `a volume has one source, not ${certain.join(' and ')}` }]
  if (isGiven(terms.get('size')) || sources.some((key) => key !== 'image')) return []
  return [{ message: 'size is required, unless there is a snapshot_id, source_volid or backup_id' }]
}

export function shrinkingMessage(from: number, to: number): string {
  return `Shrinking volume is not supported: it has ${from} GiB, and size is ${to}`
}

export function classifyVolume({ before, after, changed }: Change<VolumeSchema>): ChangeMethod | undefined {
  if (before.size !== undefined && after.size !== undefined && after.size < before.size) {
    return { action: 'refuse', because: ['size'], message: shrinkingMessage(before.size, after.size) }
  }
  // A plan shows a backup that is not known yet as the one before it, which may be none.
  if (changed.has('backup_id') && after.backup_id !== '' && (after.backup_id || !before.backup_id)) {
    return { action: 'rebuild', because: ['backup_id'] }
  }
  return changed.has('size') && after.size !== before.size ? { action: 'update', irreversible: ['size'] } : undefined
}
