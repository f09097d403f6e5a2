import type { ResourceType } from '../../engine/resource-type.ts'
import type { Cloud } from '../cloud.ts'
import { autoScalingGroup } from './auto-scaling-group.ts'
import { bucket } from './bucket.ts'
import { elasticIp, elasticIpAssociation } from './elastic-ip.ts'
import { accessKey, user } from './iam.ts'
import { instance } from './instance.ts'
import { instanceGroup } from './instance-group.ts'
import { internetGateway, vpcGatewayAttachment } from './internet-gateway.ts'
import { launchConfiguration } from './launch-configuration.ts'
import { loadBalancer } from './load-balancer.ts'
import { networkInterface } from './network-interface.ts'
import { routeTable, subnetRouteTableAssociation } from './route-table.ts'
import { scalingPolicy } from './scaling-policy.ts'
import { securityGroup } from './security-group.ts'
import { stack } from './stack.ts'
import { subnet } from './subnet.ts'
import { volume, volumeAttachment } from './volume.ts'
import { vpc } from './vpc.ts'
import { awsWaitCondition, awsWaitConditionHandle, updateWaitConditionHandle } from './wait-condition.ts'

export const awsTypes: readonly ResourceType<Cloud>[] = [
  accessKey,
  autoScalingGroup,
  awsWaitCondition,
  awsWaitConditionHandle,
  bucket,
  elasticIp,
  elasticIpAssociation,
  instance,
  instanceGroup,
  internetGateway,
  launchConfiguration,
  loadBalancer,
  networkInterface,
  routeTable,
  scalingPolicy,
  securityGroup,
  stack,
  subnet,
  subnetRouteTableAssociation,
  updateWaitConditionHandle,
  user,
  volume,
  volumeAttachment,
  vpc,
  vpcGatewayAttachment,
]
