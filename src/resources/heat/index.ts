import { accessPolicy } from './access-policy.ts'
import { autoScalingGroup } from './scaling/auto-scaling-group.ts'
import { cloudConfig } from './software/cloud-config.ts'
import { delay } from './wait/delay.ts'
import { deployedServer } from './software/deployed-server.ts'
import { deploymentGroups } from './software/deployment-group.ts'
import { multipartMime } from './software/multipart-mime.ts'
import { none } from './none.ts'
import { randomString } from './random-string.ts'
import { removedTypes } from './removed.ts'
import { resourceChain } from './groups/resource-chain.ts'
import { resourceGroup } from './groups/resource-group.ts'
import { scalingPolicy } from './scaling/scaling-policy.ts'
import { softwareComponent } from './software/software-component.ts'
import { softwareConfig, structuredConfig } from './software/software-config.ts'
import { softwareDeployment, structuredDeployment } from './software/software-deployment.ts'
import { stack } from './groups/stack.ts'
import { swiftSignal, swiftSignalHandle } from './wait/swift-signal.ts'
import { testResource } from './test-resource.ts'
import { value } from './value.ts'
import { waitConditionHandle } from './wait/wait-condition-handle.ts'
import { waitCondition } from './wait/wait-condition.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { REASONS_IF_MISSING } from './missing-types.ts'
import { UNSUPPORTED_CONSTRAINTS } from './type-names.ts'

/** Heat's own types need no Heat in the cloud. Only the migration commands use its endpoint. */
export const heatService: ServiceDescriptor = {
  endpoint: {
    name: 'orchestration',
    title: 'Heat',
    types: ['orchestration'],
    version: 'v1',
    notFound: { formats: ['explained-error'] },
  },
  skipEndpointCheck: true,
  types: [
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
  ],
  heatTypes: REASONS_IF_MISSING,
  heatConstraints: UNSUPPORTED_CONSTRAINTS,
}
