import type { ResourceType } from '../../engine/resource-type.ts'
import type { Cloud } from '../cloud.ts'
import { accessPolicy } from './access-policy.ts'
import { autoScalingGroup } from './auto-scaling-group.ts'
import { cloudConfig } from './cloud-config.ts'
import { delay } from './delay.ts'
import { deployedServer } from './deployed-server.ts'
import { deploymentGroups } from './deployment-group.ts'
import { multipartMime } from './multipart-mime.ts'
import { none } from './none.ts'
import { randomString } from './random-string.ts'
import { removedTypes } from './removed.ts'
import { resourceChain } from './resource-chain.ts'
import { resourceGroup } from './resource-group.ts'
import { scalingPolicy } from './scaling-policy.ts'
import { softwareComponent } from './software-component.ts'
import { softwareConfig, structuredConfig } from './software-config.ts'
import { softwareDeployment, structuredDeployment } from './software-deployment.ts'
import { stack } from './stack.ts'
import { swiftSignal, swiftSignalHandle } from './swift-signal.ts'
import { testResource } from './test-resource.ts'
import { value } from './value.ts'
import { waitConditionHandle } from './wait-condition-handle.ts'
import { waitCondition } from './wait-condition.ts'

export const heatTypes: readonly ResourceType<Cloud>[] = [
  ...deploymentGroups,
  ...removedTypes,
  accessPolicy,
  autoScalingGroup,
  cloudConfig,
  delay,
  deployedServer,
  multipartMime,
  none,
  randomString,
  resourceChain,
  resourceGroup,
  scalingPolicy,
  softwareComponent,
  softwareConfig,
  softwareDeployment,
  stack,
  structuredConfig,
  structuredDeployment,
  swiftSignal,
  swiftSignalHandle,
  testResource,
  value,
  waitCondition,
  waitConditionHandle,
]
