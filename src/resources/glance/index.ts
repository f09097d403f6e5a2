import type { ResourceType } from '../../engine/resource/resource-type.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { retiredImage, webImage } from './images.ts'

export const glanceTypes: readonly ResourceType<Cloud>[] = [retiredImage, webImage]
