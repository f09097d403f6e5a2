import { integer, reference, string } from '../../engine/resource/schema.ts'
import { volumeAttachment as cinderAttachment } from '../cinder/volume-attachment.ts'
import { volume as cinderVolume } from '../cinder/volume.ts'
import { objectType } from '../common/define.ts'
import { feature } from '../cloud/features.ts'
import { atLeastOne } from '../common/property-rules.ts'
import { asMap, pairs } from './common/common-properties.ts'
import { aliasType } from '../alias/alias-type.ts'

const volumeProperties = {
  AvailabilityZone: string('The zone to store it in.').required().immutable(),
  Size: integer('In GiB.').range({ min: 1 }).immutable(),
  SnapshotId: reference('cinder.backup', 'A Cinder backup to fill it with.').immutable(),
  Tags: pairs("Become the volume's metadata.").immutable(),
}

export const volume = objectType({
  name: 'AWS::EC2::Volume',
  summary: 'A Cinder volume.',
  needs: [feature('volume')],
  properties: volumeProperties,
  attributes: {},
  validate: (_, terms) => atLeastOne(terms, 'Size', 'SnapshotId'),
  ...aliasType<typeof volumeProperties>(cinderVolume, {
    toNative: ({ AvailabilityZone, Size, SnapshotId, Tags }) => ({
      availability_zone: AvailabilityZone,
      size: Size,
      backup_id: SnapshotId,
      metadata: asMap(Tags),
    }),
    origins: { size: ['Size'], metadata: ['Tags'] },
  }),
})

const attachmentProperties = {
  InstanceId: reference('nova.server', 'The instance.').required().immutable(),
  VolumeId: reference('cinder.volume', 'The volume.').required().immutable(),
  Device: string('The device in the guest. The hypervisor may choose another.')
    .pattern('/dev/vd[b-z]')
    .required()
    .immutable(),
}

export const volumeAttachment = objectType({
  name: 'AWS::EC2::VolumeAttachment',
  summary: "Attaches a volume to an instance. Its id is the volume's.",
  properties: attachmentProperties,
  attributes: {},
  ...aliasType<typeof attachmentProperties>(cinderAttachment, {
    toNative: ({ InstanceId, VolumeId, Device }) => ({
      instance_uuid: InstanceId,
      volume_id: VolumeId,
      mountpoint: Device,
    }),
    origins: {},
  }),
})
