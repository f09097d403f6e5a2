import { addressScope, subnetPool } from './address-pools.ts'
import { extraRoute, extraRouteSet } from './extra-routes.ts'
import { floatingIpAssociation } from './floating-ip/association.ts'
import { floatingIp } from './floating-ip/floating-ip.ts'
import { l2Gateway, l2GatewayConnection } from './l2-gateway.ts'
import { meteringLabel, meteringRule } from './metering.ts'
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
import { tapFlow, tapService } from './taas.ts'
import { trunk } from './trunk.ts'
import { ikePolicy, ipsecPolicy } from './vpn/policies.ts'
import { vpnService } from './vpn/service.ts'
import { siteConnection } from './vpn/site-connection.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { lookups } from './lookups.ts'

const UNBATCHED = { batch: 'none' } as const

/** Networks. */
export const neutronService: ServiceDescriptor = {
  endpoint: {
    name: 'network',
    title: 'Neutron',
    types: ['network'],
    version: 'v2.0',
    extensions: true,
    usually: { batch: 'filter' },
    collections: {
      bandwidth_limit_rules: UNBATCHED,
      dscp_marking_rules: UNBATCHED,
      minimum_bandwidth_rules: UNBATCHED,
      minimum_packet_rate_rules: UNBATCHED,
      port_forwardings: UNBATCHED,
    },
    notFound: { formats: ['neutron-error'], alwaysJson: true },
  },
  skipEndpointCheck: true,
  types: [
    addressScope,
    extraRoute,
    extraRouteSet,
    floatingIp,
    floatingIpAssociation,
    ikePolicy,
    ipsecPolicy,
    l2Gateway,
    l2GatewayConnection,
    meteringLabel,
    meteringRule,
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
    siteConnection,
    subnet,
    subnetPool,
    tapFlow,
    tapService,
    trunk,
    vpnService,
  ],
  lookups,
}
