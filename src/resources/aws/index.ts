import type { ResourceType } from '../../engine/resource-type.ts'
import type { Cloud } from '../cloud.ts'

export const awsTypes: readonly ResourceType<Cloud>[] = []
