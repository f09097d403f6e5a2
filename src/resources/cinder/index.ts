import type { ResourceType } from '../../engine/resource-type.ts'
import type { Cloud } from '../cloud.ts'
import { volume } from './volume.ts'
import { volumeAttachment } from './volume-attachment.ts'

export const cinderTypes: readonly ResourceType<Cloud>[] = [volume, volumeAttachment]
