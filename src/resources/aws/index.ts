import { autoScalingGroup } from './auto-scaling-group.ts'
import { bucket } from './bucket.ts'
import { elasticIp, elasticIpAssociation } from './network/elastic-ip.ts'
import { accessKey, user } from './iam.ts'
import { instance } from './instance.ts'
import { instanceGroup } from './instance-group.ts'
import { internetGateway, vpcGatewayAttachment } from './network/internet-gateway.ts'
import { launchConfiguration } from './launch-configuration.ts'
import { loadBalancer } from './load-balancer/load-balancer.ts'
import { networkInterface } from './network/network-interface.ts'
import { routeTable, subnetRouteTableAssociation } from './network/route-table.ts'
import { scalingPolicy } from './scaling-policy.ts'
import { securityGroup } from './network/security-group.ts'
import { stack } from './stack.ts'
import { subnet } from './network/subnet.ts'
import { volume, volumeAttachment } from './volume.ts'
import { vpc } from './network/vpc.ts'
import { awsWaitCondition, awsWaitConditionHandle, updateWaitConditionHandle } from './wait-condition.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'

/** CloudFormation's types, which OpenStack's services implement. */
export const awsService: ServiceDescriptor = {
  types: [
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
  ],
}
