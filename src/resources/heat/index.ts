import type { ResourceType } from '../../engine/resource-type.ts'
import type { Cloud } from '../cloud.ts'
import { cloudConfig } from './cloud-config.ts'
import { multipartMime } from './multipart-mime.ts'
import { none } from './none.ts'
import { randomString } from './random-string.ts'
import { resourceChain } from './resource-chain.ts'
import { resourceGroup } from './resource-group.ts'
import { softwareConfig, structuredConfig } from './software-config.ts'
import { testResource } from './test-resource.ts'
import { value } from './value.ts'

export const heatTypes: readonly ResourceType<Cloud>[] = [
  cloudConfig,
  multipartMime,
  none,
  randomString,
  resourceChain,
  resourceGroup,
  softwareConfig,
  structuredConfig,
  testResource,
  value,
]
