import type { ResourceType } from '../../engine/resource/resource-type.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { addressScope, subnetPool } from './address-pools.ts'
import { extraRoute, extraRouteSet } from './extra-routes.ts'
import { floatingIpAssociation } from './floating-ip/association.ts'
import { floatingIp } from './floating-ip/floating-ip.ts'
import { net } from './net.ts'
import { portForward } from './floating-ip/port-forward.ts'
import { port } from './port.ts'
import { providerNet, segment } from './provider-net.ts'
import { qosTypes } from './qos.ts'
import { quota } from './quota.ts'
import { rbacPolicy } from './rbac-policy.ts'
import { routerGateway } from './router-gateway.ts'
import { routerInterface } from './router-interface.ts'
import { router } from './router.ts'
import { securityGroupRule } from './security-group/rule.ts'
import { securityGroup } from './security-group/security-group.ts'
import { subnet } from './subnet.ts'
import { trunk } from './trunk.ts'

export const neutronTypes: readonly ResourceType<Cloud>[] = [
  addressScope,
  extraRoute,
  extraRouteSet,
  floatingIp,
  floatingIpAssociation,
  net,
  port,
  portForward,
  providerNet,
  ...qosTypes,
  quota,
  rbacPolicy,
  router,
  routerGateway,
  routerInterface,
  securityGroup,
  securityGroupRule,
  segment,
  subnet,
  subnetPool,
  trunk,
]
