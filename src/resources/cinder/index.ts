import type { ResourceType } from '../../engine/resource/resource-type.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { encryptedVolumeType } from './encrypted-volume-type.ts'
import { qosAssociation, qosSpecs } from './qos.ts'
import { quota } from './quota.ts'
import { volumeType } from './volume-type.ts'
import { volume } from './volume.ts'
import { volumeAttachment } from './volume-attachment.ts'

export const cinderTypes: readonly ResourceType<Cloud>[] = [
  encryptedVolumeType,
  qosAssociation,
  qosSpecs,
  quota,
  volume,
  volumeAttachment,
  volumeType,
]
