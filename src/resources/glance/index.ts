import type { ResourceType } from '../../engine/resource-type.ts'
import type { Cloud } from '../cloud.ts'
import { retiredImage, webImage } from './images.ts'

export const glanceTypes: readonly ResourceType<Cloud>[] = [retiredImage, webImage]
