import type { ResourceContext } from '../../../engine/resource/context.ts'
import type { PropertyProblem } from '../../../engine/resource/resource-type.ts'
import {
  type Attributes,
  integer,
  list,
  listOf,
  type Properties,
  record,
  string,
} from '../../../engine/resource/schema.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { problemIf } from '../../common/property-rules.ts'

const USE_OCTAVIA = 'Heat refuses this property too. The OS::Octavia types can do it.'

const listener = record('One listener.', {
  LoadBalancerPort: integer('The port that it listens on.').required(),
  InstancePort: integer('The port that the instances serve on.').required(),
  Protocol: string('The protocol on both sides.').oneOf('TCP', 'HTTP').required(),
  SSLCertificateId: string('A certificate.').unsupported(USE_OCTAVIA),
  PolicyNames: list('Its policies.').unsupported(USE_OCTAVIA),
})

export const balancerProperties = {
  Listeners: listOf('The ports that it serves. Each has a pool of all the instances.', listener).required(),
  Instances: list('The ids of the instances. A group that names it adds its own.').updatable(),
  HealthCheck: record('How the instances are probed.', {
    Target: string('The protocol, port and path, such as `HTTP:80/` or `TCP:22`.').required(),
    Interval: integer('Seconds between probes.').required(),
    Timeout: integer('Seconds to wait for an answer.').required(),
    HealthyThreshold: integer('How many good probes put an instance in service. Octavia counts up to 10.').required(),
    UnhealthyThreshold: integer('How many failed probes take it out. Octavia counts up to 10.').required(),
  }),
  Subnets: list(
    "The subnet of its address. By default, its first instance's, or the lowest on the only network that it could use.",
  ),
  SecurityGroups: list(
    "Added to the port of its address. Whether they filter depends on Octavia's provider.",
  ).updatable(),
  AvailabilityZones: list('Has no effect, as in Heat.').required(),
  AppCookieStickinessPolicy: string("Sessions by the application's cookie.").unsupported(USE_OCTAVIA),
  LBCookieStickinessPolicy: string('Sessions by its own cookie.').unsupported(USE_OCTAVIA),
}
export type BalancerContext = ResourceContext<Cloud, typeof balancerProperties>

const EMPTY = 'Always empty, as in Heat.'

export const balancerAttributes: Attributes = {
  DNSName: 'Its IP address.',
  CanonicalHostedZoneName: EMPTY,
  CanonicalHostedZoneNameID: EMPTY,
  'SourceSecurityGroup.GroupName': EMPTY,
  'SourceSecurityGroup.OwnerAlias': EMPTY,
}

export function validateBalancer(given: Partial<Properties<typeof balancerProperties>>): PropertyProblem[] {
  const { Listeners: listeners = [], Subnets: subnets = [], HealthCheck: check } = given
  const ports = new Set(listeners.map(({ LoadBalancerPort }) => LoadBalancerPort))
  return [
    ...problemIf(ports.size < listeners.length, 'Listeners', 'two listeners have the same LoadBalancerPort'),
    ...problemIf(subnets.length > 1, 'Subnets', 'an Octavia load balancer has its address on one subnet'),
    ...problemIf(check && check.Interval < check.Timeout, 'HealthCheck', 'Timeout cannot be longer than Interval'),
  ]
}
